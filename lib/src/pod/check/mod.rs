//! The rules that the kubelet holds a manifest to. They are the API server's, with none of its admission plugins.

mod container;
mod references;
mod resources;
mod text;
mod values;
mod volumes;

use std::collections::HashSet;
use std::hash::Hash;

pub(super) use references::volume_reference;
pub(super) use text::{absolute_path, key_name, portable_env_name};

use super::field::Field;
use super::template;
use crate::diagnostic::{Code, Report, Severity, one_of, quoted};
use crate::kubernetes::{self, Verdict};

/// What a manifest has to satisfy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standard {
    /// The kubelet of Kubernetes 1.`minor`, or of at least one version.
    Kubelet(Option<u16>),
    /// The kubelet of every version, and the API server's strict validation.
    Strict,
}

impl Standard {
    /// The severity of a mistake that the kubelet passes over.
    pub(super) fn tolerated(self) -> Severity {
        self.refused_if(|_| false)
    }

    fn refused_if(self, refuses: impl FnOnce(u16) -> bool) -> Severity {
        match self {
            Self::Kubelet(minor) if !minor.is_some_and(refuses) => Severity::Warning,
            _ => Severity::Error,
        }
    }
}

pub(super) struct Checker<'r> {
    pub(super) standard: Standard,
    pub(super) report: &'r mut Report,
}

