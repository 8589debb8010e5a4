//! What a diff shows, what it holds back, and its JSON.

use butane_rs::rollout::{self, Withheld};
use butane_rs::{Limits, Options};
use serde_json::json;

use crate::support::*;

#[test]
fn the_json_form() {
    let old = files("{path: /etc/containers/policy.json, mode: 420, contents: {source: 'data:,a%0Ab%0A'}}");
    let found = diff(&old, &file("/etc/containers/policy.json", "a\nc"), &on("4.18"));
    let hunk = "@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n";
    let expected = json!({
        "action": "reload",
        "cause": 0,
        "release": "4.18",
        "pools": [{"name": "worker", "action": "reload"}],
        "changes": [{
            "pool": "worker",
            "kind": "file",
            "name": "/etc/containers/policy.json",
            "status": "modified",
            "encoding_only": false,
            "action": "reload",
            "steps": [{"type": "reload", "service": "crio.service"}],
            "reason": "the operator has a rule for this path",
            "config": "99-a",
            "details": [
                {"field": "mode", "old": "0644", "new": null, "diff": null, "withheld": null},
                {"field": "contents", "old": "4 bytes", "new": "3 bytes", "diff": hunk, "withheld": null},
            ],
        }],
        "notes": ["The cluster's own configs count only if they are given on both sides."],
    });
    assert_eq!(serde_json::to_value(found).unwrap(), expected);
}

#[test]
fn secrets_are_reported_but_shown_only_when_asked_for() {
    let key = "-----BEGIN OPENSSH PRIVATE KEY-----\nSECRET\n";
    for spec in [
        users("{name: core, passwordHash: SECRET}"),
        users(&format!("{{name: core, sshAuthorizedKeys: [{key:?}]}}")),
        config("passwd: {groups: [{name: a, passwordHash: SECRET}]}"),
        config("storage: {luks: [{name: a, device: /dev/a, keyFile: {source: 'data:,SECRET'}}]}"),
        units(&format!(
            "{{name: a.service, dropins: [{{name: a.conf, contents: {:?}}}]}}",
            "[Service]\nEnvironment=API_TOKEN=SECRET"
        )),
        file("/etc/a.key", key),
        files(&zipped_entry("/etc/a.key", key)),
        file("/var/lib/kubelet/config.json", "SECRET"),
        file("/etc/pull.json", "{\n  \"auths\": {\n\n\n\n\n\"a\": \"SECRET\"}}"),
        file("/etc/kubeconfig", "client-key-data:\n  SECRET"),
        file("/etc/htpasswd", "echo $1$2 admin:$1$abcdefgh$SECRET"),
        file("/etc/wifi", "psk = SECRET"),
        files("{path: /a, contents: {source: 'https://me:SECRET@example.com/a'}}"),
        files("{path: /a, contents: {source: 'https://example.com/a', httpHeaders: [{name: a, value: SECRET}]}}"),
        "config: {ignition: {version: 3.2.0, proxy: {httpsProxy: 'https://me:SECRET@example.com'}}}".to_owned(),
        "kernelArguments: [rd.iscsi.password=SECRET]".to_owned(),
    ] {
        for (old, new) in [("", &*spec), (&spec, "")] {
            let [hidden, shown] = [false, true].map(|show| diff(old, new, &on("4.18").show_secrets(show)));
            assert!(!hidden.changes.is_empty() && !format!("{hidden:?}").contains("SECRET"), "{hidden:?}");
            assert!(format!("{shown:?}").contains("SECRET"), "{shown:?}");
        }
    }
    let script = "PasswordAuthentication no\nTOKEN=$(cat /run/token)\necho $1$2\n";
    assert!(!format!("{:?}", diff("", &file("/a", script), &on("4.18"))).contains("hidden"));
}

#[test]
fn diagnostics_hold_no_secret_either() {
    let new = [worker(&users("{name: core, passwordHash: SECRET, typo: 1, sshAuthorizedKeys: SECRET}"))];
    let error = rollout::diff(&[], &new, &Options::new(), &on("4.18")).unwrap_err();
    assert_eq!(error.diagnostics().len(), 2);
    assert!(!format!("{error:?}").contains("SECRET"), "{error:?}");
}

#[test]
fn binary_and_large_contents_are_only_measured() {
    for (contents, why) in [
        (vec![0xff; 10], Withheld::Binary),
        (vec![0; 10], Withheld::Binary),
        (vec![b'\n'; 50_001], Withheld::Large),
        (vec![b'a'; 200_000], Withheld::Large),
    ] {
        let detail = diff("", &files(&zipped_entry("/a", &contents)), &on("4.18")).changes.remove(0).details.remove(0);
        assert_eq!(
            (detail.withheld, detail.diff, detail.new),
            (Some(why), None, Some(format!("{} bytes", contents.len())))
        );
    }
}

#[test]
fn one_limit_covers_all_that_a_side_unzips_to() {
    let mut limits = Limits::default();
    limits.embedded_bytes = 1500;
    let new = [worker(&files(&["/a", "/b"].map(|path| zipped_entry(path, [0; 1000])).join(", ")))];
    let error = rollout::diff(&[], &new, &Options::new().limits(limits), &on("4.18")).unwrap_err();
    assert_eq!(faults(&error), ["limit $"]);
}

#[test]
fn keys_and_hashes_of_other_programs_are_not_printed() {
    for (path, text) in [
        ("/etc/wg.nmconnection", "private-key=hunter2\npreshared-key=hunter2\n"),
        ("/etc/users", "admin:$apr1$salt$hunter2hunter2\n"),
        ("/etc/app.yaml", "password: |-\n  hunter2\n"),
        ("/etc/chrony.keys", "1 SHA256 hunter2\n"),
        ("/etc/ipsec.d/a.secrets", ": PSK \"hunter2\"\n"),
    ] {
        let found = diff("", &file(path, text), &on("4.18"));
        assert!(found.changes.len() == 1 && !format!("{found:?}").contains("hunter2"), "{found:?}");
    }
}
