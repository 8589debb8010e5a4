//! `butane-rs render`.

use std::path::PathBuf;

use butane_rs::rollout::{self, Origin, Release};

use crate::args::DiagnosticArgs;
use crate::input::SourceArgs;
use crate::reporter::{Outcome, Reporter, inert};
use crate::translation::TranslationArgs;
use crate::{output, tree};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Butane configs, MachineConfigs or Ignition configs, or directories of them [default: standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The pool's role; needed if the configs have several
    #[arg(long, value_name = "ROLE")]
    pool: Option<String>,

    /// The cluster's OpenShift release [default: the newest that a Butane config names, else the newest known]
    #[arg(long)]
    release: Option<Release>,

    /// List each file and unit with the config that won, in place of the merged config
    #[arg(long)]
    list: bool,

    /// Write the decoded files and units under this directory, in place of the merged config
    #[arg(long, value_name = "DIR")]
    extract: Option<PathBuf>,

    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE", conflicts_with = "extract")]
    output: Option<PathBuf>,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    translation: TranslationArgs,

    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run(&args.diagnostics, |reporter| {
        let options = reporter.ok(args.source.apply(args.translation.options()))?;
        let inputs = args.source.read_configs(&args.paths, reporter)?;
        let rendered = reporter.accept(rollout::render(&inputs, args.pool.as_deref(), args.release, &options))?;
        let text = match (args.list, &args.extract) {
            (true, _) => table(&rendered.origins),
            (false, None) => rendered.to_string(),
            (false, Some(_)) => String::new(),
        };
        let print = || output::write(args.output.as_deref(), text.as_bytes());
        match &args.extract {
            Some(directory) => tree::write(directory, &reporter.accept(rendered.extract())?, reporter, print),
            None => reporter.ok(print()),
        }
    })
}

fn table(origins: &[Origin]) -> String {
    // One very long path should not widen every row.
    let width =
        origins.iter().map(|origin| origin.name.chars().count()).filter(|width| *width <= 80).max().unwrap_or(0);
    let row = |Origin { kind, name, winner, overridden, .. }: &Origin| {
        let over = if overridden.is_empty() { String::new() } else { format!(" (over {})", overridden.join(", ")) };
        inert(&format!("{kind}  {name:width$}  {winner}{over}")) + "\n"
    };
    origins.iter().map(row).collect()
}
