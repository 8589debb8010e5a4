//! Back to Butane, and forth again.

use butane_rs::files::Memory;
use butane_rs::rollout::{self, DecompileOptions, Decompiled, Previous};
use butane_rs::{Checked, Error, Input, Options, Spec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

fn attempt(input: &Input, choices: &DecompileOptions) -> Result<Checked<Decompiled>, Error> {
    rollout::decompile(std::slice::from_ref(input), &Options::new(), choices)
}

/// Decompiles, after checking through the text that nothing changes on the way back.
#[track_caller]
fn round_trip(input: Input, choices: &DecompileOptions) -> Decompiled {
    let source = attempt(&input, choices).unwrap().ignore_warnings();
    let files = source.files.iter().fold(Memory::new(), |all, file| all.file(&file.path, file.contents.clone()));
    let old = [input];
    let options = Options::new().files(files).previous(Previous::read(&old).unwrap().strict().unwrap());
    let new = butane_rs::translate(source.to_string(), &options).unwrap().ignore_warnings().to_string();
    assert_eq!(compare(&old, &[Input::new("new", new)], &on("4.16")).changes, [], "{source}");
    source
}

#[test]
fn the_source_is_for_people() {
    let spec = files(&zipped_entry("/etc/a", "one\ntwo\n").replace("path", "mode: 493, path"))
        + ", kernelArguments: [a], kernelType: ''";
    let expected = "variant: openshift
version: 4.13.0
metadata:
  name: 99-a
  labels:
    machineconfiguration.openshift.io/role: worker
openshift:
  kernel_arguments:
    - a
storage:
  files:
    - path: /etc/a
      mode: 0755
      contents:
        inline: |
          one
          two
";
    assert_eq!(round_trip(worker(&spec), &DecompileOptions::new()).to_string(), expected);
    let (_, notes) = attempt(&worker(&spec), &DecompileOptions::new()).unwrap().into_parts();
    assert_eq!(notes[0].code.name(), "reencoded");
}

#[test]
fn the_spec_gives_the_ignition_version_back_where_one_can() {
    let wrapped = |version: &str, rest: &str| worker(&format!("config: {{ignition: {{version: {version}}}}}, {rest}"));
    let bare = |version: &str| Input::new("a", format!(r#"{{"ignition": {{"version": "{version}"}}}}"#));
    for (input, spec) in [
        (wrapped("2.2.0", ""), "openshift 4.13.0"),
        (wrapped("3.3.0", ""), "openshift 4.18.0"),
        (wrapped("3.5.0", ""), "openshift 4.22.0"),
        (wrapped("3.2.0", "kernelType: 64k-pages"), "openshift 4.18.0"),
        (bare("3.0.0"), "fcos 1.0.0"),
        (bare("3.2.0"), "fcos 1.3.0"),
        (bare("3.7.0-experimental"), "fcos 1.8.0-experimental"),
    ] {
        assert_eq!(round_trip(input, &DecompileOptions::new()).configs[0].spec().unwrap().to_string(), spec);
    }
}

#[test]
fn binary_and_long_contents_become_local_files_if_allowed() {
    let long = "line\n".repeat(10_000);
    let input = worker(&files(&[entry("/bin", [0, 0xff]), entry("/etc/long", &long), entry("/short", "a")].join(", ")));
    let source = round_trip(input.clone(), &DecompileOptions::new().local_files(true));
    let files: Vec<_> = source.files.iter().map(|file| (&*file.path, file.contents.len())).collect();
    assert_eq!(files, [("99-a/bin", 2), ("99-a/etc/long", long.len())]);
    let source = round_trip(input, &DecompileOptions::new());
    assert!(source.files.is_empty() && source.to_string().contains(&url([0, 0xff])));
}

#[test]
fn every_resource_of_an_ignition_config_comes_back() {
    for version in ["3.0.0", "3.4.0"] {
        let [child, text, binary] = [&br#"{"ignition":{"version":"3.1.0"}}"#[..], b"text", b"\0"].map(url);
        let json = format!(
            r#"{{"ignition": {{"version": "{version}", "config": {{"merge": [{{"source": "{child}"}}]}},
                "security": {{"tls": {{"certificateAuthorities": [{{"source": "{text}"}}]}}}}}},
              "storage": {{"links": [{{"path": "/l", "target": "/a"}}], "files": [
                {{"path": "/a", "append": [{{"source": "{text}"}}, {{"source": "{binary}"}}]}},
                {{"path": "/fetched", "contents": {{"source": "https://example.com/a"}}}},
                {{"path": "/broken", "contents": {{"source": "{text}", "compression": "gzip"}}}}]}}}}"#
        );
        for local_files in [false, true] {
            round_trip(Input::new("a.ign", &*json), &DecompileOptions::new().local_files(local_files));
        }
    }
}

#[test]
fn what_butane_cannot_express_is_named() {
    let luks = config("storage: {luks: [{name: a, device: /dev/a}]}") + ", fips: true";
    let on_4_18 = DecompileOptions::new().spec(Spec::openshift(4, 18).unwrap());
    let annotated = |key: &str| {
        Input::new("a", yaml("a", "worker", "").replace("labels", &format!("annotations: {{{key}: x}}, labels")))
    };
    for (input, fault) in [
        (annotated("note"), "unsupported $.metadata.annotations"),
        (worker("osImageURL: a"), "unsupported $.spec.osImageURL"),
        (worker("baseOSExtensionsContainerImage: a"), "unsupported $.spec.baseOSExtensionsContainerImage"),
        (worker("extensions: [usbguard, usbguard]"), "duplicate $.spec.extensions.1"),
        (worker(&config("storage: {directories: [{path: /a}]}")), "unsupported $.spec.config.storage.directories"),
        (worker(&users("{name: core, homeDir: /a}")), "unsupported $.spec.config.passwd.users.0.homeDir"),
        (named("a", "''", ""), "missing $.metadata.labels"),
        // These specs would add a cipher.
        (worker(&luks), "unsupported $.spec.config.storage"),
    ] {
        assert_eq!(faults(&attempt(&input, &on_4_18).unwrap_err()), [fault]);
    }
    round_trip(annotated("kubectl.kubernetes.io/last-applied-configuration"), &on_4_18);
    let raised = attempt(&worker(&luks), &DecompileOptions::new()).unwrap().strict().unwrap_err();
    assert!(raised.to_string().contains("written as openshift 4.22.0"), "{raised}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(200) })]

    #[test]
    fn any_contents_come_back(
        text in "[\\n\\r\\t a#:'\"\\\\é\u{1b}\u{85}\u{2028}\u{feff}-]{0,12}",
        bytes in prop::collection::vec(any::<u8>(), 0..8),
        unit in "\\n{0,3}(#[ a\\t]{0,3}\\n{1,3}){0,3}",
    ) {
        let entries = [entry("/a", &text), zipped_entry("/b", &text), entry("/c", bytes)].join(", ");
        let unit = format!("{{name: a.service, contents: {unit:?}, dropins: [{{name: a.conf, contents: {unit:?}}}]}}");
        let spec = config(&format!("storage: {{files: [{entries}]}}, systemd: {{units: [{unit}]}}"));
        round_trip(worker(&spec), &DecompileOptions::new());
    }
}
