//! What the API server refuses of a MachineConfig, and one that no pool would select.

use super::Subject;
use super::findings::Findings;
use super::placeholders::looks_templated;
use crate::config::ROLE_LABEL;
use crate::diagnostic::{Code, Path, Report, quoted};
use crate::kubernetes::{self, Verdict};
use crate::load::Root;
use crate::rollout::facts::{APPLIED_BYTES, RENDERED_BYTES};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings<'_>) {
    let Some(wrapper) = subject.loaded.machine_config() else { return };
    let (metadata, mut found) = (&wrapper.metadata, Report::unbounded());
    let mut check = |what: &str, text: &str, rule: fn(&str) -> Verdict, at: Path| match rule(text) {
        Ok(()) => {}
        Err(_) if looks_templated(text) => {
            let message = format!("{} cannot be {what}", quoted(text));
            found.warning(Code::Template, at, message).help("this looks like an unrendered template");
        }
        Err(rule) => _ = found.error(Code::InvalidName, at, format!("{} cannot be {what}", quoted(text))).help(rule),
    };
    if !metadata.name.is_empty() {
        check("the name of a MachineConfig", &metadata.name, kubernetes::object_name, Path::of("metadata.name"));
    }
    for (key, value) in &metadata.labels {
        let at = Path::of("metadata.labels").key(key.clone());
        check("the key of a label", key, kubernetes::label_key, at.clone());
        check("the value of a label", value, kubernetes::label_value, at);
    }
    for key in metadata.annotations.keys() {
        check(
            "the key of an annotation",
            key,
            kubernetes::annotation_key,
            Path::of("metadata.annotations").key(key.clone()),
        );
    }
    for (image, at) in [
        (&wrapper.spec.os_image_url, "spec.os_image_url"),
        (&wrapper.spec.base_os_extensions_container_image, "spec.base_os_extensions_container_image"),
    ] {
        if let Some(image) = image.as_ref().filter(|image| !image.is_empty()) {
            check("an image", image, kubernetes::image_reference, Path::of(at));
        }
    }

    // Butane demands both of its own configs. The operator's rendered ones belong to no pool, and are never applied.
    let is_rendered = metadata.name.starts_with("rendered-");
    if subject.loaded.written().is_none() {
        if metadata.name.is_empty() {
            found.error(Code::Missing, Path::of("metadata.name"), "a MachineConfig needs `metadata.name`");
        }
        if wrapper.role().is_none_or(str::is_empty) && !is_rendered {
            let message = "this has no role, so only a pool with a selector of its own would take it";
            let diagnostic = found.warning(Code::NoRole, Path::of("metadata.labels").key(ROLE_LABEL), message);
            diagnostic.help(format!("add the label `{ROLE_LABEL}: worker`, or another role"));
        }
    }

    let (bytes, at) = (serde_json::to_vec(wrapper).map_or(0, |json| json.len()), Path::of("metadata.name"));
    if bytes > RENDERED_BYTES {
        let message = format!("this MachineConfig has {bytes} bytes, and a cluster stores up to {RENDERED_BYTES}");
        found.error(Code::TooLarge, at, message).help("ship large files in a container image");
    } else if bytes > APPLIED_BYTES && !is_rendered {
        let message = format!("this MachineConfig has {bytes} bytes, and `oc apply` takes up to {APPLIED_BYTES}");
        found.warning(Code::TooLarge, at, message).help("use `oc apply --server-side`, or split it");
    }
    findings.add(subject.loaded, Root::MachineConfig, found);
}
