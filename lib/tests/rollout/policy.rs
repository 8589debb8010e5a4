//! The node disruption policy.

use butane_rs::rollout::{self, DiffOptions, Policy};
use butane_rs::{Input, Options};

use crate::support::*;

const POLICY: &str = "
files:
  - {path: /etc/app, actions: [{type: Reload, reload: {serviceName: app.service}}]}
  - {path: /etc/app/quiet/, actions: [{type: None}]}
  - {path: /etc/app/quiet/loud, actions: [{type: Drain}, {type: Restart, restart: {serviceName: app.service}}]}
  - {path: /etc/containers, actions: [{type: Drain}]}
  - {path: /etc/containers/policy.json, actions: [{type: Reboot}]}
units:
  - {name: a.service, actions: [{type: DaemonReload}]}
  - {name: b.service, actions: [{type: DaemonReload}, {type: Restart, restart: {serviceName: b.service}}]}
sshkey:
  actions: [{type: Restart, restart: {serviceName: sshd.service}}]
";

pub(crate) fn under(policy: &str, release: &str) -> DiffOptions {
    on(release).policy(Policy::parse(&Input::new("policy.yaml", policy)).unwrap().strict().unwrap())
}

#[test]
fn the_closest_rule_wins_where_the_release_heeds_it() {
    for (new, heeded, ignored) in [
        (file("/etc/app/a/b", "a"), "reload", "reboot"),
        (file("/etc/apple", "a"), "reboot", "reboot"),
        (file("/etc/app/quiet/a", "a"), "none", "reboot"),
        (file("/etc/app/quiet/loud", "a"), "drain", "reboot"),
        (file("/etc/containers/storage.conf", "a"), "drain", "reboot"),
        (file("/etc/containers/registries.d/a", "a"), "reload", "reload"),
        (file("/etc/containers/policy.json", "a"), "reboot", "reload"),
        (file("/etc/systemd/system/a.service", "a"), "reboot", "reboot"),
        (units("{name: a.service, dropins: [{name: a.conf}]}"), "reload", "reboot"),
        (units("{name: a.service}, {name: b.service}"), "restart", "reboot"),
        (units("{name: a.service}, {name: c.service}"), "reboot", "reboot"),
        (users("{name: core, passwordHash: x}"), "restart", "none"),
        (file("/etc/app/quiet/a", "a") + ", kernelArguments: [a]", "reboot", "reboot"),
    ] {
        assert_eq!(verdict("", &new, &under(POLICY, "4.17")), heeded, "{new}");
        assert_eq!(verdict("", &new, &under(POLICY, "4.16")), ignored, "{new}");
    }
    let too_old = rollout::diff(&[], &[worker("")], &Options::new(), &under(POLICY, "4.16")).unwrap().strict();
    assert!(too_old.unwrap_err().to_string().contains("came with 4.17"));
}

#[test]
fn the_policy_is_found_in_what_oc_prints() {
    let rule = "{units: [{name: a.service, actions: [{type: None}]}]}";
    let object =
        format!("{{kind: MachineConfiguration, metadata: {{name: cluster}}, spec: {{nodeDisruptionPolicy: {rule}}}}}");
    for text in [&object, &format!("{{kind: List, items: [{object}]}}"), &format!("nodeDisruptionPolicy: {rule}")] {
        assert_eq!(verdict("", &units("{name: a.service}"), &under(text, "4.18")), "none", "{text}");
    }
    let without = Policy::parse(&Input::new("a", "{kind: MachineConfiguration, spec: {logLevel: Normal}}"));
    assert_eq!(without.unwrap().strict().unwrap(), Policy::default());
}

#[test]
fn a_policy_that_the_cluster_would_not_take_is_refused() {
    let rule = |actions: &str| format!("files: [{{path: /a, actions: [{actions}]}}]");
    for (text, fault) in [
        ("{kind: MachineConfiguration, metadata: {name: other}}".to_owned(), "wrong-document $"),
        (String::new(), "wrong-document $"),
        (rule(""), "missing $.files.0"),
        (rule("{type: Special}"), "invalid-value $.files.0.actions.0.type"),
        (rule("{type: Reload}"), "missing $.files.0.actions.0"),
        (rule("{type: Drain}, {type: None}"), "conflict $.files.0.actions.1"),
        (rule("{type: None}") + "\nsshKey: {}", "unknown-key $.sshKey"),
    ] {
        assert_eq!(faults(&Policy::parse(&Input::new("a", &*text)).unwrap_err()), [fault], "{text}");
    }
}
