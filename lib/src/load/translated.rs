//! Reading the formats that translation writes: MachineConfigs and Ignition configs.

use super::ignition2::{self, Renumbering};
use crate::diagnostic::{At, Code, Path, Report, Severity};
use crate::ignition::{read, validate};
use crate::yaml::{Dialect, Node, Reader, Source, UnknownKey, Value};
use crate::{Checked, Error, IgnitionVersion, Limits, MachineConfig, SpecError, ignition};

impl MachineConfig {
    /// Reads one MachineConfig from YAML or JSON, and checks the Ignition config in it.
    ///
    /// Ignition 2.2 is converted to 3.0, as the Machine Config Operator converts it.
    ///
    /// # Errors
    /// Every fault that can be found in it.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Checked<Self>, Error> {
        parse_one(text.as_ref(), "a MachineConfig", |node, report| {
            Some(machine_config(node, Severity::Error, report)?.0)
        })
    }
}

impl ignition::Config {
    /// Reads and checks Ignition JSON.
    ///
    /// # Errors
    /// Every fault that can be found in it.
    pub fn parse(json: impl AsRef<[u8]>) -> Result<Checked<Self>, Error> {
        parse_one(json.as_ref(), "an Ignition config", |node, report| ignition(node, Severity::Error, report))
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

/// What can be read, but Ignition would refuse, is reported with the severity `invalid`.
pub(super) fn ignition(node: &Node, invalid: Severity, report: &mut Report) -> Option<ignition::Config> {
    let config = ignition3(node, Dialect::Json, report)?;
    check(&config, &Renumbering::default(), invalid, report);
    Some(config)
}

fn ignition3(node: &Node, dialect: Dialect, report: &mut Report) -> Option<ignition::Config> {
    let text = read::version_text(node).unwrap_or_default();
    let version = text.parse::<IgnitionVersion>().map_err(|SpecError { message, help }| {
        let message =
            if text.is_empty() { "`ignition.version` is missing, or is not text".to_owned() } else { message };
        report.error(Code::UnknownSpec, Path::of("ignition.version"), message).help(help);
    });
    Some(read::config(node, version.ok()?, dialect, report))
}

fn check(config: &ignition::Config, renumbering: &Renumbering, invalid: Severity, report: &mut Report) {
    // A value of the wrong type was read as empty, and what follows from that is no fault of its own.
    let misread = report.iter().filter(|found| found.code == Code::WrongType);
    let misread: Vec<Path> = misread.map(|found| found.path.clone()).collect();
    let mut found = Report::default();
    validate::config(config, &mut found);
    found.retain(|found| !misread.iter().any(|cause| renumbering.written(&found.path).strip_prefix(cause).is_some()));
    report.absorb(found, |diagnostic| {
        diagnostic.path = renumbering.written(&diagnostic.path);
        diagnostic.severity = diagnostic.severity.min(invalid);
    });
}

/// The `config` of a MachineConfig.
fn embedded(node: &Node, invalid: Severity, report: &mut Report) -> Option<(ignition::Config, Renumbering)> {
    if matches!(&node.value, Value::Mapping(entries) if entries.is_empty()) {
        let message = "the operator refuses an empty `config`, since it has no Ignition version";
        report.add(invalid, Code::Missing, Path::default(), message).help("leave `config` out");
        return None;
    }
    let (config, renumbering) = match read::version_text(node) {
        Some(version) if ignition2::VERSIONS.contains(&version) => ignition2::convert(node, report),
        _ => (ignition3(node, Dialect::Embedded, report)?, Renumbering::default()),
    };
    check(&config, &renumbering, invalid, report);
    Some((config, renumbering))
}

pub(super) fn machine_config(
    node: &Node,
    invalid: Severity,
    report: &mut Report,
) -> Option<(MachineConfig, Renumbering)> {
    if let Some(key) = ["apiVersion", "kind"].into_iter().find(|key| node.get(key).is_none()) {
        report.error(Code::Missing, Path::default(), format!("a MachineConfig needs `{key}`"));
        return None;
    }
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
    let mut found = Report::default();
    let config = node.get("spec").and_then(|spec| embedded(spec.get("config")?, invalid, &mut found));
    report.absorb(found, |diagnostic| diagnostic.path = config_path.clone().join(&diagnostic.path.0));
    let (config, renumbering) = config.unzip();
    wrapper.spec.config = config;
    Some((wrapper, renumbering.unwrap_or_default()))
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
