//! Merging files at build time.

use butane_rs::files::Memory;
use butane_rs::{Checked, Error, Input, Options, Output};

use crate::support::{fcos, openshift, summary, translated};

fn merged(files: &[&str], options: &Options) -> Result<Checked<Output>, Error> {
    let inputs = files.iter().zip(["a", "b", "c"]).map(|(text, name)| Input::new(name, *text));
    inputs.reduce(Input::with_fragment).unwrap().translate(options)
}

#[track_caller]
fn merges_to(base: &str, later: &str, flat: &str) {
    let options = Options::new().files(Memory::new().file("unit", "[Unit]\n"));
    assert_eq!(merged(&[&fcos(base), later], &options).unwrap().strict().unwrap(), translated(fcos(flat), &options));
}

#[test]
fn later_fields_win_and_lists_merge_by_key() {
    merges_to(
        "storage: {files: [{path: /a, mode: 0600, user: {id: 1}, contents: {inline: a}}, {path: /b}, {path: /c}]}",
        "storage: {files: [{path: /d}, {path: /a, user: {name: core}}], links: [{path: /b, target: /a}]}",
        "storage: {files: [{path: /a, mode: 0600, user: {name: core}, contents: {inline: a}}, {path: /c}, {path: /d}],
          links: [{path: /b, target: /a}]}",
    );
    merges_to(
        "systemd: {units: [{name: a.service, contents_local: unit, dropins: [{name: a.conf}]}]}",
        &fcos("systemd: {units: [{name: a.service, contents: '[Service]', dropins: [{name: b.conf}]}]}"),
        "systemd: {units: [{name: a.service, contents: '[Service]', dropins: [{name: a.conf}, {name: b.conf}]}]}",
    );
    merges_to(
        "kernel_arguments: {should_exist: [a, b]}",
        "kernel_arguments: {should_not_exist: [a]}",
        "kernel_arguments: {should_exist: [b], should_not_exist: [a]}",
    );
    merges_to("storage: {files: [{path: /a}]}", "# nothing for this site\n", "storage: {files: [{path: /a}]}");
}

#[test]
fn new_contents_inherit_no_compression_or_hash() {
    let hash = format!("verification: {{hash: sha256-{}}}", "0".repeat(64));
    let base =
        format!("storage: {{files: [{{path: /a, contents: {{source: 'https://a', compression: gzip, {hash}}}}}]}}");
    for contents in ["inline: b", "local: unit", "source: 'https://b'"] {
        let later = format!("storage: {{files: [{{path: /a, contents: {{{contents}}}}}]}}");
        merges_to(&base, &later, &later);
    }
}

#[test]
fn diagnostics_name_the_file_that_set_the_value() {
    let base = fcos("storage:\n  files:\n    - {path: /a, mode: 0644}\n    - {path: /b, mode: 010000}");
    let site =
        "storage:\n  files:\n    - {path: c}\n    - {path: /b, overwrite: false}\n    - {path: /a, mode: 020000}";
    let expected = [
        "error invalid-value a:6:24 $.storage.files.1.mode",
        "error invalid-path b:3:14 $.storage.files.0.path",
        "error invalid-value b:5:24 $.storage.files.2.mode",
        "warning unknown-key c:1:1 $.storge",
    ];
    let mut found = summary(merged(&[&base, site, "storge: {}"], &Options::new()));
    found.sort_by_key(|line| line.split(' ').nth(2).map(str::to_owned));
    assert_eq!(found, expected);
}

#[test]
fn nothing_is_lost_in_silence() {
    let base = fcos("storage: {files: [{path: /a}]}");
    let refused = |later: &str| summary(merged(&[&base, later], &Options::new()));
    assert_eq!(refused("version: 1.5.0"), ["error conflict b:1:10 $.version"]);
    assert_eq!(refused(&openshift("")), ["error conflict b:1:10 $.variant"]);
    assert_eq!(refused("storage: {files: [{path: /a}, {path: /a}]}"), ["error duplicate b:1:19 $.storage.files.0"]);
    assert_eq!(refused("storage: {}\n---\nsystemd: {}"), ["error several-documents b:3:1 $"]);
    assert_eq!(refused("apiVersion: v1\nkind: Pod"), ["error wrong-document b:1:1 $"]);
    assert_eq!(refused("storage: ["), ["error syntax b:1:10 $"]);
}
