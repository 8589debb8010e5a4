//! `butane-rs schema`.

use butane_rs::{Code, Spec, schema};

use crate::args::DiagnosticArgs;
use crate::output;
use crate::reporter::{Outcome, Reporter};

#[derive(clap::Args)]
#[command(disable_version_flag = true)]
pub(crate) struct Args {
    /// The variant, such as `openshift` [default: one schema that selects by each config's variant and version]
    #[arg(requires = "spec_version")]
    variant: Option<String>,

    /// Its version, such as `4.18.0`
    #[arg(value_name = "VERSION")]
    spec_version: Option<String>,
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run(&DiagnosticArgs::default(), |reporter| {
        let text = match args
            .variant
            .as_deref()
            .zip(args.spec_version.as_deref())
            .map(|(variant, version)| Spec::parse(variant, version))
        {
            None => schema::of_any_spec(),
            Some(Ok(spec)) => schema::of(spec),
            Some(Err(error)) => return reporter.fail(Code::UnknownSpec, None, error.to_string()),
        };
        reporter.ok(output::write(None, text.as_bytes()))
    })
}
