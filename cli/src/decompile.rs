//! `butane-rs decompile`.

use std::path::PathBuf;

use butane_rs::rollout::{self, DecompileOptions};
use butane_rs::{Options, Spec};

use crate::args::DiagnosticArgs;
use crate::input::SourceArgs;
use crate::reporter::{Outcome, Reporter};
use crate::{output, target, tree};

#[derive(clap::Args)]
#[command(mut_arg("files_dir", |arg| arg.help("Write binary and large contents under this directory, as `local` files")))]
pub(crate) struct Args {
    /// MachineConfigs or an Ignition config, or directories of them [default: standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Write the spec of this OpenShift release [default: the newest with the same Ignition version]
    #[arg(long, value_parser = target::release)]
    release: Option<Spec>,

    /// Write the spec of another system, such as flatcar:1.1.0 [default: fcos]
    #[arg(long, value_name = "VARIANT:VERSION", value_parser = target::variant, conflicts_with = "release")]
    variant: Option<Spec>,

    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run(&args.diagnostics, |reporter| {
        let options = reporter.ok(args.source.apply(Options::new()))?;
        let inputs = args.source.read_configs(&args.paths, reporter)?;
        let directory = args.source.files_dir();
        let choices = DecompileOptions::new().local_files(directory.is_some());
        let choices = args.release.or(args.variant).into_iter().fold(choices, DecompileOptions::spec);
        let source = reporter.accept(rollout::decompile(&inputs, &options, &choices))?;
        let print = || output::write(args.output.as_deref(), source.to_string().as_bytes());
        match directory {
            Some(directory) => tree::write(directory, &source.files, reporter, print),
            None => reporter.ok(print()),
        }
    })
}
