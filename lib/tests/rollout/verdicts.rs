//! The verdict for each kind of change, on each release where it differs.

use butane_rs::rollout::{self, Action, DiffOptions, Kind, Release, Status};
use butane_rs::{Code, Input, Options, Severity, files::Memory};

use crate::support::*;

/// `expected` is a list such as `reboot 4.10 reload`: each verdict holds from the release before it.
#[track_caller]
fn check(old: &str, new: &str, expected: &str) {
    let words: Vec<&str> = expected.split(' ').collect();
    for release in Release::all() {
        let later = words[1..].chunks(2).rfind(|pair| pair[0].parse::<Release>().unwrap() <= release);
        let found = verdict(old, new, &DiffOptions::new().release(release));
        assert_eq!(found, later.map_or(words[0], |pair| pair[1]), "on {release}\n{old}\n{new}");
    }
}

#[test]
fn paths_have_the_default_actions_of_their_release() {
    for (path, expected) in [
        ("/etc/chrony.conf", "reboot"),
        ("/etc/kubernetes/manifests/a.yaml", "reboot"),
        ("/etc/containers/registries.conf.d/a.conf", "reboot"),
        ("/var/lib/kubelet/config.json", "none"),
        ("/var/lib/kubelet/config.json.bak", "reboot"),
        ("/etc/kubernetes/kubelet-ca.crt", "none 4.17 reboot"),
        ("/etc/mco/internal-registry-pull-secret.json", "reboot 4.14 none 4.16 reboot"),
        ("/etc/containers/policy.json", "reboot 4.10 reload"),
        ("/etc/machine-config-daemon/no-reboot/containers-gpg.pub", "reboot 4.10 reload"),
        ("/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt", "reboot 4.14 restart"),
        ("/etc/containers/registries.d/a.yaml", "reboot 4.16 reload"),
        ("/etc/containers/registries.d/deep/a.yaml", "reboot 4.17 reload"),
        ("/etc/nmstate/openshift/a.yml", "reboot 4.16 none"),
        ("/etc/crio/policies/a.json", "reboot 4.18 reload"),
        ("/etc/kubernetes/credential-providers/a.yaml", "reboot 4.22 restart"),
        ("/run/machine-config-daemon-force", "irreconcilable"),
    ] {
        check(&file(path, "a"), &file(path, "b"), expected);
        check("", &file(path, "b"), expected);
    }
    check(&file("/run/machine-config-daemon-force", "a"), "", "reboot");
}

#[test]
fn entries_are_compared_without_decoding() {
    let with = |fields: &str| files(&format!("{{path: /a, {fields}}}"));
    let plain = with("contents: {source: 'data:,a'}");
    for (new, expected) in [
        (file("/a", "a"), "reboot"),
        (files(&zipped_entry("/a", "a")), "reboot"),
        (with("contents: {source: 'data:,a'}, mode: 420"), "reboot"),
        (with("contents: {source: 'data:,a'}, user: {name: root}"), "reboot"),
        (with("contents: {source: 'data:,a', compression: ''}"), "reboot 4.20 same"),
        (with("contents: {source: 'data:,a'}, overwrite: true"), "reboot 4.12 same"),
        (with("contents: {source: 'data:,a', verification: {}}, user: {}, append: []"), "same"),
    ] {
        check(&plain, &new, expected);
        assert!(diff(&plain, &new, &on("4.11")).changes.iter().all(|change| change.encoding_only), "{new}");
    }
    for fields in ["mode: 384", "user: {name: core}", "group: {id: 5}", "overwrite: false"] {
        let new = with(&format!("contents: {{source: 'data:,a'}}, {fields}"));
        assert!(!diff(&plain, &new, &on("4.18")).changes[0].encoding_only, "{fields}");
    }
    let (a, b) = (entry("/a", "a"), entry("/b", "b"));
    check(&files(&format!("{a}, {b}")), &files(&format!("{b}, {a}")), "same");
}

