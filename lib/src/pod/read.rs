//! Manifest text to a Pod, as the kubelet reads it.

use k8s_openapi::api::core::v1::Pod;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::check::{Checker, Standard};
use super::field::Field;
use super::template;
use crate::Limits;
use crate::diagnostic::{At, Code, Path, Report, quoted};
use crate::yaml::{Dialect, Node, Reader, Source, UnknownKey, Value};

/// The kubelet reads no longer file.
const LONGEST: usize = 10 << 20;

/// Checks a file in the kubelet's manifest directory, and gives the pod as far as it could be read.
///
/// An error is a certain failure on Kubernetes 1.`minor`, or on every version if that is unknown. Each diagnostic has
/// its path and position inside `text`, and no file.
#[cfg_attr(not(feature = "lint"), expect(dead_code))]
pub(crate) fn check_manifest(text: &[u8], minor: Option<u16>, report: &mut Report) -> Option<Pod> {
    manifest(text, Standard::Kubelet(minor), report)
}

pub(super) fn manifest(text: &[u8], standard: Standard, report: &mut Report) -> Option<Pod> {
    let source = Source::yaml_or_json(None, text, &Limits::default(), report)?;
    let Some(document) = source.documents.first() else {
        report.error(Code::Missing, Path::default(), "the manifest is empty");
        return None;
    };
    let mut found = Report::default();
    if let Some((code, cause)) = unreadable(text, document) {
        found.error(code, Path::default(), cause);
    }
    if let Some(second) = source.documents.get(1) {
        let message = "the kubelet reads only the first document of a file";
        found.add(standard.tolerated(), Code::SeveralDocuments, Path::default(), message).span(second.span);
    }
    let mut checker = Checker { standard, report: &mut found };
    let pod = if template::report_actions(document, checker.report) { None } else { checker.pod(document) };
    report.absorb(found, |diagnostic| source.place(Some(document), diagnostic));
    pod
}

/// Why the kubelet would not get as far as `document`, the first in `text` that is not empty.
pub(super) fn unreadable(text: &[u8], document: &Node) -> Option<(Code, &'static str)> {
    let before = text.get(..document.span.start as usize).unwrap_or_default();
    if text.len() > LONGEST {
        Some((Code::Limit, "the kubelet reads no manifest that is larger than 10 MiB"))
    } else if text.trim_ascii_start().starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(text).is_err() {
        Some((Code::Syntax, "the kubelet takes a file that starts with `{` as JSON, which this is not"))
    } else if before.split(|byte| *byte == b'\n').filter(|line| line.starts_with(b"---")).count() > 1 {
        Some((Code::SeveralDocuments, "the kubelet reads only the first document of a file, which is empty here"))
    } else {
        None
    }
}

impl Checker<'_> {
    fn pod(&mut self, document: &Node) -> Option<Pod> {
        let root = Field::root(document);
        if let Some(kind) = root.get("kind").text().filter(|kind| *kind != "Pod") {
            let message = format!("the kubelet runs only a Pod, and this is a {}", quoted(kind));
            let diagnostic = self.report.error(Code::WrongDocument, &root.get("kind"), message);
            diagnostic.help("`butane-rs static-pod` makes one of a Deployment, DaemonSet or StatefulSet");
            return None;
        }
        let pod = self.read(&root);
        self.require(&root, &["apiVersion", "kind"]);
        self.identity(&root.get("metadata"));
        self.template(&root, &[]);
        self.references(&root.get("spec"));
        self.scheduling_gates(&root.get("spec"));
        pod
    }

    /// Reads `field` as a Kubernetes type, and reports what does not fit the type or would be lost in it.
    pub(super) fn read<T: DeserializeOwned>(&mut self, field: &Field<'_>) -> Option<T> {
        let (tolerated, mut found) = (self.standard.tolerated(), Report::default());
        let mut on_unknown = |key: UnknownKey, report: &mut Report| {
            key.report(tolerated, report).help.get_or_insert_with(|| "the kubelet would ignore it".to_owned());
        };
        let value = Reader::new(Dialect::Kubernetes, &mut on_unknown, &mut found).read(field.node?, At::Root);
        self.report.absorb(found, |diagnostic| {
            diagnostic.path = field.path.clone().join(&diagnostic.path.0);
            if diagnostic.code == Code::RepeatedKey {
                diagnostic.severity = tolerated;
            }
        });
        self.leftovers(field);
        value
    }

    /// Reports what templates leave behind: empty list items, which reading drops, and Helm's actions in text.
    fn leftovers(&mut self, field: &Field<'_>) {
        let tolerated = self.standard.tolerated();
        match field.node.map(|node| &node.value) {
            Some(Value::Sequence(items)) => {
                for item in items.iter().filter(|item| item.is_null()) {
                    let diagnostic = self.report.add(tolerated, Code::Missing, field, "this list item has no value");
                    diagnostic.span(item.span).help("remove it, or write `\"\"` for empty text");
                }
                field.items().iter().for_each(|item| self.leftovers(item));
            }
            Some(Value::Mapping(_)) => field.entries().iter().for_each(|(_, value)| self.leftovers(value)),
            Some(Value::Scalar(text, _)) if template::is_helm(text) => template::report(tolerated, field, self.report),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Report, Standard, manifest};
    use crate::Severity::{Error, Warning};

    #[test]
    fn only_what_this_kubelet_refuses_is_an_error() {
        for (container, spec, expected) in [
            ("", "hostnetwork: true", [Warning; 4]),
            ("", "hostPID: true, hostPID: true", [Warning; 4]),
            ("", "dnsPolicy: Cluster", [Error; 4]),
            ("", "serviceAccountName: a", [Warning, Warning, Error, Error]),
            ("env: [{name: 1a}]", "", [Warning, Error, Error, Warning]),
        ] {
            let spec = format!("{{containers: [{{name: c, image: i, {container}}}], {spec}}}");
            let text = format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: p}}\nspec: {spec}");
            for (minor, expected) in [None, Some(33), Some(34), Some(35)].into_iter().zip(expected) {
                let mut report = Report::default();
                manifest(text.as_bytes(), Standard::Kubelet(minor), &mut report);
                assert_eq!(Vec::from_iter(report.iter().map(|found| found.severity)), [expected], "{spec} {minor:?}");
            }
        }
    }
}
