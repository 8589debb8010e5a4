//! What holds for every input, tried on seeded random ones.

use butane_rs::config::{Config, File, Resource, Unit};
use butane_rs::{Checked, MachineConfig, Mode, Options, Spec, Variables, Variant, translate};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::{ignition, machine_configs, openshift, translated};

/// Text made of what YAML treats specially.
fn awkward_text() -> impl Strategy<Value = String> + Clone {
    let pieces = [
        "a",
        "b c",
        " ",
        "\n",
        "\n\n",
        "\t",
        "\r",
        ": ",
        " #",
        "- ",
        "'",
        "\"",
        "\\",
        "|",
        ">",
        "{",
        "[",
        "&",
        "*",
        "!",
        "%",
        "?",
        "---",
        "...",
        "<<",
        "=",
        "~",
        "null",
        "yes",
        "0644",
        "1e3",
        "1_0",
        "12:30",
        "2001-01-01",
        "é",
        "🙂",
        "\u{85}",
        "\u{a0}",
        "\u{2028}",
        "\u{feff}",
        "\u{1b}",
        "\u{7f}",
        "\0",
    ];
    vec(select(pieces.to_vec()), 0..6).prop_map(|pieces| pieces.concat())
}

/// From nothing to several windows of text that repeats more or less.
fn contents() -> impl Strategy<Value = Vec<u8>> {
    let repeated = (vec(any::<u8>(), 1..300), 1..400_usize).prop_map(|(run, times)| run.repeat(times));
    let piece = prop_oneof![vec(any::<u8>(), 0..3000), repeated, awkward_text().prop_map(String::into_bytes)];
    vec(piece, 0..4).prop_map(|pieces| pieces.concat())
}

fn built_config() -> impl Strategy<Value = Config> {
    let bytes = prop_oneof![awkward_text().prop_map(String::into_bytes), vec(any::<u8>(), 0..200)];
    let files = btree_map("[a-z]{1,4}", (bytes, 0..0o1000_u32), 0..4);
    let texts = (awkward_text(), awkward_text(), awkward_text());
    (select(Spec::all().collect::<Vec<_>>()), files, texts).prop_map(|(spec, files, (key, unit, label))| {
        let unit = Unit::new("a.service").with_contents(unit.replace('[', "")).with_dropin("a.conf", "[Unit]\n");
        let mut config = Config::new(spec).with_ssh_keys("core", [&key]).with_unit(unit);
        for (name, (contents, mode)) in files {
            config =
                config.with_file(File::new(format!("/{name}"), Resource::inline(contents)).with_mode(Mode::new(mode)));
        }
        if spec.variant() == Variant::OpenShift {
            config.metadata.labels.insert(label, key.clone());
            config = config.with_name("99-a").with_role("worker").with_kernel_arguments([key]);
        }
        config
    })
}

const SAMPLE: &str = "storage:
  files:
    - &a {path: /a, mode: 0644, contents: {source: 'data:;base64,YQ==', verification: {hash: sha512-0}}}
    - <<: *a
      contents:
        inline: |
          ${{ A }}
  disks: [{device: /dev/a, partitions: [{number: 1, start_mib: 1, size_mib: 2}, {label: root}]}]
  filesystems: [{device: /dev/b, format: xfs, path: /var/a, with_mount_unit: true}]
boot_device: {layout: x86_64, mirror: {devices: [/dev/a, /dev/b]}, luks: {tang: [{url: 'http://[::1]:1', thumbprint: a}]}}
ignition: {config: {merge: [{inline: '{\"ignition\": {\"version\": \"3.4.0\"}}'}]}}
systemd: {units: [{name: a@b.service, enabled: true, contents: \"[Unit]\\nA=b\\\\\\n\"}]}
";

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn embedded_contents_decode_to_their_input(contents in contents(), compress: bool) {
        let config = Config::new(Spec::parse("fcos", "1.6.0")?).with_file(File::new("/a", Resource::inline(contents.clone())));
        let output = ignition(config.translate(&Options::new().compress(compress))?.strict()?);
        prop_assert_eq!(output.storage.files[0].contents.decode(usize::MAX)?, contents);
    }

    #[test]
    fn serde_yaml_reads_a_machine_config_back(arguments in vec(awkward_text(), 1..8)) {
        let config = Config::parse(openshift("openshift: {kernel_type: default}"))?.strict()?.with_kernel_arguments(&arguments);
        let read: MachineConfig = serde_yaml::from_str(&config.translate(&Options::new())?.strict()?.to_string())?;
        for (read, written) in read.spec.kernel_arguments.iter().zip(&arguments) {
            let lost_its_first_break = written.contains('\n') && written.strip_prefix(['\n', '\u{2028}']) == Some(read);
            prop_assert!(read == written || lost_its_first_break, "{read:?} for {written:?}");
        }
        prop_assert_eq!(read.spec.kernel_arguments.len(), arguments.len());
    }

    #[test]
    fn a_built_config_and_its_yaml_give_the_same_bytes(config in built_config()) {
        let yaml = config.to_yaml();
        prop_assert_eq!(&Config::parse(&yaml)?.strict()?, &config, "{}", yaml);
        let from_values = config.translate(&Options::new())?.ignore_warnings();
        prop_assert_eq!(translate(&yaml, &Options::new())?.ignore_warnings().to_string(), from_values.to_string());
    }

    #[test]
    fn a_config_survives_serde_json_and_serde_yaml(config in built_config()) {
        prop_assert_eq!(&serde_json::from_str::<Config>(&serde_json::to_string(&config)?)?, &config);
        prop_assert_eq!(&serde_yaml::from_str::<Config>(&serde_yaml::to_string(&config)?)?, &config);
    }

    #[test]
    fn a_variable_stays_text(value in awkward_text()) {
        let yaml = openshift("openshift:\n  kernel_arguments:\n    - ${{ A }}\n    - 'REPLACE_WITH_A'");
        let output = translated(yaml, &Options::new().variables(Variables::new().with("A", &value)));
        prop_assert_eq!(&machine_configs(output)[0].spec.kernel_arguments, &[value.clone(), value]);
    }

    #[test]
    fn damaged_input_gets_a_placed_answer(edits in vec((any::<prop::sample::Index>(), 0..4_usize, awkward_text()), 1..4), fill: bool) {
        let mut yaml = openshift(SAMPLE).into_bytes();
        for (at, removed, text) in edits {
            let at = at.index(yaml.len());
            yaml.splice(at..yaml.len().min(at + removed), text.into_bytes());
        }
        let options = if fill { Options::new().variables(Variables::new()) } else { Options::new() };
        if let Err(error) = translate(yaml, &options).and_then(Checked::strict) {
            prop_assert!(!error.diagnostics().is_empty());
            for position in error.diagnostics().iter().map(|found| found.position.as_ref()) {
                prop_assert!(position.is_some_and(|at| at.excerpt.get(at.highlight.clone()).is_some()), "{error}");
            }
        }
    }
}
