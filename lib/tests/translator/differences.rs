//! Where we differ from Butane on purpose, as `docs/compatibility.md` lists it.

use butane_rs::{Options, translate};

use crate::support::{fcos, machine_configs, openshift, summary, translated};

#[test]
fn valid_yaml_gets_no_warning() {
    let yaml = fcos("x-base: &base {mode: 0600}\nsystemd:\nstorage:\n  files:\n    -\n    - {<<: *base, path: /a}");
    assert!(translated(yaml, &Options::new()).to_string().contains(r#"[{"path":"/a","mode":384}]"#));
}

#[test]
fn no_document_is_dropped() {
    let (first, second) = (openshift(""), openshift("").replace("test", "other"));
    let both = translated(format!("---\n{first}---\n---\n{second}---\n"), &Options::new());
    let [first, second] = [first, second].map(|yaml| translated(yaml, &Options::new()));
    assert_eq!(both.to_string(), format!("{first}---\n{second}"));
    let two = format!("{0}---\n{0}", fcos(""));
    assert_eq!(summary(translate(two, &Options::new())), ["error several-documents 4:1 $"]);
}

#[test]
fn kernel_settings_that_openshift_takes() {
    let yaml = openshift("openshift: {kernel_arguments: [a=1, b, a=1], kernel_type: 64k-pages}");
    let spec = machine_configs(translated(&yaml, &Options::new())).remove(0).spec;
    assert_eq!(spec.kernel_arguments, ["a=1", "b", "a=1"]);
    assert_eq!(spec.kernel_type.as_deref(), Some("64k-pages"));
    let older = translate(yaml.replace("4.18", "4.14"), &Options::new());
    assert_eq!(summary(older), ["error invalid-value 6:59 $.openshift.kernel_type"]);
}

#[test]
fn machine_configs_stay_readable() {
    let yaml = openshift(
        r#"storage: {disks: [{device: /dev/a, partitions: [{number: 1, size_mib: 1000000}]}]}
systemd: {units: [{name: a.service, contents: "\t# a\n[Unit]\n"}]}"#,
    );
    let text = translated(yaml, &Options::new()).to_string();
    assert!(text.contains("sizeMiB: 1000000\n"), "{text}");
    let value: serde_yaml::Value = serde_yaml::from_str(&text).unwrap();
    assert_eq!(value["spec"]["config"]["systemd"]["units"][0]["contents"], "\t# a\n[Unit]\n");
}

#[test]
fn a_unicode_line_separator_passes_only_where_butane_reads_it_alike() {
    let key = |value: &str| {
        fcos(&format!("passwd:\n  users:\n    - name: a\n      gecos: {}", value.replace('@', "\u{2028}")))
    };
    for (value, json) in [("'a@b'", r"a\u2028b"), ("a # b@\n", "a"), ("|\n        a@\n        b\n", r"a\u2028\nb\n")] {
        assert!(
            translated(key(value), &Options::new()).to_string().contains(&format!(r#""gecos":"{json}""#)),
            "{value}"
        );
    }
    for value in ["a@\n", "'a@ b'", "a # b@      uid: 0\n", "|\n        a@\n", ">\n        a@\n        b\n"] {
        let found = summary(translate(key(value), &Options::new()));
        assert!(matches!(&found[..], [only] if only.starts_with("error encoding")), "{value}: {found:?}");
    }
}

#[test]
fn spellings_that_only_gos_parser_takes_are_no_difference() {
    let yaml = fcos(
        "passwd:\n  users:\n    - name: \"it\\'s \\\\'\\'\"#a\n      gecos: |#b\n        c\n      groups: [-,#d\n        _]#e",
    );
    let users = r#"[{"gecos":"c\n","groups":["-","_"],"name":"it's \\''"}]"#;
    assert!(translated(yaml, &Options::new()).to_string().contains(users));
}
