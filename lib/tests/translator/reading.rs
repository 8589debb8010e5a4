//! Reading what translation writes.

use butane_rs::ignition::{self, DecodeError};
use butane_rs::{MachineConfig, Options};

use crate::support::{fcos, ignition, machine_configs, openshift, summary, translated};

fn large_file() -> String {
    format!("storage: {{files: [{{path: /a, mode: 0600, contents: {{inline: {}}}}}]}}", "a".repeat(5000))
}

#[test]
fn output_reads_back_as_it_was() {
    let config = ignition(translated(fcos(&large_file()), &Options::new()));
    assert_eq!(ignition::Config::parse(format!("{config:#}")).unwrap().strict().unwrap(), config);

    let options = Options::new().annotation("a", "b").os_image_url("example.com/os:1");
    let mut wrapper = machine_configs(translated(openshift(&large_file()), &options)).remove(0);
    wrapper.spec.base_os_extensions_container_image = Some("example.com/extensions:1".to_owned());
    assert_eq!(MachineConfig::parse(wrapper.to_string()).unwrap().strict().unwrap(), wrapper);
    assert_eq!(MachineConfig::parse(serde_json::to_string(&wrapper).unwrap()).unwrap().strict().unwrap(), wrapper);
}

#[test]
fn faults_have_places() {
    let json = "{\"ignition\": {\"version\": \"3.4.0\"},\n\"storage\": {\"files\": [{\"path\": \"a\"}]}}";
    assert_eq!(summary(ignition::Config::parse(json)), ["error invalid-path 2:32 $.storage.files.0.path"]);
    assert!(MachineConfig::parse("apiVersion: v1\nkind: Pod").is_err());
}

#[test]
fn unzipping_stops_at_the_limit() {
    let contents = ignition(translated(fcos(&large_file()), &Options::new())).storage.files.remove(0).contents;
    assert_eq!(contents.compression.as_deref(), Some("gzip"));
    assert_eq!(contents.decode(5000).unwrap().len(), 5000);
    assert_eq!(contents.decode(4999), Err(DecodeError::TooLarge(4999)));

    let with_source = |source: &str| {
        let mut other = contents.clone();
        other.source = Some(source.to_owned());
        other.decode(5000)
    };
    assert_eq!(with_source("data:,plain"), Err(DecodeError::Gzip));
    assert_eq!(with_source("https://example.com/a"), Err(DecodeError::NotEmbedded));
    assert!(matches!(with_source("data:;base64,!"), Err(DecodeError::DataUrl(_))));
}
