//! One config in one spec, and the proof that it translates back.

use std::collections::BTreeMap;

use super::contents::{Unembedding, guard_first_lines};
use crate::config::OpenShift;
use crate::diagnostic::{Code, Path, Report, Severity};
use crate::files::Memory;
use crate::load::Loaded;
use crate::lower::Convert;
use crate::rollout::Previous;
use crate::rollout::configs::reread;
use crate::{Config, MachineConfig, Options, Output};

pub(super) struct Attempt {
    pub(super) config: Config,
    pub(super) files: BTreeMap<String, Vec<u8>>,
    pub(super) needs_previous: bool,
    /// With places in `config`.
    pub(super) report: Report,
}

impl Attempt {
    pub(super) fn new(original: &Loaded, unembedding: &Unembedding<'_>) -> Self {
        let mut config: Config = original.ignition().cloned().unwrap_or_default().convert();
        (config.variant, config.version) = (Some(unembedding.spec.variant()), Some(unembedding.spec.version()));
        if let Some(MachineConfig { metadata, spec, .. }) = original.machine_config() {
            config.metadata.name = Some(metadata.name.clone());
            config.metadata.labels = metadata.labels.clone();
            config.openshift = OpenShift {
                kernel_arguments: spec.kernel_arguments.clone(),
                extensions: spec.extensions.clone(),
                fips: spec.fips,
                kernel_type: spec.kernel_type.clone().filter(|kernel| !kernel.is_empty()),
            };
            guard_first_lines(&mut config);
        }
        let mut report = Report::default();
        let files = unembedding.run(&mut config, &mut report);
        let mut attempt = Self { config, files, needs_previous: false, report };
        attempt.verify(original, unembedding);
        attempt
    }

    fn verify(&mut self, original: &Loaded, unembedding: &Unembedding<'_>) {
        let files = self.files.iter().fold(Memory::new(), |all, (path, contents)| all.file(path, contents.clone()));
        let options = Options::new().files(files).limits(*unembedding.limits);
        let plain = match self.config.translate(&options) {
            Ok(output) => output.ignore_warnings(),
            Err(error) => {
                for mut found in error.diagnostics().iter().filter(|it| it.severity == Severity::Error).cloned() {
                    found.message = format!("Butane cannot express this: {}", found.message);
                    self.report.push(found);
                }
                return;
            }
        };
        let output = Previous::of(vec![original]).keep_encodings(plain.clone(), &options);
        self.needs_previous = output != plain;
        let (mut again, same_arguments) = match output {
            Output::Ignition(config) => (*config, true),
            Output::MachineConfigs(mut all) => {
                let mut wrapper = all.pop().unwrap_or_default();
                reread(&mut wrapper);
                (
                    wrapper.spec.config.unwrap_or_default(),
                    wrapper.spec.kernel_arguments == self.config.openshift.kernel_arguments,
                )
            }
        };
        let wanted = original.ignition().cloned().unwrap_or_default();
        again.ignition.version = wanted.ignition.version;
        let parts = [
            ("ignition", again.ignition == wanted.ignition),
            ("kernel_arguments", again.kernel_arguments == wanted.kernel_arguments),
            ("passwd", again.passwd == wanted.passwd),
            ("storage", again.storage == wanted.storage),
            ("systemd", again.systemd == wanted.systemd),
            ("openshift.kernel_arguments", same_arguments),
        ];
        for (part, _) in parts.into_iter().filter(|(_, is_same)| !is_same) {
            let message = format!("Butane cannot express this: {} would write `{part}` differently", unembedding.spec);
            self.report.error(Code::Unsupported, Path::of(part), message);
        }
    }
}
