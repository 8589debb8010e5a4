use crate::contents::HELLO_SHA256;
use crate::operator::of_size;
use crate::support::*;

fn writes(name: &str, role: &str, contents: &str) -> String {
    machine_config(name, role, &config(&format!("storage: {{files: [{{path: /etc/a, contents: {{{contents}}}}}]}}")))
}

const A: &str = "source: 'data:,a'";
const B: &str = "source: 'data:,b'";

#[test]
fn a_name_is_used_once() {
    let (first, second) = (writes("a", "worker", A), writes("a", "master", A));
    assert_eq!(found(&format!("{first}---\n{second}")), ["error repeated-name a"]);
    assert_eq!(found_among(&[&first, &second]), ["warning repeated-name a"]);
    let source = openshift("4.18", "a", "worker", &file("/etc/a", "a"));
    let translated = butane_rs::translate(&source, &Default::default()).unwrap().strict().unwrap();
    assert_eq!(found_among(&[&source, &translated.to_string()]), CLEAN);
}

#[test]
fn an_override_within_a_pool_is_reported_once() {
    let (early, late) = (writes("10-a", "worker", A), writes("20-b", "worker", B));
    assert_eq!(found_among(&[&late, &early, &machine_config("c", "infra", "")]), ["warning overridden /etc/a"]);
    assert!(said(&[&late, &early]).starts_with("`20-b` overrides the contents of `/etc/a` that `10-a` sets"));
    assert_eq!(found_among(&[&early, &writes("20-b", "master", B)]), CLEAN);
    assert_eq!(found_among(&[&early, &writes("20-b", "worker", "source: 'data:;base64,YQ=='")]), CLEAN);

    let unit = |name, fields: &str| {
        machine_config(name, "worker", &config(&format!("systemd: {{units: [{{name: a.service, {fields}}}]}}")))
    };
    let dropin = |name, contents| format!("dropins: [{{name: {name}.conf, contents: '#{contents}'}}]");
    assert_eq!(found_among(&[&unit("a", "enabled: true"), &unit("b", "enabled: false")]), ["warning overridden false"]);
    assert_eq!(found_among(&[&unit("a", &dropin("x", 1)), &unit("b", &dropin("x", 2))]), ["warning overridden x.conf"]);
    assert_eq!(found_among(&[&unit("a", &dropin("x", 1)), &unit("b", &dropin("y", 2))]), CLEAN);
    let kernel = |name, kind| machine_config(name, "worker", &format!("kernelType: {kind}"));
    assert_eq!(found_among(&[&kernel("a", "realtime"), &kernel("b", "64k-pages")]), ["warning overridden 64k-pages"]);
}

#[test]
fn a_surprising_order_is_named() {
    let numbered = [writes("100-a", "worker", A), writes("99-b", "worker", B)];
    assert!(said(&[&numbered[0], &numbered[1]]).contains("names sort as text"));
    let (custom, worker) = (writes("10-a", "infra", A), writes("20-b", "worker", B));
    assert_eq!(found_in("4.14", &[&custom, &worker]), ["warning merge-order /etc/a"]);
    assert_eq!(found_in("4.15", &[&custom, &worker]), CLEAN);
}

#[test]
fn compression_and_hashes_are_inherited() {
    let zipped =
        writes("a", "worker", "source: 'data:;base64,H4sIAAAAAAACA8tIzcnJBwCGphA2BQAAAA==', compression: gzip");
    assert_eq!(found_in("4.19", &[&zipped, &writes("b", "worker", B)]), ["error inherited-field contents"]);
    assert_eq!(found_in("4.19", &[&zipped, &writes("b", "infra", &format!("{B}, compression: ''"))]), CLEAN);
    assert_eq!(found_in("4.20", &[&zipped, &writes("b", "infra", B)]), CLEAN);
    assert_eq!(found_in("4.19", &[&zipped, &writes("b", "worker", "")]), CLEAN);
    assert_eq!(found_in("4.20", &[&zipped, &writes("b", "worker", "")]), ["error inherited-field contents"]);
    let hashed = writes("a", "worker", &format!("source: 'data:,hello', verification: {{hash: {HELLO_SHA256}}}"));
    assert_eq!(found_among(&[&hashed, &writes("b", "infra", B)]), ["error inherited-field contents"]);
}

#[test]
fn configs_that_are_right_alone_can_fail_together() {
    let under = writes("b", "worker", B).replace("/etc/a", "/etc/a/b");
    assert_eq!(found_among(&[&writes("a", "worker", A), &under]), ["error path-conflict /etc/a/b"]);
    let (devel, realtime) = (
        machine_config("a", "worker", "extensions: [kernel-devel]"),
        machine_config("b", "worker", "kernelType: realtime"),
    );
    assert_eq!(
        found_among(&[&devel, &realtime, &machine_config("c", "infra", "")]),
        ["error unsupported kernel-devel"]
    );
    let unit = machine_config("c", "worker", &config("systemd: {units: [{name: a.service, contents: '[Unit]'}]}"));
    let as_file = writes("b", "worker", B).replace("/etc/a", "/etc/systemd/system/a.service");
    assert_eq!(found_among(&[&unit, &as_file]), ["error path-conflict {path"]);
    assert_eq!(found(&writes("a", "worker", "")), ["warning missing {path"]);
    let large: Vec<String> = (0..7).map(|index| of_size(&format!("a{index}"), 250_000 + index)).collect();
    assert_eq!(found_among(&large.iter().map(String::as_str).collect::<Vec<_>>()), ["error too-large a6"]);
}
