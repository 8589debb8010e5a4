//! `butane-rs static-pod`.

use std::path::PathBuf;

use butane_rs::pod::StaticPod;

use crate::args::DiagnosticArgs;
use crate::deliver::BuiltOutputArgs;
use crate::reporter::{Outcome, Reporter, io_error};
use crate::target::TargetArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Pod
    manifest: PathBuf,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    output: BuiltOutputArgs,

    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run(&args.diagnostics, |reporter| {
        let text = std::fs::read_to_string(&args.manifest);
        let text = reporter.ok(text.map_err(|error| io_error("read", &args.manifest.to_string_lossy(), &error)))?;
        let pod = reporter.accept(StaticPod::parse(text))?;
        args.output.deliver(&args.target.config(pod.name()).with_static_pod(pod), reporter)
    })
}
