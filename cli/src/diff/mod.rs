//! `butane-rs diff`.

mod forms;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use butane_rs::Code;
use butane_rs::files::Directory;
use butane_rs::rollout::{self, Action, Diff, DiffOptions, Policy, Release};
use clap::ValueEnum;

use crate::args::DiagnosticArgs;
use crate::input::{self, SourceArgs};
use crate::output;
use crate::reporter::{Outcome, Reporter};
use crate::translation::TranslationArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What is deployed: a file, a directory, or `-` for standard input
    old: PathBuf,

    /// What is to be deployed
    new: PathBuf,

    /// Compare only this pool; repeat for several
    #[arg(long = "pool", value_name = "ROLE")]
    pools: Vec<String>,

    /// The cluster's OpenShift release [default: the newest that a Butane config names, else the newest known]
    #[arg(long)]
    release: Option<Release>,

    /// The cluster's node disruption policy, from `oc get machineconfiguration cluster -o yaml`
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,

    /// Embed OLD's `local` files from this directory [default: that of --files-dir]
    #[arg(long, value_name = "DIR")]
    old_files_dir: Option<PathBuf>,

    /// The form of the report
    #[arg(long, default_value = "text")]
    format: Format,

    /// Exit with 1 only from this action up: none, reload, restart, drain, reboot or irreconcilable
    #[arg(long, value_name = "ACTION", default_value = "none")]
    fail_on: Action,

    /// Print password hashes, private keys and pull secrets too
    #[arg(long)]
    show_secrets: bool,

    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    translation: TranslationArgs,

    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A unified diff, then the verdict
    Text,
    /// For a pull request's comment or summary
    Markdown,
    /// One object, with `action` and `changes`
    Json,
}

pub(crate) fn run(args: &Args) -> Outcome {
    let mut fails = false;
    let outcome = Reporter::run(&args.diagnostics, |reporter| {
        let diff = compare(args, reporter)?;
        fails = !diff.changes.is_empty() && diff.action >= args.fail_on;
        let text = match args.format {
            Format::Text => {
                forms::text(&diff, args.diagnostics.color.applies(args.output.is_none() && io::stdout().is_terminal()))
            }
            Format::Markdown => forms::markdown(&diff),
            Format::Json => forms::json(&diff),
        };
        reporter.ok(output::write(args.output.as_deref(), text.as_bytes()))
    });
    match outcome {
        Outcome::Success if fails => Outcome::Failure,
        Outcome::Success => Outcome::Success,
        _ => Outcome::Trouble,
    }
}

fn compare(args: &Args, reporter: &mut Reporter<'_>) -> Option<Diff> {
    if [&args.old, &args.new].into_iter().chain(&args.policy).filter(|path| *path == Path::new("-")).count() > 1 {
        return reporter.fail(Code::Io, None, "only one input can be standard input".to_owned());
    }
    let options = reporter.ok(args.source.apply(args.translation.options()))?;
    let mut choices = args.pools.iter().fold(DiffOptions::new().show_secrets(args.show_secrets), DiffOptions::pool);
    choices = args.release.into_iter().fold(choices, DiffOptions::release);
    choices = args.old_files_dir.iter().map(Directory::new).fold(choices, DiffOptions::old_files);
    if let Some(path) = &args.policy {
        let policy = reporter.ok(input::read(Some(path)))?;
        choices = choices.policy(reporter.accept(Policy::parse(&policy))?);
    }
    let old_source = args.source.with_files_dir(args.old_files_dir.as_deref());
    let old = old_source.read_configs(std::slice::from_ref(&args.old), reporter);
    let new = args.source.read_configs(std::slice::from_ref(&args.new), reporter);
    reporter.accept(rollout::diff(&old?, &new?, &options, &choices))
}
