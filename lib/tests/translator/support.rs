//! Short ways to write a config and to look at its result.

use butane_rs::{Checked, Diagnostic, Error, MachineConfig, Options, Output, ignition};

pub(crate) fn fcos(body: &str) -> String {
    format!("variant: fcos\nversion: 1.6.0\n{body}")
}

/// The body starts in line 6.
pub(crate) fn openshift(body: &str) -> String {
    let metadata = "metadata:\n  name: 99-worker-test\n  labels: {machineconfiguration.openshift.io/role: worker}";
    format!("variant: openshift\nversion: 4.18.0\n{metadata}\n{body}")
}

#[track_caller]
pub(crate) fn translated(yaml: impl AsRef<[u8]>, options: &Options) -> Output {
    butane_rs::translate(yaml, options).and_then(Checked::strict).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub(crate) fn machine_configs(output: Output) -> Vec<MachineConfig> {
    let Output::MachineConfigs(configs) = output else { panic!("not a MachineConfig: {output}") };
    configs
}

#[track_caller]
pub(crate) fn ignition(output: Output) -> ignition::Config {
    let Output::Ignition(config) = output else { panic!("not Ignition: {output}") };
    *config
}

pub(crate) fn text_of(file: &ignition::File) -> String {
    String::from_utf8(file.contents.decode(usize::MAX).unwrap()).unwrap()
}

pub(crate) fn diagnostics<T>(result: Result<Checked<T>, Error>) -> Vec<Diagnostic> {
    result.map_or_else(|error| error.diagnostics().to_vec(), |checked| checked.into_parts().1)
}

/// Each diagnostic as `severity code file:line:column path`.
pub(crate) fn summary<T>(result: Result<Checked<T>, Error>) -> Vec<String> {
    let line = |found: &Diagnostic| {
        let file = found.file.iter().map(|file| format!("{file}:"));
        let place: String = file.chain(found.position.iter().map(|at| format!("{}:{} ", at.line, at.column))).collect();
        format!("{} {} {place}{}", found.severity, found.code, found.path())
    };
    diagnostics(result).iter().map(line).collect()
}
