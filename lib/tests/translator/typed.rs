//! Configs built from values.

use butane_rs::config::{Config, File, Owner, Resource, Unit, Verification};
use butane_rs::files::Memory;
use butane_rs::{Checked, Error, MachineConfig, Mode, Options, Output, Spec, SpecError, Variables};

use crate::support::{fcos, machine_configs, openshift, summary, translated};

const WRITTEN: &str = "variant: fcos
version: 1.6.0
ignition:
  security:
    tls:
      certificate_authorities:
        - local: ca.pem
kernel_arguments:
  should_exist:
    - quiet
passwd:
  users:
    - name: core
      ssh_authorized_keys:
        - key-1
        - key-2
storage:
  files:
    - path: /etc/a
      mode: 0640
      overwrite: true
      user:
        id: 0
      group:
        name: wheel
      contents:
        inline: |
          one
          two
    - path: /etc/b
      contents:
        source: https://example.com/b
        verification:
          hash: sha512-ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f
systemd:
  units:
    - name: a.service
      enabled: true
      dropins:
        - name: a.conf
          contents: |
            [Service]
";

#[test]
fn the_short_calls_write_readable_yaml() {
    let a = File::new("/etc/a", Resource::inline("one\ntwo\n")).with_mode(Mode::new(0o640)).with_overwrite(true);
    let config = Config::new(Spec::parse("fcos", "1.6.0").unwrap())
        .with_file(a.with_owner(Owner::id(0), Owner::named("wheel")))
        .with_file(File::new(
            "/etc/b",
            Resource::url("https://example.com/b").with_verification(Verification::sha512("abc")),
        ))
        .with_unit(Unit::new("a.service").with_enabled(true).with_dropin("a.conf", "[Service]\n"))
        .with_ssh_keys("core", ["key-1"])
        .with_ssh_keys("core", ["key-2"])
        .with_certificate_authority(Resource::local("ca.pem"))
        .with_kernel_arguments(["quiet"]);
    assert_eq!(config.to_yaml(), WRITTEN);
    let options = Options::new().files(Memory::new().file("ca.pem", "pem"));
    assert_eq!(config.translate(&options).unwrap().strict().unwrap(), translated(WRITTEN, &options));
}

#[test]
fn a_field_that_the_spec_lacks_is_an_error() {
    let config =
        Config::new(Spec::parse("fcos", "1.3.0").unwrap()).with_kernel_arguments(["quiet"]).with_role("worker");
    let expected = ["error key-not-in-spec $.metadata", "error key-not-in-spec $.kernel_arguments"];
    assert_eq!(summary(config.translate(&Options::new())), expected);
    assert_eq!(summary(Config::default().translate(&Options::new())), ["error unknown-spec $.variant"]);
}

#[test]
fn a_config_embeds_in_a_callers_own_file() {
    #[derive(Debug, serde::Deserialize)]
    struct Site {
        node: Config,
    }
    let yaml =
        "node: {variant: fcos, version: 1.6.0, storage: {files: [{path: /a, mode: 0644, contents: {inline: a}}]}}";
    let site: Site = serde_yaml::from_str(yaml).unwrap();
    assert_eq!(site.node.storage.files, [File::new("/a", Resource::inline("a")).with_mode(Mode::new(0o644))]);
    assert!(serde_yaml::from_str::<Site>("node: {storge: {}}").unwrap_err().to_string().contains("storge"));
}

#[test]
fn a_failed_merge_changes_nothing() {
    let parse = |yaml: String| Config::parse(yaml).unwrap().strict().unwrap();
    let mut config = parse(fcos("storage: {files: [{path: /a, mode: 0600}]}"));
    let before = config.clone();
    assert_eq!(config.merge(parse(openshift(""))).unwrap_err().diagnostics()[0].path(), "$.variant");
    assert_eq!(config, before);

    config.merge(Config::default().with_file(File::new("/a", Resource::inline("a")))).unwrap();
    assert_eq!(config, parse(fcos("storage: {files: [{path: /a, mode: 0600, contents: {inline: a}}]}")));
}

fn names(name: &str, options: &Options) -> Vec<String> {
    let configs = machine_configs(translated(openshift("").replace("99-worker-test", name), options));
    configs.iter().map(|config| format!("{} {}", config.role().unwrap(), config.metadata.name)).collect()
}

#[test]
fn each_role_gets_a_name_of_its_own() {
    let both = Options::new().role("worker").role("master").role("worker");
    assert_eq!(names("99-worker-worker-a", &both), ["worker 99-worker-worker-a", "master 99-master-worker-a"]);
    assert_eq!(names("99-a-worker", &both), ["worker 99-a-worker", "master 99-a-master"]);
    assert_eq!(names("99-workers", &both), ["worker 99-workers-worker", "master 99-workers-master"]);
    assert_eq!(names("99-a", &Options::new().role("master")), ["master 99-a-master"]);
    assert_eq!(names("99-a", &Options::new().role("master").name("b")), ["master b"]);
    assert_eq!(names("99-a", &both.name("b")), ["worker b-worker", "master b-master"]);
}

#[test]
fn options_stand_in_for_metadata_and_are_checked() {
    let bare = "variant: openshift\nversion: 4.18.0";
    let options =
        Options::new().name("99-a").role("infra").label("team", "a").annotation("example.com/Why", "any: text");
    let text = translated(bare, &options.clone().os_image_url("example.com:5000/os:1")).to_string();
    for line in ["    example.com/Why: 'any: text'\n", "    team: a\n", "  osImageURL: example.com:5000/os:1\n"] {
        assert!(text.contains(line), "{text}");
    }
    let bad =
        Options::new().name("99_a").role("Infra").label("a b", "c d").annotation("/", "").os_image_url("https://a");
    assert_eq!(summary(butane_rs::translate(bare, &bad)), ["error invalid-name $"; 6]);
    assert_eq!(summary(butane_rs::translate(fcos(""), &options)), ["error conflict $"]);
}

/// Does not compile unless the public types cross threads.
const _: fn() = || {
    fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Config, Options, Variables, Checked<Output>, MachineConfig, Error, SpecError)>();
};
