//! Manifest text to a Pod.

use k8s_openapi::api::core::v1::Pod;

use crate::Limits;
use crate::diagnostic::{At, Code, Path, Report, Severity};
use crate::yaml::{Dialect, Reader, Source, UnknownKey};

/// Checks a file in the kubelet's manifest directory, and gives the pod as far as it could be read.
///
/// An error is a certain failure on Kubernetes 1.`minor`, or on every version if that is unknown. Each diagnostic has
/// its path and position inside `text`, and no file.
pub(crate) fn check_manifest(text: &[u8], _minor: Option<u16>, report: &mut Report) -> Option<Pod> {
    let source = Source::yaml_or_json(None, text, &Limits::default(), report)?;
    let mut found = Report::default();
    let mut on_unknown = |key: UnknownKey, report: &mut Report| _ = key.report(Severity::Warning, report);
    let document = source.documents.first();
    let pod: Option<Pod> =
        document.and_then(|node| Reader::new(Dialect::Kubernetes, &mut on_unknown, &mut found).read(node, At::Root));
    if !found.has_errors() && pod.as_ref().is_none_or(|pod| pod.metadata.name.is_none()) {
        found.error(Code::Missing, Path::of("metadata.name"), "the pod has no name");
    }
    report.absorb(found, |diagnostic| source.place(document, diagnostic));
    pod
}
