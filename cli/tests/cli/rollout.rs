//! `render`, `diff`, `decompile` and `translate --previous`.

use std::fs;

use crate::support::Scratch;

/// A MachineConfig with these paths and sources.
fn deployed(files: &[(&str, &str)]) -> String {
    let entry = |(path, source)| format!("{{path: \"{path}\", mode: 0750, contents: {{source: '{source}'}}}}");
    format!(
        "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\n\
         metadata: {{name: 99-a, labels: {{machineconfiguration.openshift.io/role: worker}}}}\n\
         spec: {{config: {{ignition: {{version: 3.2.0}}, storage: {{files: [{}]}}}}}}\n",
        files.iter().copied().map(entry).collect::<Vec<_>>().join(", ")
    )
}

#[test]
fn diff_exits_by_what_it_finds() {
    let (scratch, path) = (Scratch::new(), "/etc/containers/policy.json");
    scratch
        .write("old/a.yaml", deployed(&[(path, "data:,a%0A")]))
        .write("new/b.yml", deployed(&[(path, "data:,b%0A")]));
    scratch
        .write("policy.yaml", format!("files: [{{path: {path}, actions: [{{type: Drain}}]}}]"))
        .write("bad.yaml", "a: [");
    for (line, code) in [
        ("old old", 0),
        ("old old --fail-on none", 0),
        ("old new", 1),
        ("old new --fail-on reload", 1),
        ("old new --fail-on restart", 0),
        ("old new --fail-on restart --policy policy.yaml", 1),
    ] {
        assert_eq!(scratch.run(&format!("diff {line}")).code, code, "{line}");
    }
    for line in [
        "old absent",
        "old bad.yaml",
        "- -",
        "old new --policy bad.yaml",
        "old new --release 3.11",
        "old new --pool master",
    ] {
        assert_ne!(scratch.run(&format!("diff {line}")).refused(2), "");
    }
    let expected = "=== file /etc/containers/policy.json modified in worker, from 99-a
# contents: 2 bytes -> 2 bytes
@@ -1 +1 @@
-a
+b
=> reload crio.service: the operator has a rule for this path

The cluster's own configs count only if they are given on both sides.
release: 4.18
verdict: reload (file /etc/containers/policy.json modified in worker)
";
    assert_eq!(scratch.run("diff old new --release 4.18").stdout, expected);
}

#[test]
fn diff_reads_each_sides_local_files() {
    let scratch = Scratch::new();
    for side in ["old", "new"] {
        let source = "{variant: fcos, version: 1.6.0, storage: {files: [{path: /a, contents: {local: a.json}}]}}";
        scratch.write(&format!("{side}/a.bu"), source).write(&format!("{side}/files/a.json"), format!("{{{side}"));
    }
    let run = scratch.run("diff old new -d new/files --old-files-dir old/files");
    assert!(run.stdout.contains("\n-{old\n") && run.stderr.is_empty(), "{run:?}");
}

#[test]
fn what_users_wrote_stays_text_in_every_format() {
    let scratch = Scratch::new();
    let contents = "data:,%1B%5B2J%C2%9B%E2%80%AE%0D%0A%60%60%60%60%0Apassword%3Dhunter2";
    scratch.write("old", "").write("new", deployed(&[("/a\\e[2J`@all\\n# b", contents)]));
    let [text, markdown, json] =
        ["text", "markdown", "json"].map(|it| scratch.run(&format!("diff old new --format {it}")).stdout);
    for form in [&text, &markdown, &json, &scratch.run("render new --list").ok()] {
        assert!(form.contains("@all") && !form.contains("hunter2") && !form.contains("\n# b"), "{form}");
        assert!(!form.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "{form:?}");
    }
    assert!(
        markdown.contains("file `` /a\\u{1b}[2J`@all\\n# b `` added") && markdown.contains("\n`````diff\n"),
        "{markdown}"
    );
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert!(json["changes"][0]["details"][1]["diff"].as_str().unwrap().contains("\x1b[2J\u{9b}\u{202e}\r\n"));
    assert!(scratch.run("diff old new --show-secrets").stdout.contains("hunter2"));
}

#[test]
fn a_machine_config_moves_to_butane_without_a_change() {
    let scratch = Scratch::new();
    scratch.write("old.yaml", deployed(&[("/etc/text", "data:text/plain;base64,aGk="), ("/etc/binary", "data:,%00")]));
    assert!(scratch.run("translate old.yaml").refused(1).contains("butane-rs decompile"));
    scratch.run("decompile old.yaml -d files -o a.bu").ok();
    assert_eq!(scratch.read("files/99-a/etc/binary"), "\0");
    scratch.run("translate a.bu -d files -o plain.yaml").ok();
    assert!(
        scratch
            .run("diff old.yaml plain.yaml")
            .stdout
            .contains("verdict: reboot (file /etc/text modified (encoding only)")
    );
    scratch.run("translate a.bu -d files --previous old.yaml -o new.yaml").ok();
    assert!(scratch.run("diff old.yaml new.yaml --release 4.16").ok().ends_with("verdict: none (no difference)\n"));
}

