//! `butane-rs translate`.

use std::path::PathBuf;

use butane_rs::Input;

use crate::args::{DiagnosticArgs, any_path, given};
use crate::deliver::OutputArgs;
use crate::input::{self, SourceArgs};
use crate::reporter::{Outcome, Reporter};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Butane config, then any fragments to merge over it [default: standard input]
    #[arg(value_name = "FILE", value_parser = any_path())]
    files: Vec<PathBuf>,

    /// Butane's older way to name the config
    #[arg(long, hide = true, conflicts_with = "files", value_parser = any_path())]
    input: Option<PathBuf>,

    /// Accepted for Butane's sake, where it does nothing either
    #[arg(short = 'D', long, hide = true)]
    debug: bool,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run(&args.diagnostics, |reporter| {
        let options = reporter.ok(args.source.apply(args.output.options()))?;
        let input = match input::read_each(&args.files, reporter)?.into_iter().reduce(Input::with_fragment) {
            Some(input) => input,
            None => reporter.ok(input::read(given(&args.input)))?,
        };
        let translated = reporter.accept(input.translate(&options))?;
        reporter.ok(args.output.deliver(&translated))
    })
}
