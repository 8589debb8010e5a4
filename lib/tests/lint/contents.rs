use butane_rs::files::Memory;
use butane_rs::lint::Linter;
use butane_rs::{Limits, Options, Variables};

use crate::support::*;

/// `hello`, gzipped.
const ZIPPED: &str = "'data:;base64,H4sIAAAAAAACA8tIzcnJBwCGphA2BQAAAA=='";
pub(crate) const HELLO_SHA256: &str = "sha256-2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";

fn resource(path: &str, fields: &str) -> String {
    fcos(&format!("storage: {{files: [{{path: {path}, contents: {{{fields}}}}}]}}"))
}

fn unit(name: &str, contents: &str) -> String {
    fcos(&format!(
        "systemd:\n  units:\n    - name: {name}\n      enabled: true\n      contents: |\n{}",
        indented(contents)
    ))
}

#[test]
fn compression_matches_the_contents() {
    assert_eq!(found(&resource("/etc/a", "inline: hello, compression: gzip")), ["error compression gzip"]);
    assert_eq!(found(&resource("/etc/a", &format!("source: {ZIPPED}"))), ["warning compression contents"]);
    assert_eq!(found(&resource("/etc/a.gz", &format!("source: {ZIPPED}"))), CLEAN);
    assert_eq!(found(&resource("/etc/a", &format!("source: {ZIPPED}, compression: gzip"))), CLEAN);
    assert_eq!(found(&resource("/etc/a", "source: 'data:;base64,!'")), ["error invalid-url 'data:;base64"]);
}

#[test]
fn a_hash_is_of_the_unzipped_contents() {
    let hashed =
        |contents: &str, hash: &str| found(&resource("/etc/a", &format!("{contents}, verification: {{hash: {hash}}}")));
    assert_eq!(hashed(&format!("source: {ZIPPED}, compression: gzip"), HELLO_SHA256), CLEAN);
    assert_eq!(hashed("inline: hello", &HELLO_SHA256.replace("cf", "CF")), CLEAN);
    assert_eq!(hashed("inline: other", HELLO_SHA256), [format!("error hash-mismatch {HELLO_SHA256}")]);
    assert_eq!(hashed("source: 'https://example.com/a'", HELLO_SHA256), CLEAN);
    let not_hex = HELLO_SHA256.replace("cf", "xx");
    assert_eq!(hashed("source: 'https://example.com/a'", &not_hex), [format!("error invalid-hash {not_hex}")]);
}

#[test]
fn unzipping_stops_at_the_limit() {
    let mut limits = Limits::default();
    limits.embedded_bytes = 4;
    let text = resource("/etc/a", &format!("source: {ZIPPED}, compression: gzip"));
    assert_eq!(found_with(&Linter::new(), &Options::new().limits(limits), &[&text]), ["warning limit contents"]);
}

#[test]
fn a_syntax_error_points_at_its_own_line_and_column() {
    for (path, contents, expected) in [
        ("/etc/a.json", "{\n  \"é\": 1,\n  \"é\": 1 oops\n}", "error file-syntax oops"),
        ("/etc/a.json", "{\n  \"a\": 1,\n}", "error file-syntax }"),
        ("/etc/docker/daemon.json", "{\n  //why\n}", "error file-syntax //why"),
        ("/etc/a.toml", "[a]\nb = 1\n[c]\nb = 1\nb = 2", "error file-syntax b"),
        ("/etc/containers/registries.conf.d/a.conf", "[[registry]]\nlocation = quay", "error file-syntax quay"),
        ("/etc/a.yaml", "a: 1\n---\nb: @x", "error file-syntax @x"),
        ("/etc/crio/crio.conf.d/10-a", "a = {{.b}}", "warning template {.b"),
    ] {
        assert_eq!(found(&fcos(&file(path, contents))), [expected], "{contents}");
    }
}

#[test]
fn what_a_reader_may_take_is_no_fault() {
    for (path, contents) in [
        ("/etc/a.json", "{\n  // why\n  \"url\": \"http://a/*\", /* and */ \"b\": [1,],\n}"),
        ("/etc/a.json", "{\"a\": 1}\n{\"a\": 2}"),
        ("/etc/a.json", "{\"port\": ${PORT}}"),
        ("/etc/a.yaml", "a: 1\n---\nb: !Ref c\n"),
        ("/etc/a.yaml", "a:\n{{- range .Items }}\n  - {{ . }}\n{{- end }}"),
        ("/etc/a.yaml.tmpl", "a: @"),
        ("/etc/a.conf", "not = toml"),
        ("/etc/docker/daemon.json", " "),
        ("/etc/kubernetes/manifests/.hidden", "@"),
    ] {
        assert_eq!(found(&fcos(&file(path, contents))), CLEAN, "{contents}");
    }
    let parts = "storage: {files: [{path: /etc/a.json, contents: {inline: '['}, append: [{inline: ']'}]}]}";
    assert_eq!(found(&fcos(parts)), CLEAN);
}

#[test]
fn encoded_and_local_contents_name_the_line_within() {
    let text = resource("/etc/a.json", "source: 'data:,%7B%0A%0Aoops'");
    assert_eq!(said(&[&text]), "in line 3 of `/etc/a.json`: this is not JSON: key must be a string; ");
    let local = resource("/etc/a.json", "local: a.json");
    let options = Options::new().files(Memory::new().file("a.json", "{\noops"));
    assert_eq!(found_with(&Linter::new(), &options, &[&local]), ["error file-syntax a.json"]);
    assert_eq!(found(&local), ["error local-file a.json"]);
}

