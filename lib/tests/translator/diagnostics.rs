//! Each usual mistake gets its place, its code and advice.

use butane_rs::{Options, translate};

use crate::support::{diagnostics, fcos, openshift, summary};

#[track_caller]
fn advises(yaml: &str, place: &str, advice: &str) {
    assert_eq!(summary(translate(yaml, &Options::new())), [place]);
    let found = diagnostics(translate(yaml, &Options::new())).remove(0).to_string();
    assert!(found.contains(advice), "{found}");
}

#[test]
fn keys() {
    advises(&fcos("storge: {}"), "warning unknown-key 3:1 $.storge", "did you mean `storage`?");
    let camel_case = fcos("passwd:\n  users:\n    - name: core\n      sshAuthorizedKeys: [a]");
    advises(&camel_case, "warning unknown-key 6:7 $.passwd.users.0.sshAuthorizedKeys", "`ssh_authorized_keys`");
    advises(&fcos("files: []"), "warning unknown-key 3:1 $.files", "under `storage`");
    let too_new = "variant: fcos\nversion: 1.3.0\nkernel_arguments: {should_exist: 7}";
    advises(too_new, "warning key-not-in-spec 3:1 $.kernel_arguments", "`version: 1.4.0` or later");
    advises(&fcos("openshift: {fips: true}"), "warning key-not-in-spec 3:1 $.openshift", "openshift variant");
    advises(&fcos("storage: {}\nstorage: {}"), "error repeated-key 4:1 $.storage", "set twice");
}

#[test]
fn versions() {
    for version in ["4.18", "4.18.7", "v4.18"] {
        let yaml = format!("variant: openshift\nversion: {version}");
        advises(&yaml, "error unknown-spec 2:10 $.version", "use `4.18.0`");
    }
    advises("variant: openshift\nversion: 4.99.0", "error unknown-spec 2:10 $.version", "`4.22.0`");
    advises("variant: rhcos\nversion: 0.1.0", "error unknown-spec 1:10 $.variant", "use `openshift`");
    advises("variant: ｏｐｅｎｓｈｉｆｔ", "error unknown-spec 1:10 $.variant", "use `fcos`, `openshift`");
    advises("varient: fcos\nversion: 1.6.0", "error unknown-spec 1:1 $.variant", "did you mean `variant`");
    advises("# nothing\n", "error unknown-spec 1:1 $", "empty");
}

#[test]
fn text_that_is_not_butane() {
    let file = |mode: &str| fcos(&format!("storage:\n  files:\n    - path: /a\n      mode: {mode}\n"));
    advises(&file("\"0644\""), "error wrong-type 6:13 $.storage.files.0.mode", "remove the quotes");
    advises(&file("400"), "warning decimal-mode 6:13 $.storage.files.0.mode", "write `0400`");
    advises(&file("{{ mode }}"), "error template 6:13 $.storage.files.0.mode", "unrendered template");
    advises(&fcos("{% if a %}\nstorage: {}\n{% endif %}"), "error template 3:1 $", "unrendered template");
    advises(&format!("```yaml\n{}```\n", fcos("")), "error syntax 1:1 $", "Markdown code fence");
    advises(&fcos("storage:\n  files:\n    - path: /a\n\t  mode: 0644"), "error syntax 6:1 $", "not tabs");
    advises(&fcos("storage:\n\tfiles: []"), "error syntax 4:1 $", "not tabs");
    advises(
        &fcos("storage:\n\u{a0}\u{a0}files: []"),
        "warning unknown-key 4:1 $.\u{a0}\u{a0}files",
        "non-breaking space",
    );
    advises(r#"{"ignition": {"version": "3.4.0"}}"#, "error wrong-document 1:1 $", "an Ignition config");
    advises("apiVersion: v1\nkind: MachineConfig", "error wrong-document 1:1 $", "a MachineConfig");
}

#[test]
fn every_stage_reports_in_one_run() {
    let yaml = openshift(
        "storage:
  files:
    - path: relative
      mode: rw
      contents: {local: a}
  links: [{path: /a, target: /b}]
passwd: {users: [{name: admin}]}
sytemd: {}",
    );
    let expected = [
        "error invalid-path 8:13 $.storage.files.0.path",
        "error wrong-type 9:13 $.storage.files.0.mode",
        "error local-file 10:25 $.storage.files.0.contents.local",
        "error unsupported 11:3 $.storage.links",
        "error unsupported 12:25 $.passwd.users.0.name",
        "warning unknown-key 13:1 $.sytemd",
    ];
    assert_eq!(summary(translate(yaml, &Options::new())), expected);
}

#[test]
fn faults_in_sugar_are_placed_in_the_source() {
    let yaml = fcos("boot_device:\n  luks:\n    tang:\n      - url: ftp://a\n        thumbprint: t");
    advises(&yaml, "error invalid-url 6:14 $.boot_device.luks.tang.0.url", "`ftp`");
    let amended = format!("{yaml}\nstorage: {{luks: [{{name: root, discard: true}}]}}");
    advises(&amended, "error invalid-url 6:14 $.boot_device.luks.tang.0.url", "`ftp`");
    // The root volume comes first in the output, and must not shift the user's entry.
    let yaml = fcos("boot_device: {luks: {tpm2: true}}\nstorage:\n  luks:\n    - name: a");
    advises(&yaml, "error missing 6:7 $.storage.luks.0.device", "error at $.storage.luks, line 6 col 7: `device`");
}

#[test]
fn a_warning_fails_only_strict() {
    let checked = translate(fcos("storge: {}"), &Options::new()).unwrap();
    assert_eq!(checked.clone().ignore_warnings().to_string(), "{\"ignition\":{\"version\":\"3.5.0\"}}\n");
    assert!(checked.strict().unwrap_err().to_string().starts_with("warning at $.storge, line 3 col 1: "));
}