#[test]
fn units_reboot_for_any_difference() {
    let dropins =
        |first, second| units(&format!("{{name: a.service, dropins: [{{name: {first}}}, {{name: {second}}}]}}"));
    let bare = units("{name: a.service}");
    for new in ["enabled: false", "mask: false", "contents: ''", "dropins: [{name: a.conf}]"] {
        let new = units(&format!("{{name: a.service, {new}}}"));
        check(&bare, &new, "reboot");
        assert_eq!(diff(&bare, &new, &on("4.18")).changes[0].details.len(), 1, "{new}");
    }
    check(&bare, "", "reboot");
    check(&dropins("a.conf", "b.conf"), &dropins("b.conf", "a.conf"), "reboot");
    let [forth, back] = ["{name: a.service}, {name: b.service}", "{name: b.service}, {name: a.service}"].map(units);
    check(&forth, &back, "reboot 4.17 same");
}

#[test]
fn the_kernel_and_the_image() {
    check("kernelArguments: [a, b]", "kernelArguments: [b, a]", "reboot");
    check("kernelArguments: [a]", "kernelArguments: [a, a]", "reboot 4.12 same 4.14 reboot");
    check("extensions: [usbguard, kernel-devel]", "extensions: [kernel-devel, usbguard]", "reboot");
    check("", "extensions: [wasm]", "irreconcilable 4.14 reboot 4.22 irreconcilable");
    check("", "kernelType: default, fips: false, osImageURL: '', kernelArguments: []", "same");
    check("", "kernelType: 64k-pages", "irreconcilable 4.15 reboot");
    check("extensions: [kernel-devel]", "extensions: [kernel-devel], kernelType: realtime", "irreconcilable");
    check("", "osImageURL: example.com/os", "same 4.12 reboot");
    check("", "baseOSExtensionsContainerImage: example.com/x", "same 4.12 none");
    check("", "fips: true", "irreconcilable");
    check("fips: true", "", "irreconcilable");
}

#[test]
fn only_the_keys_and_password_of_core_can_change() {
    let core = |fields: &str| users(&format!("{{name: core, sshAuthorizedKeys: [a], {fields}}}"));
    check(&core(""), &users("{name: core, sshAuthorizedKeys: [b]}"), "none");
    check(&core(""), &core("passwordHash: x"), "irreconcilable 4.13 none");
    check(&core(""), &core("shell: /bin/sh"), "irreconcilable");
    check(&core(""), &users("{name: core}"), "irreconcilable");
    check(&core(""), "", "irreconcilable 4.14 none");
    let with_other = |key| users(&format!("{{name: other}}, {{name: core, sshAuthorizedKeys: [{key}]}}"));
    check(&with_other("a"), &with_other("b"), "irreconcilable");
    check(&with_other("a"), &format!("{}, kernelArguments: [a]", with_other("a")), "reboot");
}

#[test]
fn what_only_a_first_boot_applies() {
    for (section, added, removed) in [
        ("passwd: {groups: [{name: a}]}", "irreconcilable", "irreconcilable"),
        ("storage: {directories: [{path: /a}]}", "irreconcilable", "irreconcilable"),
        ("storage: {disks: [{device: /dev/a}]}", "irreconcilable", "irreconcilable"),
        ("storage: {filesystems: [{device: /dev/a}]}", "irreconcilable", "irreconcilable"),
        ("storage: {raid: [{name: a, level: raid1, devices: [/dev/a]}]}", "irreconcilable", "irreconcilable"),
        ("storage: {links: [{path: /a, target: /b}]}", "irreconcilable", "none"),
        ("storage: {luks: [{name: a, device: /dev/a}]}", "none", "none"),
    ] {
        check("", &config(section), added);
        check(&config(section), "", removed);
    }
    check("", "config: {ignition: {version: 3.2.0, timeouts: {httpTotal: 5}}}", "none");
    let arguments = "config: {ignition: {version: 3.4.0}, kernelArguments: {shouldExist: [a]}}";
    check("", arguments, "irreconcilable 4.13 reboot 4.14 irreconcilable");
}

