//! Keeping the deployed encoding of contents that have not changed. The operator compares files without decoding.

use std::collections::HashMap;
use std::sync::Arc;

use super::Release;
use super::configs::Configs;
use super::pool::Pool;
use crate::diagnostic::{Code, Path, Report, Severity};
use crate::ignition::{Config, Resource};
use crate::load::Loaded;
use crate::spec::Feature;
use crate::{Checked, Error, Input, MachineConfig, Options, Output};

/// Deployed configs, whose encodings a translation keeps. See [`Options::previous`].
#[derive(Clone, Debug, Default)]
pub struct Previous(Arc<HashMap<Slot, Vec<Deployed>>>);

/// A kind of resource, and the path or name of what holds it.
type Slot = (&'static str, String);

#[derive(Debug)]
struct Deployed {
    /// The name and role of its MachineConfig, if it is in one.
    owner: Option<Arc<Owner>>,
    resource: Resource,
}

type Owner = (String, Option<String>);

fn owner(wrapper: &MachineConfig) -> Owner {
    (wrapper.metadata.name.clone(), wrapper.role().map(str::to_owned))
}

fn resources(config: &mut Config) -> Vec<(Slot, &mut Resource)> {
    let (settings, mut all) = (&mut config.ignition, Vec::new());
    let children = settings.config.merge.iter_mut().chain([&mut settings.config.replace]);
    all.extend(children.map(|child| (("config", String::new()), child)));
    all.extend(settings.security.tls.certificate_authorities.iter_mut().map(|ca| (("ca", String::new()), ca)));
    all.extend(config.storage.luks.iter_mut().map(|luks| (("key", luks.name.clone()), &mut luks.key_file)));
    for file in &mut config.storage.files {
        all.push((("file", file.path.clone()), &mut file.contents));
        all.extend(file.append.iter_mut().map(|part| (("append", file.path.clone()), part)));
    }
    all.retain(|(_, resource)| resource.source.as_deref().is_some_and(|source| source.starts_with("data:")));
    all
}

impl Previous {
    /// Reads the MachineConfigs and Ignition configs in `inputs`.
    ///
    /// # Errors
    /// If one cannot be read, or there is none. What Ignition would say of their values does not matter here.
    pub fn read(inputs: &[Input]) -> Result<Checked<Self>, Error> {
        let mut report = Report::default();
        let configs = Configs::read(inputs, &Options::new(), Severity::Note, &mut report).without_extras(&mut report);
        if configs.0.is_empty() && !report.has_errors() {
            report.error(Code::Missing, Path::default(), "there is no deployed config to keep the encodings of");
        } else {
            report.retain(|diagnostic| diagnostic.severity == Severity::Error);
        }
        report.finish(Some(Self::of(configs.0.iter().collect())))
    }

    pub(super) fn of(configs: Vec<&Loaded>) -> Self {
        let mut slots: HashMap<Slot, Vec<Deployed>> = HashMap::new();
        // The config that wins in its pool comes first.
        for config in Pool::of(configs, Release::newest()).members.into_iter().rev() {
            let owner = config.machine_config().map(owner).map(Arc::new);
            for (slot, resource) in resources(&mut config.ignition().cloned().unwrap_or_default()) {
                slots
                    .entry(slot)
                    .or_default()
                    .push(Deployed { owner: owner.clone(), resource: std::mem::take(resource) });
            }
        }
        Self(Arc::new(slots))
    }

    pub(crate) fn keep_encodings(&self, mut output: Output, options: &Options) -> Output {
        match &mut output {
            Output::Ignition(config) => self.keep_in(config, None, options),
            Output::MachineConfigs(all) => {
                for wrapper in all {
                    let owner = owner(wrapper);
                    wrapper.spec.config.iter_mut().for_each(|config| self.keep_in(config, Some(&owner), options));
                }
            }
        }
        output
    }

    fn keep_in(&self, config: &mut Config, owner: Option<&Owner>, options: &Options) {
        // The config of the same name, else one of the same role: what another pool has says nothing of this one.
        let distance = |deployed: &Deployed| match (owner, deployed.owner.as_deref()) {
            (Some(own), Some(other)) if own == other => Some(0),
            (Some((name, role)), Some((other, other_role))) => (name == other || role == other_role).then_some(1),
            _ => Some(2),
        };
        let all_compress = config.ignition.version.has(Feature::UniformResources);
        for (slot, resource) in resources(config) {
            let Some(deployed) = self.0.get(&slot) else { continue };
            let Ok(contents) = resource.decode(options.limits.embedded_bytes) else { continue };
            let can_compress = all_compress || matches!(slot.0, "file" | "append");
            let same = deployed.iter().filter(|deployed| {
                distance(deployed).is_some()
                    && (options.compress || deployed.resource.compression.as_deref() != Some("gzip"))
                    && (can_compress || deployed.resource.compression.is_none())
                    && deployed.resource.decode(contents.len()).is_ok_and(|deployed| deployed == contents)
            });
            if let Some(Deployed { resource: kept, .. }) = same.min_by_key(|deployed| distance(deployed)) {
                (resource.source, resource.compression) = (kept.source.clone(), kept.compression.clone());
            }
        }
    }
}

impl Options {
    /// Keeps the `source` and `compression` that a file has in `previous`, wherever its contents are unchanged.
    ///
    /// A file is looked for by its path in the MachineConfig of the same name, then in those of the same role.
    /// With [`compress`](Self::compress) off, a gzipped one is not kept.
    ///
    /// ```
    /// use butane_rs::{Input, Options, rollout::Previous};
    ///
    /// let file = r#"{"path":"/etc/a","contents":{"source":"data:text/plain;base64,aGk="}}"#;
    /// let deployed = format!(r#"{{"ignition":{{"version":"3.5.0"}},"storage":{{"files":[{file}]}}}}"#);
    /// let previous = Previous::read(&[Input::new("deployed.ign", deployed)])?.strict()?;
    /// let source = "{variant: fcos, version: 1.6.0, storage: {files: [{path: /etc/a, contents: {inline: hi}}]}}";
    /// let output = butane_rs::translate(source, &Options::new().previous(previous))?.strict()?;
    /// assert!(output.to_string().contains(file));
    /// # Ok::<(), butane_rs::Error>(())
    /// ```
    pub fn previous(self, previous: Previous) -> Self {
        Self { previous: Some(previous), ..self }
    }
}
