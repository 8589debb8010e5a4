//! `butane-rs schema`.

use std::path::PathBuf;

use butane_rs::{Code, Spec, schema};

use crate::args::DiagnosticArgs;
use crate::reporter::{Outcome, Reporter};
use crate::{output, target};

#[derive(clap::Args)]
#[command(disable_version_flag = true)]
pub(crate) struct Args {
    /// The variant, such as `openshift` [default: one schema that selects by each config's variant and version]
    variant: Option<String>,

    /// Its version, such as `4.18.0`; VARIANT:VERSION works too
    #[arg(value_name = "VERSION")]
    spec_version: Option<String>,

    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run(&DiagnosticArgs::default(), |reporter| {
        let spec = args.variant.as_deref().map(|variant| match (variant, args.spec_version.as_deref()) {
            ("openshift", Some(version)) => target::release(version),
            (_, Some(version)) => Spec::parse(variant, version).map_err(|error| error.to_string()),
            (_, None) => target::variant(variant),
        });
        let text = match spec.transpose() {
            Ok(spec) => spec.map_or_else(schema::of_any_spec, schema::of),
            Err(cause) => return reporter.fail(Code::UnknownSpec, None, cause),
        };
        reporter.ok(output::write(args.output.as_deref(), text.as_bytes()))
    })
}