#[test]
fn what_the_operator_refuses_stops_every_change() {
    for fields in [
        "mode: 2541, contents: {source: 'data:,a'}",
        "contents: {source: 'data:,a'}, append: [{source: 'data:,a'}]",
        "contents: {source: 'https://example.com/a'}",
        "contents: {source: 'data:,a', compression: gzip}",
        "contents: {source: ''}",
    ] {
        let faulty = files(&format!("{{path: /a, {fields}}}"));
        check("", &faulty, "irreconcilable");
        check(&faulty, &faulty, "same");
        check(&faulty, "", "reboot");
        let later = diff(&faulty, &format!("{faulty}, kernelArguments: [a]"), &on("4.18"));
        let cause = &later.changes[later.cause.unwrap()];
        assert_eq!((cause.action, cause.kind, cause.status), (Action::Irreconcilable, Kind::File, Status::Unchanged));
    }
    check("", &files("{path: /a}"), "reboot 4.12 irreconcilable");
    check(&config(""), "config: {ignition: {version: 3.5.0}}", "irreconcilable 4.19 same");
    assert_eq!(verdict("", &file("/a", vec![0; 1_200_000]), &on("4.18")), "irreconcilable");
}

#[test]
fn pools_are_compared_once_merged() {
    let old = [named("10-a", "worker", &file("/a", "old")), named("20-b", "worker", &file("/a", "wins"))];
    let new = [named("10-a", "worker", &file("/a", "new")), named("30-renamed", "worker", &file("/a", "wins"))];
    assert_eq!(compare(&old, &new, &on("4.18")).changes, []);

    let others = [named("50-i", "infra", &file("/i", "i")), named("50-m", "master", &file("/m", "m"))];
    let side = |arguments| [&others[..], &[worker(arguments)]].concat();
    let (old, new) = (side(""), side("kernelArguments: [a]"));
    let actions = |choices| compare(&old, &new, &choices).pools.iter().map(|pool| pool.action).collect::<Vec<_>>();
    assert_eq!(actions(on("4.18")), [Action::Reboot, Action::None, Action::Reboot]);
    assert_eq!(actions(on("4.18").pool("master")), [Action::None]);
}

#[test]
fn an_invalid_old_side_can_be_mended_but_not_made() {
    let (broken, mended) = ([worker(&file("relative", "a"))], [worker(&file("/a", "a"))]);
    let (diff, found) = rollout::diff(&broken, &mended, &Options::new(), &on("4.18")).unwrap().into_parts();
    assert_eq!((diff.action, found[0].severity, found[0].code), (Action::Reboot, Severity::Warning, Code::InvalidPath));
    assert!(rollout::diff(&mended, &broken, &Options::new(), &on("4.18")).is_err());
    assert!(rollout::diff(&[], &[Input::new("pod.yaml", "kind: Pod")], &Options::new(), &on("4.18")).is_err());
}

fn butane(body: &str) -> [Input; 1] {
    let head = "variant: openshift\nversion: 4.16.0\nmetadata: {name: 99-a, labels: {machineconfiguration.openshift.io/role: worker}}";
    [Input::new("a.bu", format!("{head}\n{body}"))]
}

#[test]
fn each_side_has_its_own_local_files() {
    let (source, holding) =
        (butane("storage: {files: [{path: /a, contents: {local: a}}]}"), |it| Memory::new().file("a", it));
    let options = Options::new().files(holding("new"));
    let shared = rollout::diff(&source, &source, &options, &DiffOptions::new()).unwrap().strict().unwrap_err();
    assert_eq!(faults(&shared), ["local-file $"]);
    let own = rollout::diff(&source, &source, &options, &DiffOptions::new().old_files(holding("old")));
    let own = own.unwrap().strict().unwrap();
    assert_eq!((own.action, own.release.to_string()), (Action::Reboot, "4.16".to_owned()));
}

#[test]
fn butane_counts_as_the_bytes_that_it_writes() {
    let source = butane(r#"systemd: {units: [{name: a.service, contents: "\n[Unit]\n"}]}"#);
    let written = source[0].translate(&Options::new()).unwrap().ignore_warnings().to_string();
    assert_eq!(compare(&[Input::new("a.yaml", written)], &source, &on("4.18")).changes, []);
    let by_hand = worker(&units(r#"{name: a.service, contents: "\n[Unit]\n"}"#));
    assert_eq!(compare(&[by_hand], &source, &on("4.18")).action, Action::Reboot);
}
