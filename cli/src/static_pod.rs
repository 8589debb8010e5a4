//! `butane-rs static-pod`.

use std::path::PathBuf;

use butane_rs::pod::{Conversion, StaticPod};

use crate::args::{DiagnosticArgs, pair};
use crate::deliver::BuiltOutputArgs;
use crate::reporter::{Outcome, Reporter};
use crate::target::TargetArgs;
use crate::{input, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files with a Pod, Deployment, DaemonSet or StatefulSet, and its ConfigMaps; `-` is standard input
    #[arg(value_name = "MANIFEST", default_value = "-")]
    manifests: Vec<PathBuf>,

    /// Choose among several workloads
    #[arg(long, value_name = "[KIND/]NAME")]
    workload: Option<String>,

    /// Put the pod in this namespace
    #[arg(short, long)]
    namespace: Option<String>,

    /// Point a volume at a directory that is already on the node
    #[arg(long = "volume", value_name = "NAME=/HOST/PATH", value_parser = pair)]
    volumes: Vec<(String, String)>,

    /// Copy Secrets into the config, where all who can read it see them
    #[arg(long)]
    embed_secrets: bool,

    /// Remove the service account and its tokens
    #[arg(long)]
    drop_service_account: bool,

    /// Remove imagePullSecrets, and pull with the node's credentials
    #[arg(long)]
    drop_pull_secrets: bool,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    output: BuiltOutputArgs,

    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

impl Args {
    fn conversion(&self) -> Conversion {
        let mut conversion = Conversion::new()
            .embed_secrets(self.embed_secrets)
            .drop_service_account(self.drop_service_account)
            .drop_pull_secrets(self.drop_pull_secrets);
        conversion = self.workload.iter().fold(conversion, Conversion::workload);
        conversion = self.namespace.iter().fold(conversion, Conversion::namespace);
        self.volumes.iter().fold(conversion, |conversion, (name, path)| conversion.volume(name, path))
    }
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run(&args.diagnostics, |reporter| {
        let inputs = input::read_each(&args.manifests, reporter)?;
        let pod = reporter.accept(StaticPod::from_workload(&inputs, &args.conversion()))?;
        if args.embed_secrets {
            output::keep_new_files_private();
        }
        args.output.deliver(&args.target.config(pod.name()).with_static_pod(pod), reporter)
    })
}