#[test]
fn extracting_overwrites_nothing_and_leaves_nothing_after_a_failure() {
    let scratch = Scratch::new();
    scratch.write("a.yaml", deployed(&[("/etc/a", "data:,a"), ("/var/b", "data:,b")]));
    for _ in 0..2 {
        assert_eq!(scratch.run("render a.yaml --extract out --list").ok(), "file  /etc/a  99-a\nfile  /var/b  99-a\n");
    }
    assert_eq!(scratch.read("out/var/b"), "b");

    scratch.write("kept/var/b", "mine");
    assert!(scratch.run("render a.yaml --extract kept").refused(1).contains("there already"));
    assert!(scratch.read("kept/var/b") == "mine" && !scratch.path("kept/etc").exists());

    scratch.write("clash.yaml", deployed(&[("/etc/a", "data:,a"), ("/etc/a/b", "data:,b")]));
    scratch.run("render clash.yaml --extract deep/new").refused(1);
    assert!(!scratch.path("deep").exists());
}

#[cfg(unix)]
#[test]
fn extracting_keeps_modes_and_follows_no_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::new();
    scratch.write("a.yaml", deployed(&[("/etc/a", "data:,a")])).run("render a.yaml --extract out").ok();
    assert_eq!(fs::metadata(scratch.path("out/etc/a")).unwrap().permissions().mode() & 0o7777, 0o750);

    fs::create_dir(scratch.path("outside")).unwrap();
    for (root, link, target) in [("one", "one/etc", "outside"), ("two", "two/etc/a", "outside/a")] {
        fs::create_dir_all(scratch.path(link).parent().unwrap()).unwrap();
        symlink(scratch.path(target), scratch.path(link)).unwrap();
        assert!(scratch.run(&format!("render a.yaml --extract {root}")).refused(1).contains("is a link"));
    }
    assert_eq!(fs::read_dir(scratch.path("outside")).unwrap().count(), 0);
}

#[test]
fn diff_does_not_pass_what_it_has_not_compared() {
    let (scratch, worker) = (Scratch::new(), deployed(&[("/etc/a", "data:,a")]));
    let master = worker.replace("worker", "master");
    scratch.write("old/a.yaml", &worker).write("new/a.yaml", &worker).write("linked/b.yaml", &master);
    std::os::unix::fs::symlink("../linked", scratch.path("new/link")).unwrap();
    std::os::unix::fs::symlink("../new", scratch.path("linked/back")).unwrap();

    let found = scratch.run("diff old new -o report");
    assert!(found.code == 1 && found.stderr.contains("repeated-name"), "{found:?}");
    assert!(scratch.read("report").contains("/etc/a added in master"));
    assert!(scratch.run("diff old old --pool mastr --strict").refused(2).contains("no config has the role `mastr`"));
}

#[test]
fn a_rendered_config_is_compared_with_its_pool() {
    let (scratch, worker) = (Scratch::new(), deployed(&[("/etc/a", "data:,a")]));
    scratch.write("in/a.yaml", &worker).run("render in -o rendered.yaml").ok();
    assert!(scratch.run("diff rendered.yaml in").ok().contains("verdict: none (no difference)"));
    scratch.write("in/b.yaml", worker.replace("worker", "master").replace("99-a", "99-b"));
    assert!(scratch.run("diff rendered.yaml in").refused(2).contains("choose the one pool"));
    scratch.run("diff in rendered.yaml --pool worker").ok();
}

#[test]
fn no_compress_wins_over_a_deployed_gzip() {
    let scratch = Scratch::new();
    let file = format!("{{path: /a, contents: {{inline: {}}}}}", "a".repeat(100));
    scratch
        .write("a.bu", format!("{{variant: fcos, version: 1.6.0, storage: {{files: [{file}]}}}}"))
        .write("none/README", "");
    scratch.run("a.bu -o a.ign").ok();
    assert_eq!(scratch.run("a.bu --no-compress --previous a.ign").ok(), scratch.run("a.bu --no-compress").ok());
    assert!(scratch.run("a.bu --previous none").refused(1).contains("--previous names no deployed config"));
}

#[test]
fn a_failed_decompile_leaves_no_local_files() {
    let scratch = Scratch::new();
    scratch.write("a.yaml", deployed(&[("/etc/a", "data:,%00")]));
    assert!(scratch.run("decompile a.yaml -d files -o absent/a.bu").refused(1).contains("cannot write absent/a.bu"));
    assert!(!scratch.path("files").exists());
}