impl Checker<'_> {
    /// Whether reading found more faults than are listed. Each look into a mapping of so many keys would be slow.
    pub(super) fn is_swamped(&self) -> bool {
        self.report.iter().any(|diagnostic| (diagnostic.severity, diagnostic.code) == (Severity::Note, Code::Limit))
    }

    /// Checks the name and namespace in `metadata`.
    pub(super) fn identity(&mut self, metadata: &Field<'_>) {
        self.require(metadata, &["name"]);
        // The kubelet appends the node's name before it validates. Ours also names a file, of up to 255 bytes.
        let rule: fn(&str) -> Verdict = match self.standard {
            Standard::Kubelet(_) => |name| kubernetes::object_name(&format!("{name}-n")),
            Standard::Strict => |name| match name.len() {
                ..=250 => kubernetes::object_name(name),
                _ => Err("use up to 250 characters, to leave room for the node's name"),
            },
        };
        self.text(&metadata.get("name"), Code::InvalidName, rule);
        self.text(&metadata.get("namespace"), Code::InvalidName, kubernetes::dns_label);
    }

    /// Checks a Pod or pod template, for which a StatefulSet adds the volumes `claimed`.
    pub(super) fn template(&mut self, pod: &Field<'_>, claimed: &[&str]) {
        if self.is_swamped() {
            return;
        }
        let spec = pod.get("spec");
        self.values(pod);
        self.labels(pod);
        self.require(&spec, &["containers"]);
        self.unique(&spec.select("initContainers|containers.*.name"), "container", Field::text);
        self.host_ports(&spec);

        let mut volumes = self.volumes(&spec);
        volumes.extend(claimed);
        spec.containers().iter().for_each(|container| self.container(container, &spec, &volumes));

        self.settings(&spec);
    }

    /// Rules that relate the pod's own settings to each other.
    fn settings(&mut self, spec: &Field<'_>) {
        if !spec.get("ephemeralContainers").is_empty() {
            let message = "a pod cannot start with ephemeral containers";
            self.report.error(Code::Unsupported, &spec.get("ephemeralContainers"), message);
        }
        if spec.get("dnsPolicy").text() == Some("None") {
            self.require(&spec.get("dnsConfig"), &["nameservers"]);
        }
        if let Some(fourth) = spec.select("dnsConfig.nameservers.*").get(3) {
            self.report.error(Code::InvalidValue, fourth, "a pod can have up to three name servers");
        }
        for toleration in spec.select("tolerations.*") {
            let (value, seconds) = (toleration.get("value"), toleration.get("tolerationSeconds"));
            if toleration.get("operator").text() != Some("Exists") {
                self.require(&toleration, &["key"]);
            } else if !value.is_empty() {
                self.conflict(&value, "`operator: Exists` excludes a value");
            }
            if seconds.is_set() && toleration.get("effect").text() != Some("NoExecute") {
                self.conflict(&seconds, "`tolerationSeconds` needs `effect: NoExecute`");
            }
        }
        for owner in spec.containers().iter().chain([spec]) {
            for profile in owner.select("securityContext.seccompProfile|appArmorProfile") {
                if profile.get("type").text() == Some("Localhost") && !profile.get("localhostProfile").is_set() {
                    self.require(&profile, &["localhostProfile"]);
                }
            }
        }
        if spec.get("hostPID").is_true() && spec.get("shareProcessNamespace").is_true() {
            self.conflict(&spec.get("shareProcessNamespace"), "`hostPID` excludes `shareProcessNamespace`");
        }
        if !spec.get("runtimeClassName").is_empty() {
            let message = "the pod cannot start until the kubelet has read this RuntimeClass from the API server";
            self.report.warning(Code::PodBehavior, &spec.get("runtimeClassName"), message);
        }
    }

    pub(super) fn scheduling_gates(&mut self, spec: &Field<'_>) {
        if !spec.get("schedulingGates").is_empty() {
            // Older kubelets do not know the field.
            let (severity, message) =
                (self.standard.refused_if(|minor| minor >= 27), "a static pod is never scheduled");
            self.report
                .add(severity, Code::Unsupported, &spec.get("schedulingGates"), message)
                .help("remove the gates");
        }
    }

    fn labels(&mut self, pod: &Field<'_>) {
        for labels in [pod.get("metadata.labels"), pod.get("spec.nodeSelector")] {
            for (key, value) in labels.entries() {
                self.verdict(&value, Code::InvalidName, key, kubernetes::label_key(key));
                self.text(&value, Code::InvalidName, kubernetes::label_value);
            }
        }
        let (annotations, mut size) = (pod.get("metadata.annotations"), 0);
        for (key, value) in annotations.entries() {
            self.verdict(&value, Code::InvalidName, key, kubernetes::annotation_key(key));
            size += key.len() + value.text().map_or(0, str::len);
        }
        if size > 256 << 10 {
            self.report.error(Code::Limit, &annotations, "the annotations are larger than 256 KiB");
        }
    }

    pub(super) fn require(&mut self, parent: &Field<'_>, keys: &[&'static str]) {
        for field in keys.iter().map(|key| parent.get(key)).filter(Field::is_empty) {
            self.report.error(Code::Missing, &field, format!("`{}` is missing", field.key()));
        }
    }

    /// Reports unless exactly one of `keys`, which `|` separates, is set.
    fn exactly_one(&mut self, parent: &Field<'_>, keys: &'static str) {
        match &parent.select(keys)[..] {
            [] => _ = self.report.error(Code::Missing, parent, format!("this needs {}", one_of(keys.split('|')))),
            [_] => {}
            [first, second, ..] => self.conflict(second, format!("`{}` excludes `{}`", first.key(), second.key())),
        }
    }

    fn conflict(&mut self, field: &Field<'_>, message: impl Into<String>) {
        self.report.error(Code::Conflict, field, message);
    }

    fn unique<'a, K: Eq + Hash>(&mut self, fields: &[Field<'a>], what: &str, key: impl Fn(&Field<'a>) -> Option<K>) {
        let mut seen = HashSet::new();
        for field in fields.iter().filter(|field| key(field).is_some_and(|key| !seen.insert(key))) {
            self.report.error(Code::Duplicate, field, format!("an earlier {what} has the same `{}`", field.key()));
        }
    }

    pub(super) fn text(&mut self, field: &Field<'_>, code: Code, rule: fn(&str) -> Verdict) {
        field.text().into_iter().for_each(|text| self.verdict(field, code, text, rule(text)));
    }

    pub(super) fn verdict(
        &mut self,
        field: &Field<'_>,
        code: Code,
        text: &str,
        verdict: Result<(), impl Into<String>>,
    ) {
        match verdict {
            Ok(()) => {}
            Err(_) if template::is_placeholder(text) => template::report(Severity::Error, field, self.report),
            Err(rule) => _ = self.report.error(code, field, format!("{} is not valid here", quoted(text))).help(rule),
        }
    }
}
