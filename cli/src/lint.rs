//! `butane-rs lint`, and the flags that `translate --lint` shares with it.

use std::path::PathBuf;

use butane_rs::Code;
use butane_rs::lint::Linter;
use butane_rs::rollout::Release;

use crate::args::DiagnosticArgs;
use crate::input::SourceArgs;
use crate::reporter::{Outcome, Reporter};
use crate::translation::TranslationArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Butane configs, MachineConfigs, Ignition configs, or directories of them [default: standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    rules: RuleArgs,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    translation: TranslationArgs,

    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

/// Which rules apply.
#[derive(clap::Args)]
#[command(next_help_heading = "Lint")]
pub(crate) struct RuleArgs {
    /// Check for this OpenShift release, such as 4.18 [default: the spec's, or else the newest]
    #[arg(long)]
    release: Option<Release>,

    /// Leave out the diagnostics with this code; repeat it, or separate codes with commas
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<Code>,
}

impl RuleArgs {
    pub(crate) fn linter(&self) -> Linter {
        let linter = self.release.into_iter().fold(Linter::new(), Linter::release);
        self.allow.iter().copied().fold(linter, Linter::allow)
    }
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run_to_stdout(&args.diagnostics, |reporter| {
        let options = reporter.ok(args.source.apply(args.translation.options()))?;
        let inputs = args.source.read_configs(&args.paths, reporter)?;
        if let Some(directory) = args.paths.first().filter(|_| inputs.is_empty()) {
            return reporter.warn(Code::Skipped, directory, "no file there is named like a config".to_owned());
        }
        reporter.accept(args.rules.linter().check(&inputs, &options))
    })
}