#[test]
fn a_static_pod_is_checked_at_its_fields() {
    let pod = |container: &str| {
        let text = format!(
            "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n    - name: a\n      {container}"
        );
        openshift("4.18", "a", "worker", &file("/etc/kubernetes/manifests/a.yaml", &text))
    };
    assert_eq!(found(&pod("image: example.com/a:1")), CLEAN);
    assert_eq!(found(&pod("image: example.com/a:1\n      comand: [a]")), ["warning unknown-key comand"]);
    assert_eq!(found(&pod("image: REPLACE_WITH_IMAGE")), ["error placeholder REPLACE_WITH_IMAGE"]);
    assert_eq!(found(&pod("image: ${image}")), ["warning template ${image"]);
    let reference = pod("image: example.com/a:1\n      envFrom: [{secretRef: {name: a}}]");
    assert!(found_in("4.20", &[&reference])[0].starts_with("warning api-reference"));
    assert!(found_in("4.21", &[&reference])[0].starts_with("error api-reference"));
}

#[test]
fn a_child_config_is_ignition_and_an_authority_is_pem() {
    let merging = |child: &str| fcos(&format!("ignition: {{config: {{merge: [{{local: {child}}}]}}}}"));
    let files = Memory::new()
        .file("good", r#"{"ignition":{"version":"3.0.0"}}"#)
        .file("relative", r#"{"ignition":{"version":"3.0.0"},"storage":{"files":[{"path":"a"}]}}"#)
        .file("yaml", "ignition: {version: 3.0.0}");
    let found_in = |child| found_with(&Linter::new(), &Options::new().files(files.clone()), &[&merging(child)]);
    assert_eq!(found_in("good"), CLEAN);
    assert_eq!(found_in("relative"), ["error invalid-path relative"]);
    assert_eq!(found_in("yaml"), ["error syntax yaml"]);
    assert_eq!(found(&fcos("ignition: {config: {merge: [{inline: oops}]}}")), ["error syntax oops"]);
    assert_eq!(
        found(&fcos("ignition: {security: {tls: {certificate_authorities: [{inline: oops}]}}}")),
        ["error syntax oops"]
    );
}

#[test]
fn unit_sections_are_spelt_right() {
    const GOOD: &str =
        "[Unit]\n[X-Mine]\n[Service]\nExecStart=/bin/sh -c 'a && \\\n[ -e b ]'\n[Install]\nWantedBy=a.target";
    assert_eq!(found(&unit("a.service", GOOD)), CLEAN);
    assert_eq!(found(&unit("a.service", &GOOD.replace("Service", "Servce"))), ["error unit-section Servce"]);
    assert_eq!(found(&unit("a.service", &GOOD.replace("Install", "install"))), ["warning unit-section install"]);
    assert_eq!(found(&unit("a.timer", GOOD)), ["warning unit-section Service"]);
    assert_eq!(found(&unit("a.service", &format!("{GOOD}\noops"))), ["error unit-syntax oops"]);
    assert_eq!(
        found(&fcos(&file("/etc/systemd/system/a.service.d/b.conf", "#c\nUser=a"))),
        ["warning unit-section User=a"]
    );
    assert_eq!(
        found(&fcos(&file("/etc/containers/systemd/a.container", "[Containr]\n[Service]"))),
        ["error unit-section Containr"]
    );
    assert_eq!(found(&fcos(&file("/etc/systemd/network/a.network", "[Match]"))), CLEAN);
}

#[test]
fn each_placeholder_is_named_and_hides_what_follows_from_it() {
    let text = fcos(&file("/etc/a.json", "# REPLACE_WITH_NOTE\n[REPLACE_WITH_A, REPLACE_WITH_B,\nREPLACE_WITH_A]"));
    assert_eq!(found(&text), ["error placeholder REPLACE_WITH_A", "error placeholder REPLACE_WITH_B"]);
    for text in [
        fcos("passwd: {users: [{name: core, ssh_authorized_keys: [REPLACE_WITH_A]}]}"),
        fcos("storage: {files: [{path: REPLACE_WITH_A}]}"),
        openshift("4.18", "REPLACE_WITH_A", "worker", ""),
        machine_config("a", "worker", "kernelArguments: [REPLACE_WITH_A]"),
    ] {
        assert_eq!(found(&text), ["error placeholder REPLACE_WITH_A"], "{text}");
        let filling = Options::new().variables(Variables::new());
        assert_eq!(found_with(&Linter::new(), &filling, &[&text]), ["error placeholder REPLACE_WITH_A"], "{text}");
    }
    let encoded = machine_config(
        "a",
        "worker",
        &config("storage: {files: [{path: /etc/a, contents: {source: 'data:;base64,UkVQTEFDRV9XSVRIX0E='}}]}"),
    );
    assert_eq!(said(&[&encoded]), "in line 1 of `/etc/a`: the placeholder `REPLACE_WITH_A` was never filled; ");
}

#[test]
fn a_placeholder_that_is_filled_escaped_or_replaced_on_the_node_is_no_fault() {
    let text = fcos(&file("/etc/a", "${{ A }} $${{ B }}"));
    assert_eq!(found_with(&Linter::new(), &Options::new().variables(Variables::new().with("A", "a")), &[&text]), CLEAN);
    assert_eq!(found(&fcos(&file("/etc/a", "${{ github.sha }}"))), CLEAN);
    assert_eq!(found(&fcos(&file("/etc/a", "$${{ B }}"))), CLEAN);
    let unit =
        "systemd: {units: [{name: a.service, contents: \"[Service]\\nExecStart=sed -i s/REPLACE_WITH_A/b/ /etc/a\"}]}";
    assert_eq!(found(&fcos(&format!("{}{unit}", file("/etc/a", "REPLACE_WITH_A")))), CLEAN);
}
