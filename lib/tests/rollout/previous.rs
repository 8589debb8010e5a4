//! Keeping deployed encodings.

use butane_rs::rollout::Previous;
use butane_rs::{Input, Options, Output};

use crate::support::*;

/// The compression and source of `/a`, whose contents are `same`, for each role.
fn translate(deployed: &[String], roles: &[&str]) -> Vec<(Option<String>, String)> {
    let previous = Previous::read(&[Input::new("deployed.yaml", deployed.join("---\n"))]).unwrap().strict().unwrap();
    let source = "{variant: openshift, version: 4.18.0, metadata: {name: '99'}, storage: {files: [{path: /a, contents: {inline: same}}]}}";
    let options = roles.iter().fold(Options::new().previous(previous), |options, role| options.role(*role));
    let Output::MachineConfigs(all) = butane_rs::translate(source, &options).unwrap().strict().unwrap() else {
        panic!()
    };
    let contents = all.into_iter().map(|it| it.spec.config.unwrap().storage.files.remove(0).contents);
    contents.map(|it| (it.compression, it.source.unwrap())).collect()
}

fn spelt(name: &str, role: &str, media_type: &str) -> String {
    yaml(name, role, &files(&format!("{{path: /a, contents: {{source: 'data:text/{media_type},same'}}}}")))
}

#[test]
fn unchanged_contents_keep_their_entry() {
    let of = |spec: &str| translate(&[yaml("99-worker", "worker", spec)], &["worker"]).remove(0);
    let fresh = (Some(String::new()), "data:,same".to_owned());
    assert_eq!(of(&file("/a", "same")), (None, url("same")));
    assert_eq!(
        of(&file("/a", "same").replace("source", "compression: '', source")),
        (Some(String::new()), url("same"))
    );
    let (compression, source) = of(&files(&zipped_entry("/a", "same")));
    assert!(compression.as_deref() == Some("gzip") && zipped_entry("/a", "same").contains(&source));
    for other in [file("/a", "other"), file("/b", "same"), files(&zipped_entry("/a", "same and more")), file("bad", "")]
    {
        assert_eq!(of(&other), fresh);
    }
}

#[test]
fn each_config_follows_its_namesake_and_then_its_pool() {
    let deployed = [
        spelt("99-worker", "worker", "own"),
        spelt("99-zz", "worker", "other"),
        spelt("10-old", "master", "overridden"),
        spelt("20-old", "master", "renamed"),
    ];
    let sources: Vec<String> =
        translate(&deployed, &["worker", "master", "infra"]).into_iter().map(|it| it.1).collect();
    assert_eq!(sources, ["data:text/own,same", "data:text/renamed,same", "data:,same"]);
}

#[test]
fn a_file_without_configs_is_refused() {
    assert!(Previous::read(&[Input::new("a", "kind: Pod")]).is_err());
}
