use crate::support::*;

fn files(paths: &str) -> String {
    let entries: Vec<_> = paths.split(' ').map(|path| format!("{{path: {path}, contents: {{inline: a}}}}")).collect();
    format!("storage: {{files: [{}]}}", entries.join(", "))
}

fn ignition(path: &str) -> String {
    format!(r#"{{"ignition": {{"version": "3.4.0"}}, "storage": {{"files": [{{"path": "{path}"}}]}}}}"#)
}

#[test]
fn what_is_read_only_depends_on_the_system() {
    for (path, on_coreos, on_flatcar, on_any) in [
        ("/usr/bin/a", true, true, true),
        ("/lib/systemd/a", true, true, true),
        ("/usr/local/bin/a", false, true, false),
        ("/usr/share/oem/a", true, false, false),
        ("/data/a", true, false, false),
        ("/opt/bin/a", false, false, false),
        ("/usrx", true, false, false),
    ] {
        let expected =
            |is_read_only: bool| Vec::from_iter(is_read_only.then(|| format!("error read-only-path {path}")));
        assert_eq!(found(&fcos(&files(path))), expected(on_coreos));
        assert_eq!(found(&openshift("4.18", "a", "worker", &files(path))), expected(on_coreos));
        assert_eq!(found(&flatcar(&files(path))), expected(on_flatcar));
        assert_eq!(
            found(&ignition(path)),
            Vec::from_iter(on_any.then(|| format!("warning read-only-path \"{path}\"")))
        );
    }
    let mounted = "storage: {files: [{path: /usr/a/b}], filesystems: [{device: /dev/b, path: /usr/a, format: xfs}]}";
    assert_eq!(found(&flatcar(mounted)), CLEAN);
    assert_eq!(found(&fcos(&files("/run/a"))), ["warning volatile-path /run/a"]);
}

#[test]
fn a_shipped_path_needs_overwrite() {
    assert_eq!(found(&fcos(&files("/etc/flatcar/update.conf /etc/hostname"))), CLEAN);
    assert_eq!(
        found(&flatcar(&files("/etc/flatcar/update.conf /etc/chrony.conf"))),
        ["warning shipped-path /etc/flatcar/update.conf"]
    );
    assert_eq!(found(&fcos(&file("/etc/hosts", "a"))), CLEAN);
    assert_eq!(found(&fcos("storage: {files: [{path: /etc/hosts, append: [{inline: a}]}]}")), CLEAN);
    assert_eq!(
        found(&openshift("4.11", "a", "worker", &files("/etc/chrony.conf"))),
        ["warning shipped-path /etc/chrony.conf"]
    );
    assert_eq!(found(&openshift("4.12", "a", "worker", &files("/etc/chrony.conf"))), CLEAN);
}

#[test]
fn a_path_is_claimed_once() {
    assert_eq!(found(&fcos(&files("/etc/a /etc/a/b/c /etc/a/d /etc/ab"))), ["error path-conflict /etc/a/b/c"]);
    assert_eq!(found(&fcos(&files("/home/core/a /var/home/core/a"))), ["error path-conflict /home/core/a"]);
    assert_eq!(found(&flatcar(&files("/home/core/a /var/home/core/a"))), CLEAN);
    let dropin = "systemd: {units: [{name: a.service, dropins: [{name: b.conf, contents: '[Unit]'}]}]}";
    assert_eq!(
        found(&fcos(&format!("{}\n{dropin}", files("/etc/systemd/system/a.service.d")))),
        ["error path-conflict b.conf"]
    );
}

#[test]
fn a_decimal_mode_in_json_gets_one_warning_that_json_can_follow() {
    let text = ignition("/etc/a").replace(r#""path""#, r#""mode": 644, "path""#);
    assert!(said(&[&text]).ends_with("write `0644` in YAML, or 420"));
}

#[test]
fn a_shipped_file_is_no_directory_and_a_shipped_directory_no_file() {
    for (path, cause) in [("/etc/passwd/a", "under /etc/passwd, which is a file"), ("/etc/sysctl.d", "is a directory")]
    {
        let said = crate::support::said(&[&fcos(&format!("storage: {{files: [{{path: {path}}}]}}"))]);
        assert!(said.contains(cause), "{said}");
    }
}
