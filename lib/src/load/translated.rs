//! Reading the formats that translation writes: MachineConfigs and Ignition configs.

use crate::diagnostic::{At, Code, Path, Report, Severity};
use crate::ignition::{read, validate};
use crate::yaml::{Dialect, Node, Reader, Source, UnknownKey};
use crate::{Checked, Error, IgnitionVersion, Limits, MachineConfig, SpecError, ignition};

impl MachineConfig {
    /// Reads one MachineConfig from YAML or JSON, and checks the Ignition config in it.
    ///
    /// # Errors
    /// Every fault that can be found in it.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Checked<Self>, Error> {
        parse_one(text.as_ref(), "a MachineConfig", machine_config)
    }
}

impl ignition::Config {
    /// Reads and checks Ignition JSON.
    ///
    /// # Errors
    /// Every fault that can be found in it.
    pub fn parse(json: impl AsRef<[u8]>) -> Result<Checked<Self>, Error> {
        parse_one(json.as_ref(), "an Ignition config", ignition)
    }
}

fn parse_one<T>(text: &[u8], what: &str, read: fn(&Node, &mut Report) -> Option<T>) -> Result<Checked<T>, Error> {
    let mut report = Report::default();
    let value = Source::yaml_or_json(None, text, &Limits::default(), &mut report).and_then(|source| {
        let [document] = &source.documents[..] else {
            let message = format!("expected {what}, found {} documents", source.documents.len());
            source.place(source.documents.get(1), report.error(Code::WrongDocument, Path::default(), message));
            return None;
        };
        let mut found = Report::default();
        let value = read(document, &mut found);
        report.absorb(found, |diagnostic| source.place(Some(document), diagnostic));
        value
    });
    report.finish(value)
}

pub(super) fn ignition(node: &Node, report: &mut Report) -> Option<ignition::Config> {
    let version = read::version_text(node).unwrap_or_default().parse().map_err(|SpecError { message, help }| {
        report.error(Code::UnknownSpec, Path::of("ignition.version"), message).help(help);
    });
    let version: IgnitionVersion = version.ok()?;
    let config = read::config(node, version, Dialect::Kubernetes, report);
    let mut invalid = Report::default();
    validate::config(&config, &mut invalid);
    report.absorb(invalid, |diagnostic| diagnostic.path = read::json_path(&diagnostic.path));
    Some(config)
}

pub(super) fn machine_config(node: &Node, report: &mut Report) -> Option<MachineConfig> {
    let config_path = Path::of("spec.config");
    let hides = |at: At<'_>| at.keys_upward().eq(["config", "spec"]);
    let mut on_unknown = |key: UnknownKey, report: &mut Report| {
        let from_the_server = key.path == Path::of("status")
            || key.path.strip_prefix(&Path::of("metadata")).is_some() && SERVER_METADATA.contains(&key.name());
        if key.path != config_path && !from_the_server {
            key.report(Severity::Warning, report);
        }
    };
    let wrapper = Reader::new(Dialect::Kubernetes, &mut on_unknown, report).hiding(&hides).read(node, At::Root);
    let mut wrapper: MachineConfig = wrapper?;
    if let Some(config) = node.get("spec").and_then(|spec| spec.get("config")) {
        let mut found = Report::default();
        wrapper.spec.config = ignition(config, &mut found);
        report.absorb(found, |diagnostic| diagnostic.path = config_path.clone().join(&diagnostic.path.0));
    }
    Some(wrapper)
}

/// What `oc get` shows besides the author's metadata.
const SERVER_METADATA: [&str; 12] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "finalizers",
    "generateName",
    "generation",
    "managedFields",
    "namespace",
    "ownerReferences",
    "resourceVersion",
    "selfLink",
    "uid",
];
