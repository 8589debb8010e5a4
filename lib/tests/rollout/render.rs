//! Merging a pool, and extracting the result.

use butane_rs::rollout::{self, Rendered};
use butane_rs::{Checked, Error, Input, MachineConfig, Options};

use crate::support::*;

fn attempt(inputs: &[Input], pool: &str, release: &str) -> Result<Checked<Rendered>, Error> {
    rollout::render(inputs, Some(pool).filter(|pool| !pool.is_empty()), release.parse().ok(), &Options::new())
}

fn render(inputs: &[Input], pool: &str, release: &str) -> Rendered {
    attempt(inputs, pool, release).unwrap().ignore_warnings()
}

#[test]
fn selection_and_order() {
    let inputs = [("99-w", "worker"), ("100-w", "worker"), ("50-i", "infra"), ("00-m", "master")]
        .map(|(name, role)| named(name, role, &format!("kernelArguments: [{name}], {}", file("/a", name))));
    for (pool, release, order) in [
        ("worker", "4.18", "100-w 99-w"),
        ("master", "4.18", "00-m"),
        ("infra", "4.14", "100-w 50-i 99-w"),
        ("infra", "4.15", "100-w 99-w 50-i"),
    ] {
        let Rendered { machine_config, origins, .. } = render(&inputs, pool, release);
        assert_eq!(machine_config.spec.kernel_arguments.join(" "), order);
        assert_eq!([&origins[0].overridden[..], std::slice::from_ref(&origins[0].winner)].concat().join(" "), order);
    }
    assert_eq!(faults(&attempt(&inputs, "", "").unwrap_err()), ["missing $"]);
    assert_eq!(faults(&attempt(&inputs, "wroker", "").unwrap().strict().unwrap_err()), ["missing $"]);
    assert_eq!(faults(&attempt(&inputs[..2], "master", "").unwrap_err()), ["missing $"]);
}

#[test]
fn fields_merge_one_by_one() {
    let first = files(&zipped_entry("/a", "old").replace("path", "mode: 384, path"));
    let inputs = [
        named("a", "worker", &format!("fips: true, kernelType: realtime, osImageURL: one, {first}")),
        named("b", "worker", &format!("fips: false, kernelType: default, osImageURL: '', {}", file("/a", "new"))),
    ];
    let rendered = render(&inputs, "", "4.20");
    let spec = &rendered.machine_config.spec;
    assert_eq!(
        (spec.fips, spec.kernel_type.as_deref(), spec.os_image_url.as_deref()),
        (Some(true), Some("realtime"), Some("one"))
    );
    assert_eq!(MachineConfig::parse(rendered.to_string()).unwrap().strict().unwrap(), rendered.machine_config);
    let extracted = rendered.extract().unwrap().strict().unwrap().remove(0);
    assert_eq!((&*extracted.path, extracted.mode.bits(), &*extracted.contents), ("a", 0o600, &b"new"[..]));
    // Through 4.19 the new contents inherit the compression of the old.
    assert!(render(&inputs, "", "4.19").extract().unwrap_err().to_string().contains("do not unzip"));
}

#[test]
fn a_link_between_two_files_makes_the_second_start_afresh() {
    let specs = [
        files("{path: /a, mode: 384, contents: {source: 'data:,1'}}"),
        config("storage: {links: [{path: /a, target: /b}]}"),
        file("/a", "3"),
    ];
    let inputs: Vec<Input> =
        specs.iter().enumerate().map(|(index, spec)| named(&format!("c{index}"), "worker", spec)).collect();
    let Rendered { machine_config, origins, .. } = render(&inputs, "", "");
    let storage = machine_config.spec.config.unwrap().storage;
    assert_eq!((storage.files.len(), storage.files[0].mode, storage.links.len()), (1, None, 0));
    assert_eq!((&*origins[0].winner, origins[0].overridden.len()), ("c2", 0));
}

#[test]
fn one_name_is_one_config() {
    let twice = [worker("kernelArguments: [a]"), worker("kernelArguments: [a]")];
    assert_eq!(render(&twice, "", "").machine_config.spec.kernel_arguments, ["a"]);
    let rivals = [worker("kernelArguments: [a]"), worker("")];
    assert_eq!(faults(&attempt(&rivals, "", "").unwrap_err()), ["duplicate $.metadata.name"]);
}

#[test]
fn what_the_release_refuses_is_an_error_at_its_place() {
    let inputs = [worker("extensions: [usbguard, sysstat], config: {ignition: {version: 3.5.0}}")];
    let expected = ["not-in-release $.spec.extensions.1", "not-in-release $.spec.config.ignition.version"];
    assert_eq!(faults(&attempt(&inputs, "", "4.17").unwrap_err()), expected);
    assert!(attempt(&inputs, "", "").is_ok());
}

#[test]
fn an_ignition_config_is_extracted_without_the_operators_rules() {
    let json = r##"{"ignition": {"version": "3.6.0"},
        "storage": {"files": [
            {"path": "/a", "contents": {"source": "data:,a"}, "append": [{"source": "data:,b"}]},
            {"path": "/fetched", "contents": {"source": "https://example.com/a"}}]},
        "systemd": {"units": [
            {"name": "a.service", "contents": "#a", "dropins": [{"name": "b.conf", "contents": "#b"}]},
            {"name": "masked.service", "contents": "#", "mask": true}]}}"##;
    let rendered = render(&[Input::new("a.ign", json)], "worker", "");
    assert!(rendered.to_string().starts_with('{') && !rendered.to_string().contains("overwrite"));
    let (files, left_out) = rendered.extract().unwrap().into_parts();
    let files: Vec<_> = files.iter().map(|file| format!("{} {}", file.path, file.contents.escape_ascii())).collect();
    assert_eq!(files, ["a ab", "etc/systemd/system/a.service #a", "etc/systemd/system/a.service.d/b.conf #b"]);
    assert_eq!(left_out.len(), 2);
}

#[test]
fn no_name_leads_out_of_the_tree() {
    for spec in [
        units("{name: ../../../../a.service, contents: '#'}"),
        units("{name: a.service, dropins: [{name: ../../a.conf, contents: '#'}]}"),
        file("/", "a"),
        file("/../a", "a"),
    ] {
        let extracted = attempt(&[worker(&spec)], "", "").and_then(|rendered| rendered.ignore_warnings().extract());
        assert!(faults(&extracted.unwrap_err())[0].starts_with("invalid-path"), "{spec}");
    }
}
