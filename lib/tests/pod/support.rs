//! Short ways to write a workload and to look at what became of it.

use butane_rs::pod::{Conversion, StaticPod};
use butane_rs::{Checked, Diagnostic, Error, Input};
use serde_yaml::Value;

/// A Deployment `w` with one container. Both arguments are entries of a flow mapping.
pub(crate) fn deployment(container: &str, spec: &str) -> String {
    let spec =
        format!("{{automountServiceAccountToken: false, containers: [{{name: c, image: i, {container}}}], {spec}}}");
    format!(
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: w, namespace: n1}}\nspec:\n  template:\n    spec: {spec}\n"
    )
}

pub(crate) fn object(kind: &str, name: &str, body: &str) -> String {
    format!("---\napiVersion: v1\nkind: {kind}\nmetadata: {{name: {name}}}\n{body}\n")
}

pub(crate) fn convert(text: &str, conversion: &Conversion) -> Result<Checked<StaticPod>, Error> {
    StaticPod::from_workload(&[Input::new("in.yaml", text)], conversion)
}

#[track_caller]
pub(crate) fn accepted(text: &str, conversion: &Conversion) -> StaticPod {
    convert(text, conversion).unwrap().strict().unwrap()
}

pub(crate) fn diagnostics(result: Result<Checked<StaticPod>, Error>) -> Vec<Diagnostic> {
    result.map_or_else(|error| error.diagnostics().to_vec(), |checked| checked.into_parts().1)
}

/// Each diagnostic as `SEVERITY CODE PATH`, with the way to a template's spec left out.
pub(crate) fn summary(result: Result<Checked<StaticPod>, Error>) -> Vec<String> {
    let line = |found: &Diagnostic| format!("{} {} {}", found.severity, found.code, found.path());
    diagnostics(result).iter().map(|found| line(found).replace("$.spec.template.spec.", "")).collect()
}

/// Compares a part of the manifest as an independent parser reads it.
#[track_caller]
pub(crate) fn assert_part(pod: &StaticPod, path: &str, expected: &str) {
    let part = path.split('.').fold(serde_yaml::from_str::<Value>(pod.manifest()).unwrap(), |value, step| {
        step.parse::<usize>().map_or(&value[step], |index| &value[index]).clone()
    });
    assert_eq!(part, serde_yaml::from_str::<Value>(expected).unwrap(), "{}", pod.manifest());
}

/// Each host file as `PATH MODE USER:GROUP CONTENTS`.
pub(crate) fn files(pod: &StaticPod) -> Vec<String> {
    let line = |file: &butane_rs::config::File| {
        let (path, contents) = (file.path.strip_prefix("/etc/static-pods/w/").unwrap(), file.contents.inline.as_ref());
        let (user, group) = (file.user.id.unwrap_or(0), file.group.id.unwrap_or(0));
        format!("{path} {} {user}:{group} {}", file.mode.unwrap(), contents.unwrap().0.escape_ascii())
    };
    pod.files().iter().map(line).collect()
}
