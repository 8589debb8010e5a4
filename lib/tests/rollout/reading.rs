//! MachineConfigs and Ignition configs as they are found in the wild.

use butane_rs::rollout::{Release, render};
use butane_rs::{Input, MachineConfig, Options, Spec, ignition};

use crate::support::*;

fn version_2(sections: &str) -> String {
    yaml("a", "worker", &format!("config: {{ignition: {{version: 2.2.0}},\n  {sections}}}"))
}

#[test]
fn ignition_2_is_converted_as_the_operator_does() {
    let text = version_2(
        "networkd: {},
  passwd: {users: [{name: core, sshAuthorizedKeys: [a, b]}, {name: core, shell: '', sshAuthorizedKeys: [b, c]}]},
  storage: {files: [
    {filesystem: root, path: /a, contents: {source: 'data:,lost'}},
    {filesystem: root, path: /b//c, append: true, contents: {source: 'data:,b'}},
    {filesystem: root, path: /a, mode: 0644, user: {name: ''}, contents: {source: 'data:,a', compression: ''}}]},
  systemd: {units: [
    {name: a.service, dropins: [{name: x.conf, contents: '# lost'}, {name: y.conf}]},
    {name: b.service, enable: true, mask: false, contents: ''},
    {name: a.service, enable: true, enabled: false, dropins: [{name: x.conf}]}]}",
    );
    let expected = r#"{"ignition":{"version":"3.0.0"},"passwd":{"users":[{"name":"core","sshAuthorizedKeys":["b","c","a"]}]},
        "storage":{"files":[{"overwrite":true,"path":"/a","contents":{"source":"data:,a"},"mode":420},
        {"overwrite":false,"path":"/b/c","append":[{"source":"data:,b"}]}]},
        "systemd":{"units":[{"dropins":[{"name":"x.conf"},{"name":"y.conf"}],"enabled":false,"name":"a.service"},
        {"enabled":true,"name":"b.service"}]}}"#;
    let config = MachineConfig::parse(text).unwrap().strict().unwrap().spec.config.unwrap();
    assert_eq!(config.to_string(), expected.replace([' ', '\n'], ""));
}

#[test]
fn faults_in_ignition_2_are_placed_as_written() {
    let good = "{filesystem: root, path: /a}";
    for (sections, fault) in [
        (format!("storage: {{files: [{{filesystem: root, path: b}}, {good}]}}"), "invalid-path storage.files.0.path"),
        (format!("storage: {{files: [{{path: /b}}, {good}]}}"), "missing storage.files.0"),
        ("storage: {filesystems: [{name: data}]}".to_owned(), "unsupported storage.filesystems.0"),
        ("networkd: {units: [{name: a.network}]}".to_owned(), "unsupported networkd.units.0"),
        ("passwd: {users: [{name: other}]}".to_owned(), "unsupported passwd.users.0.name"),
        ("systemd: {units: [{name: a.service, enable: 3}]}".to_owned(), "wrong-type systemd.units.0.enable"),
    ] {
        let error = MachineConfig::parse(version_2(&sections)).unwrap_err();
        assert_eq!(faults(&error), [fault.replace(' ', " $.spec.config.")]);
    }
    let mode = version_2(&format!("storage: {{files: [{{filesystem: root, path: /b, mode: 04755}},\n  {good}]}}"));
    let error = render(&[Input::new("a", mode)], None, None, &Options::new()).unwrap_err();
    assert!(error.diagnostics().iter().all(|found| found.path() == "$.spec.config.storage.files.0.mode"), "{error}");
}

#[test]
fn keys_match_in_any_case_only_inside_ignition() {
    let spec =
        "KernelArguments: [a], config: {Ignition: {Version: 3.2.0}, systemd: {units: [{name: a.service, Mask: yes}]}}";
    let (read, found) = MachineConfig::parse(yaml("a", "worker", spec)).unwrap().into_parts();
    assert!(read.spec.kernel_arguments.is_empty());
    assert_eq!(read.spec.config.unwrap().systemd.units[0].mask, Some(true));
    assert_eq!(found.last().unwrap().help.as_deref(), Some("Ignition reads it as `mask`; write that"));

    let json = r#"{"ignition": {"version": "3.4.0"}, "PASSWD": {"users": [{"name": "a", "name": "b"}]}}"#;
    assert_eq!(ignition::Config::parse(json).unwrap().ignore_warnings().passwd.users[0].name, "b");
}

#[test]
fn a_config_may_be_absent_but_needs_a_version() {
    for spec in ["", "config: null"] {
        assert_eq!(MachineConfig::parse(yaml("a", "worker", spec)).unwrap().strict().unwrap().spec.config, None);
    }
    for (spec, fault) in [
        ("config: {}", "missing $.spec.config"),
        ("config: {storage: {}}", "unknown-spec $.spec.config.ignition.version"),
        ("config: {ignition: {version: 2.3.0}}", "unknown-spec $.spec.config.ignition.version"),
        (&files("{path: [a]}"), "wrong-type $.spec.config.storage.files.0.path"),
    ] {
        assert_eq!(faults(&MachineConfig::parse(yaml("a", "worker", spec)).unwrap_err()), [fault]);
    }
    assert!(MachineConfig::parse("metadata: {name: a}").is_err());
    assert!(ignition::Config::parse(r#"{"ignition": {"version": "2.2.0"}}"#).is_err());
}

#[test]
fn a_list_from_a_cluster() {
    let item = |metadata: &str, argument: &str| {
        let head = "apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig";
        format!(
            "- {{{head}, metadata: {{uid: x, generation: 1, {metadata}}}, spec: {{kernelArguments: [{argument}]}}}}\n"
        )
    };
    let own = item("name: a, labels: {machineconfiguration.openshift.io/role: worker}", "a");
    let list = format!("kind: List\nitems:\n{own}{}- {{kind: Pod}}\n", item("name: rendered-worker-1", "b"));
    let (rendered, found) = render(&[Input::new("all.yaml", list)], None, None, &Options::new()).unwrap().into_parts();
    assert_eq!(rendered.machine_config.spec.kernel_arguments, ["a"]);
    let notes: Vec<_> = found.iter().map(|it| (it.severity.to_string(), it.position.as_ref().unwrap().line)).collect();
    assert_eq!(notes, [("note".to_owned(), 4), ("note".to_owned(), 5)]);
}

#[test]
fn a_misspelt_kind_is_not_skipped() {
    let with = |kind| [worker(""), Input::new("b", format!("kind: {kind}"))];
    assert_eq!(
        faults(&render(&with("Machineconfig"), None, None, &Options::new()).unwrap_err()),
        ["wrong-document $.kind"]
    );
    assert!(render(&with("MachineConfigPool"), None, None, &Options::new()).unwrap().strict().is_ok());
}

#[test]
fn every_openshift_spec_is_a_release_that_reads_it() {
    for (spec, release) in Spec::all().filter_map(|spec| Some((spec, Release::of(spec)?))) {
        assert_eq!(format!("v{release}.7").parse(), Ok(release));
        assert!(spec.version().is_experimental() || spec.ignition_version() <= release.highest_ignition_version());
    }
    assert!("4.7".parse::<Release>().unwrap_err().to_string().contains("from 4.8 to"));
}
