//! `butane-rs static-pod`.

use std::os::unix::fs::MetadataExt;

use crate::support::Scratch;

const AGENT: &str = include_str!("../../../examples/node-agent.yaml");
const FLAGS: &str = "--drop-service-account --volume tls=/etc/node-agent/tls --strict";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("agent.yaml", AGENT);
    scratch
}

#[test]
fn the_example_is_refused_with_the_flags_that_it_needs() {
    let errors = scratch().run("static-pod agent.yaml --release 4.18").refused(1);
    assert!(errors.contains("`--drop-service-account`") && errors.contains("`--volume tls=/host/path`"), "{errors}");
}

#[test]
fn the_butane_source_translates_to_the_same_machine_config() {
    let (scratch, line) = (scratch(), format!("static-pod agent.yaml --release 4.18 --role master {FLAGS}"));
    let machine_config = scratch.run(&line).ok();
    assert!(machine_config.contains("name: 99-master-node-agent\n"), "{machine_config}");
    assert_eq!(scratch.pipe(&["--strict"], scratch.run(&format!("{line} --butane")).ok()).ok(), machine_config);
}

#[test]
fn standard_input_and_several_files_give_the_same_bytes() {
    let (scratch, (config_map, workload)) = (scratch(), AGENT.split_once("---\n").unwrap());
    let line = format!("static-pod --release 4.18 {FLAGS}");
    let piped = scratch.pipe(&line.split(' ').collect::<Vec<_>>(), AGENT).ok();
    assert_eq!(scratch.write("a", workload).write("b", config_map).run(&format!("{line} a b")).ok(), piped);
}

#[test]
fn other_variants_and_raw_give_ignition() {
    for (target, version) in [("--variant flatcar:1.0.0", "3.3.0"), ("--release v4.18.7 --raw", "3.4.0")] {
        let output = scratch().run(&format!("static-pod agent.yaml {target} {FLAGS}")).ok();
        let config: serde_json::Value = serde_json::from_str(&output).unwrap();
        assert_eq!(config["ignition"]["version"], version);
        assert_eq!(config["storage"]["files"][1]["path"], "/etc/kubernetes/manifests/node-agent.yaml");
    }
}

#[test]
fn the_target_is_one_spec_that_exists() {
    for (target, cause) in [
        ("", "--release"),
        ("--release 4.18 --variant fcos:1.6.0", "cannot be used with"),
        ("--release 4.99", "the newest stable version"),
        ("--variant fcos", "fcos:1."),
    ] {
        let errors = scratch().run(&format!("static-pod agent.yaml {target}")).refused(2);
        assert!(errors.contains(cause), "{errors}");
    }
}

#[test]
fn a_volume_cannot_be_given_two_paths() {
    let errors = scratch().run(&format!("static-pod agent.yaml --release 4.18 {FLAGS} --volume tls=/b")).refused(1);
    assert!(errors.contains("two paths"), "{errors}");
}

#[test]
fn a_new_file_that_may_hold_a_secret_is_private() {
    let scratch = scratch();
    scratch.run(&format!("static-pod agent.yaml --release 4.18 {FLAGS} --embed-secrets -o out")).ok();
    assert_eq!(scratch.path("out").metadata().unwrap().mode() & 0o777, 0o600);
}
