use crate::support::*;

fn with(sections: &str) -> String {
    machine_config("a", "worker", &config(sections))
}

fn with_file(fields: &str) -> String {
    with(&format!("storage: {{files: [{{path: /etc/a, {fields}}}]}}"))
}

pub(crate) fn of_size(name: &str, bytes: usize) -> String {
    let file = format!("{{path: /etc/{name}, contents: {{source: 'data:,{}'}}}}", "a".repeat(bytes));
    machine_config(name, "worker", &config(&format!("storage: {{files: [{file}]}}")))
}

#[test]
fn names_and_labels_are_valid() {
    assert_eq!(found(&openshift("4.18", "99_a", "worker", "")), ["error invalid-name 99_a"]);
    assert_eq!(
        found(&machine_config("a", "a/b", "osImageURL: A:B:C")),
        ["error invalid-name a/b", "error invalid-name A:B:C"]
    );
    let without_role = |name| machine_config(name, "worker", "").replace("machineconfiguration.openshift.io/role", "a");
    assert_eq!(found(&without_role("a")), ["warning no-role labels"]);
    assert_eq!(found(&without_role("rendered-worker-1")), CLEAN);
}

#[test]
fn refused_fields_are_errors() {
    for (text, expected) in [
        (with_file("append: [{source: 'data:,a'}]"), "error unsupported append"),
        (with_file("contents: {source: 'https://example.com'}"), "error unsupported 'https://example.com'"),
        (with_file("contents: {source: 'data:,'}, mode: 644"), "error unsupported 644"),
        (with_file("contents: {source: 'data:,'}, mode: 440"), "warning decimal-mode 440"),
        (
            with("storage: {files: [{path: /run/machine-config-daemon-force, contents: {source: 'data:,'}}]}"),
            "error unsupported /run/machine-config-daemon-force",
        ),
        (with("passwd: {users: [{name: admin, groups: [a]}]}"), "error unsupported admin"),
        (with("passwd: {users: [{name: core, groups: [a]}]}"), "error unsupported groups"),
        (
            openshift("4.18", "a", "worker", "storage: {files: [{path: /etc/a, append: [{inline: a}]}]}"),
            "error unsupported append",
        ),
        (openshift("4.18", "a", "worker", "storage: {directories: [{path: /etc/a}]}"), "error unsupported directories"),
    ] {
        assert_eq!(found(&text), [expected], "{text}");
    }
    assert!(said(&[&with_file("contents: {source: 'data:,'}, mode: 644")]).contains("0644"));
}

#[test]
fn install_time_fields_get_one_warning() {
    assert_eq!(
        found(&with("storage: {directories: [{path: /etc/a}], links: [{path: /etc/b, target: a}]}")),
        ["warning install-only directories"]
    );
    assert_eq!(
        found(&openshift("4.18", "a", "worker", "boot_device: {luks: {tpm2: true}}")),
        ["warning install-only boot_device"]
    );
    assert_eq!(found(&openshift("4.18", "a", "worker", "openshift: {fips: true}")), ["warning install-only true"]);
    assert_eq!(found(&machine_config("a", "worker", "fips: false, osImageURL: '', kernelType: ''")), CLEAN);
}

#[test]
fn the_release_decides() {
    for (spec, without, with, expected) in [
        ("extensions: [ipsec]", "4.13", "4.14", "error not-in-release ipsec"),
        ("extensions: [wasm]", "4.22", "4.21", "error not-in-release wasm"),
        ("kernelType: 64k-pages", "4.14", "4.15", "error not-in-release 64k-pages"),
        ("config: {ignition: {version: 3.5.0}}", "4.18", "4.19", "error not-in-release 3.5.0"),
        ("osImageURL: example.com/os:1", "4.11", "4.12", "warning ignored-field example.com/os:1"),
        (&config("passwd: {users: [{name: core, passwordHash: '*'}]}"), "4.12", "4.13", "error unsupported '*'"),
    ] {
        let text = machine_config("a", "worker", spec);
        assert_eq!(found_in(without, &[&text]), [expected]);
        assert_eq!(found_in(with, &[&text]), CLEAN);
    }
    let butane = openshift("4.13", "a", "worker", "openshift: {extensions: [ipsec]}");
    assert_eq!(found(&butane), ["error not-in-release ipsec"]);
    assert_eq!(found_in("4.14", &[&butane]), CLEAN);
    assert!(said(&[&machine_config("a", "worker", "extensions: [usbgaurd]")]).contains("`usbguard`"));
}

#[test]
fn sizes_are_bounded() {
    assert_eq!(found(&of_size("a", 260_000)), CLEAN);
    assert_eq!(found(&of_size("a", 263_000)), ["warning too-large a"]);
    assert_eq!(found(&of_size("a", 1_600_000)), ["error too-large a"]);
}

#[test]
fn ignition_2_and_lists_are_placed_as_written() {
    let files = "{filesystem: root, path: /usr/a, contents: {source: 'data:,'}}, {filesystem: root, path: /etc/b, contents: {source: 'data:,'}}";
    let text = machine_config(
        "a",
        "worker",
        &format!("config: {{ignition: {{version: 2.2.0}}, storage: {{files: [{files}]}}}}"),
    );
    assert_eq!(found(&text), ["error read-only-path /usr/a"]);
    let list = format!("kind: List\nitems:\n        - kind: Other\n        -\n{}", indented(&text));
    assert_eq!(found(&list), ["note skipped kind", "error read-only-path /usr/a"]);
}
