//! `butane-rs translate`.

use std::path::PathBuf;

use butane_rs::rollout::Previous;
use butane_rs::{Code, Input};

use crate::args::{DiagnosticArgs, any_path};
use crate::deliver::OutputArgs;
use crate::input::{self, SourceArgs};
use crate::lint::RuleArgs;
use crate::reporter::{Outcome, Reporter};

const BUTANE_EXTENSIONS: [&str; 3] = ["bu", "butane", "fcc"];
const DEPLOYED_EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "ign"];

#[derive(clap::Args)]
#[command(mut_group("RuleArgs", |group| group.requires("lint")))]
pub(crate) struct Args {
    /// The Butane config, then any fragments to merge over it; with --output-dir, configs and directories of them [default: standard input]
    #[arg(value_name = "FILE", value_parser = any_path())]
    files: Vec<PathBuf>,

    /// Butane's older way to name the config
    #[arg(long, hide = true, conflicts_with = "files", value_parser = any_path())]
    input: Option<PathBuf>,

    /// Accepted for Butane's sake, where it does nothing either
    #[arg(short = 'D', long, hide = true)]
    debug: bool,

    /// Also check what `lint` does, and write nothing if that fails
    #[arg(long)]
    lint: bool,

    /// Keep the encoding that unchanged contents have in these deployed configs, so that they cause no reboot
    #[arg(long, value_name = "FILE")]
    previous: Vec<PathBuf>,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    rules: RuleArgs,

    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run(&args.diagnostics, |reporter| {
        let mut options = reporter.ok(args.source.apply(args.output.options()))?;
        if !args.previous.is_empty() {
            let files = reporter.ok(args.source.expand(&args.previous, &DEPLOYED_EXTENSIONS))?;
            if files.is_empty() {
                let message = "--previous names no deployed config; leave it out until there is one".to_owned();
                return reporter.fail(Code::Missing, args.previous.first().map(PathBuf::as_path), message);
            }
            let deployed = input::read_each(&files, reporter)?;
            options = options.previous(reporter.accept(Previous::read(&deployed))?);
        }
        let (paths, inputs) = args.read(reporter)?;
        let outputs = reporter.accept(match args.lint {
            true => args.rules.linter().translate_each(&inputs, &options),
            false => butane_rs::translate_each(&inputs, &options),
        })?;
        args.output.deliver(&paths.iter().map(PathBuf::as_path).zip(outputs).collect::<Vec<_>>(), reporter)
    })
}

impl Args {
    /// The configs to translate, and the files that name them.
    fn read(&self, reporter: &mut Reporter<'_>) -> Option<(Vec<PathBuf>, Vec<Input>)> {
        let mut paths: Vec<PathBuf> = self.files.iter().chain(&self.input).cloned().collect();
        if paths.is_empty() || self.output.output_dir.is_some() || self.source.fragments {
            paths = reporter.ok(self.source.expand(&paths, &BUTANE_EXTENSIONS))?;
        }
        if paths.is_empty() {
            return reporter.fail(Code::Io, None, format!("no file there ends in .{}", BUTANE_EXTENSIONS.join(", .")));
        }
        let inputs = input::read_each(&paths, reporter)?;
        if self.output.output_dir.is_some() && !self.source.fragments {
            return Some((paths, inputs));
        }
        Some((paths.split_off(paths.len() - 1), inputs.into_iter().reduce(Input::with_fragment).into_iter().collect()))
    }
}
