//! Short ways to write MachineConfigs, and to ask about them.

use std::io::Write;

use base64::Engine;
use butane_rs::rollout::{self, Diff, DiffOptions};
use butane_rs::{Error, Input, Options};

/// `spec` is the inside of a flow mapping.
pub(crate) fn yaml(name: &str, role: &str, spec: &str) -> String {
    format!(
        "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\n\
         metadata: {{name: {name}, labels: {{machineconfiguration.openshift.io/role: {role}}}}}\nspec: {{{spec}}}\n"
    )
}

pub(crate) fn named(name: &str, role: &str, spec: &str) -> Input {
    Input::new(format!("{name}.yaml"), yaml(name, role, spec))
}

pub(crate) fn worker(spec: &str) -> Input {
    named("99-a", "worker", spec)
}

pub(crate) fn config(sections: &str) -> String {
    format!("config: {{ignition: {{version: 3.2.0}}, {sections}}}")
}

pub(crate) fn files(entries: &str) -> String {
    config(&format!("storage: {{files: [{entries}]}}"))
}

pub(crate) fn units(entries: &str) -> String {
    config(&format!("systemd: {{units: [{entries}]}}"))
}

pub(crate) fn users(entries: &str) -> String {
    config(&format!("passwd: {{users: [{entries}]}}"))
}

pub(crate) fn url(bytes: impl AsRef<[u8]>) -> String {
    format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

pub(crate) fn entry(path: &str, bytes: impl AsRef<[u8]>) -> String {
    format!("{{path: {path}, contents: {{source: '{}'}}}}", url(bytes))
}

pub(crate) fn file(path: &str, bytes: impl AsRef<[u8]>) -> String {
    files(&entry(path, bytes))
}

pub(crate) fn zipped_entry(path: &str, bytes: impl AsRef<[u8]>) -> String {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    format!("{{path: {path}, contents: {{compression: gzip, source: '{}'}}}}", url(encoder.finish().unwrap()))
}

pub(crate) fn on(release: &str) -> DiffOptions {
    DiffOptions::new().release(release.parse().unwrap())
}

#[track_caller]
pub(crate) fn compare(old: &[Input], new: &[Input], choices: &DiffOptions) -> Diff {
    rollout::diff(old, new, &Options::new(), choices).unwrap().ignore_warnings()
}

#[track_caller]
pub(crate) fn diff(old: &str, new: &str, choices: &DiffOptions) -> Diff {
    compare(&[worker(old)], &[worker(new)], choices)
}

/// The action, or `same` if there is no change.
#[track_caller]
pub(crate) fn verdict(old: &str, new: &str, choices: &DiffOptions) -> String {
    let diff = diff(old, new, choices);
    if diff.changes.is_empty() { "same".to_owned() } else { diff.action.to_string() }
}

/// Each diagnostic as its code and path.
pub(crate) fn faults(error: &Error) -> Vec<String> {
    error.diagnostics().iter().map(|it| format!("{} {}", it.code, it.path())).collect()
}
