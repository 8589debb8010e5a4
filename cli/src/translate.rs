//! `butane-rs translate`.

use std::path::PathBuf;

use crate::args::{DiagnosticArgs, OutputArgs, SourceArgs, any_path, given};
use crate::reporter::{Outcome, Reporter};
use crate::{input, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Butane config [default: standard input]
    #[arg(value_parser = any_path())]
    file: Option<PathBuf>,
    /// Butane's older way to name the config
    #[arg(long, hide = true, conflicts_with = "file", value_parser = any_path())]
    input: Option<PathBuf>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run(&args.diagnostics, |reporter| {
        let input = reporter.ok(input::read(given(&args.file).or(given(&args.input))))?;
        let translated = reporter.accept(input.translate(&args.source.apply(args.output.options())))?;
        reporter.ok(output::deliver(&translated, &args.output))
    })
}
