use butane_rs::Options;
use butane_rs::files::Memory;
use butane_rs::lint::Linter;

use crate::support::*;

fn core(fields: &str) -> String {
    fcos(&format!("passwd: {{users: [{{name: core, {fields}}}]}}"))
}

#[test]
fn an_owner_exists() {
    const OWNED: &str =
        "storage: {files: [{path: /etc/a, user: {name: app}, group: {name: app}}, {path: /etc/b, user: {name: core}}]}";
    assert_eq!(found(&fcos(OWNED)), ["warning unknown-owner app"]);
    assert_eq!(found(&openshift("4.11", "a", "worker", OWNED)), ["warning unknown-owner app"]);
    assert_eq!(
        found(&fcos(&format!("{OWNED}\npasswd: {{users: [{{name: app, no_user_group: true}}]}}"))),
        ["warning unknown-owner app"]
    );
    assert_eq!(found_among(&[&fcos(OWNED), &fcos("passwd: {users: [{name: app}]}")]), CLEAN);
    let child = r#"inline: '{"ignition": {"version": "3.5.0"}, "passwd": {"users": [{"name": "app"}]}}'"#;
    for child in [child, "source: 'https://example.com/a'"] {
        assert_eq!(found(&fcos(&format!("{OWNED}\nignition: {{config: {{merge: [{{{child}}}]}}}}"))), CLEAN);
    }
}

#[test]
fn a_user_joins_groups_that_useradd_sees() {
    assert_eq!(
        found(&core("groups: [wheel, docker, video, staff]")),
        ["warning image-only-group video", "warning unknown-owner staff"]
    );
    assert_eq!(
        found(&flatcar("passwd: {users: [{name: a, groups: [docker, staff]}], groups: [{name: staff}]}")),
        CLEAN
    );
}

#[test]
fn parents_in_a_home_are_listed_once() {
    let home = |directories: &str| {
        let files = "{path: /home/core/a/b/c, user: {name: core}}, {path: /var/home/core/a/b/d, user: {name: core}}, {path: /home/core/e/f}";
        fcos(&format!("storage: {{files: [{files}], directories: [{directories}]}}"))
    };
    assert!(said(&[&home("{path: /var/home/core/a}")]).starts_with("root will own `/home/core/a/b`, so `core`"));
    assert_eq!(found(&home("{path: /home/core/a}, {path: /home/core/a/b}")), CLEAN);
}

#[test]
fn an_authorized_key_is_a_public_key() {
    let keys = |key: &str| found(&core(&format!("ssh_authorized_keys: [{key:?}]")));
    for key in [KEY.to_owned(), format!("command=\"a b\",no-pty {KEY} me"), format!("# mine\n{KEY}\n{KEY}\n")] {
        assert_eq!(keys(&key), CLEAN, "{key}");
    }
    for key in [&KEY[..KEY.len() - 4], &KEY.replace("ssh-ed25519", "ssh-rsa"), "ssh-rsa AAAA...", "~/.ssh/id.pub"] {
        assert!(matches!(&keys(key)[..], [one] if one.starts_with("warning invalid-ssh-key")), "{key}");
    }
    assert_eq!(keys("${key}"), ["warning template \"${key}\""]);
    let files =
        Memory::new().file("id", "-----BEGIN OPENSSH PRIVATE KEY-----\nabc\ndef\n-----END OPENSSH PRIVATE KEY-----\n");
    let text = core("ssh_authorized_keys_local: [id]");
    assert_eq!(found_with(&Linter::new(), &Options::new().files(files), &[&text]), ["error private-key id"]);
}

#[test]
fn a_password_is_hashed() {
    let password = |hash: &str| found(&core(&format!("password_hash: '{hash}'")));
    let (sha512, yescrypt) =
        (format!("$6$rounds=5000$salt${}", "a".repeat(86)), format!("$y$j9T$salt${}", "a".repeat(43)));
    for hash in [&sha512, &yescrypt, "", "*", "!", "$7$other$scheme"] {
        assert_eq!(password(hash), CLEAN, "{hash}");
    }
    assert_eq!(password("hunter2"), ["error password-hash 'hunter2'"]);
    assert_eq!(password("$6$salt$short"), ["warning password-hash '$6$salt$short'"]);
    assert_eq!(found(&fcos("grub: {users: [{name: a, password_hash: hunter2}]}")), ["error password-hash hunter2"]);
    assert_eq!(found(&fcos("grub: {users: [{name: a, password_hash: grub.pbkdf2.sha512.10000.A.B}]}")), CLEAN);
}

#[test]
fn no_diagnostic_repeats_a_secret() {
    const PRIVATE: &str = r#""-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----""#;
    for text in [
        core("password_hash: hunter2, unknown: 1"),
        fcos("passwd:\n  users:\n    - name: core\n      password_hash:\n        hunter2"),
        core(&format!("ssh_authorized_keys: [{PRIVATE}, {PRIVATE}]")),
        core(&format!("ssh_authorized_keys: {PRIVATE}")),
        fcos("passwd:\n  users:\n    - name: core\n      ssh_authorized_keys:\n        - hunter2"),
        fcos(&file("/var/lib/kubelet/config.json", "{\"auths\": {\"a\": {\"auth\":\n\"hunter2\" oops")),
        fcos(&file("/etc/a.toml", "password = hunter2")),
        fcos(&file("/etc/a.toml", "a = hunter2").replace("overwrite: true", "mode: 0600")),
        fcos("storage: {files: [{path: /usr/a, contents: {source: 'data:,hunter2'}}]}"),
        fcos("storage: {files: [{path: /usr/a, contents: {source: 'https://me:hunter2@example.com/a'}}]}"),
    ] {
        let found = diagnostics(&Linter::new(), &Options::new(), &[&text]);
        assert!(!found.is_empty() && !format!("{found:?}").contains("hunter2"), "{text}: {found:#?}");
    }
}

#[test]
fn an_encrypted_disk_can_be_unlocked() {
    assert_eq!(found(&fcos("boot_device: {luks: {tpm2: true, threshold: 2}}")), ["error unlock-method 2"]);
    assert_eq!(found(&fcos("boot_device: {luks: {threshold: 1}}")), ["error unlock-method luks"]);
    assert_eq!(found(&fcos("boot_device: {luks: {tpm2: true}}")), CLEAN);
    assert_eq!(found(&fcos("boot_device: {luks: {tpm2: false}}")), CLEAN);
}
