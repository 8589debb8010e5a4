//! `lint` and `translate --lint`.

use serde_json::Value;

use crate::support::Scratch;

fn scratch() -> Scratch {
    let writing = |path| {
        format!(
            "variant: fcos\nversion: 1.6.0\nstorage:\n  files:\n    - path: {path}\n      contents: {{inline: a}}\n"
        )
    };
    let scratch = Scratch::new();
    scratch.write("good.bu", writing("/etc/a")).write("likely.bu", writing("/etc/hosts"));
    scratch.write("certain.bu", writing("/usr/a")).write("broken.bu", writing("a"));
    scratch
}

fn openshift(name: &str, body: &str) -> String {
    format!(
        "variant: openshift\nversion: 4.13.0\nmetadata: {{name: {name}, labels: {{machineconfiguration.openshift.io/role: worker}}}}\n{body}"
    )
}

#[test]
fn errors_fail_and_warnings_fail_under_strict() {
    let scratch = scratch();
    for (line, code, shown) in [
        ("good.bu --strict", 0, ""),
        ("likely.bu", 0, "warning[shipped-path]"),
        ("likely.bu --strict", 1, "warning[shipped-path]"),
        ("likely.bu --strict --allow shipped-path", 0, ""),
        ("certain.bu", 1, "error[read-only-path]"),
        ("broken.bu", 1, "error[invalid-path]"),
        (". --strict --allow read-only-path,invalid-path --allow shipped-path", 0, ""),
        ("absent.bu", 1, "error[io]"),
    ] {
        let run = scratch.run(&format!("lint {line}"));
        assert_eq!((run.code, run.stdout.split(':').next(), run.stderr.as_str()), (code, Some(shown), ""), "{line}");
    }
}

#[test]
fn every_form_goes_to_standard_output() {
    let scratch = scratch();
    assert_eq!(scratch.run("lint good.bu --diagnostics json").ok(), "[]\n");
    let json = scratch.pipe(&["lint", "--diagnostics", "json"], scratch.read("likely.bu")).ok();
    let found: Value = serde_json::from_str(&json).unwrap();
    assert_eq!((&found[0]["file"], &found[0]["line"]), (&"<stdin>".into(), &5.into()));
    let github = scratch.run("lint likely.bu --diagnostics github").ok();
    assert!(github.starts_with("::warning file=likely.bu,line=5,col=13,title=shipped-path::"), "{github}");
}

#[test]
fn a_wrong_code_or_release_is_a_usage_error() {
    let scratch = scratch();
    assert!(scratch.run("lint good.bu --allow shiped-path").refused(2).contains("did you mean `shipped-path`?"));
    assert!(scratch.run("lint good.bu --release 3.11").refused(2).contains("4.8"));
    assert!(scratch.run("translate good.bu --allow shipped-path").refused(2).contains("--lint"));
}

#[test]
fn a_directory_without_configs_is_a_warning() {
    let run = scratch().write("empty/notes.txt", "").run("lint empty --strict");
    assert_eq!((run.code, run.stdout.split(':').next()), (1, Some("warning[skipped]")));
}

#[test]
fn flags_that_change_the_output_change_the_verdict() {
    let scratch = Scratch::new();
    scratch.write("files/registries", "# A comment that is long enough to be worth zipping.\n".repeat(9));
    let registries = "storage: {files: [{path: /etc/containers/registries.conf, contents: {local: registries}}]}";
    scratch.write("a.bu", openshift("a", registries));
    scratch.write("b.bu", openshift("REPLACE_WITH_NAME", "openshift: {extensions: [ipsec]}"));
    for (line, flag, code) in [
        ("a.bu --no-compress", "-d files", "local-file"),
        ("a.bu -d files", "--no-compress", "gzipped-registries"),
        ("b.bu --set NAME=b", "--release 4.14", "not-in-release"),
        ("b.bu --release 4.14", "--set NAME=b", "placeholder"),
    ] {
        assert!(scratch.run(&format!("lint {line}")).stdout.starts_with(&format!("error[{code}]")), "{line}");
        assert_eq!(scratch.run(&format!("lint {line} {flag}")).ok(), "");
    }
}

#[test]
fn translate_lints_only_when_asked() {
    let scratch = scratch();
    let output = scratch.run("translate --strict certain.bu").ok();
    assert!(scratch.run("translate --lint certain.bu -o out").refused(1).contains("error[read-only-path]"));
    assert!(!scratch.path("out").exists());
    assert_eq!(scratch.run("--lint --allow read-only-path certain.bu").ok(), output);
    assert!(scratch.run("--lint --allow invalid-path broken.bu").refused(1).contains("error[invalid-path]"));
    assert!(scratch.run("--lint --strict likely.bu").refused(1).contains("warning[shipped-path]"));
}

#[test]
fn the_api_server_proxy_is_clean() {
    let scratch = Scratch::new();
    for engine in ["relay", "haproxy"] {
        for release in ["4.12", "4.18", "4.22"] {
            let flags = format!(
                "--engine {engine} --release {release} --image example.com/proxy:1 --upstream a.example.com:6443"
            );
            scratch.run(&format!("apiserver-proxy {flags} --role worker --role master -o proxy.yaml")).ok();
            scratch.run(&format!("apiserver-proxy {flags} --butane -o proxy.bu")).ok();
            assert_eq!(scratch.run(&format!("lint --strict --release {release} proxy.yaml proxy.bu")).ok(), "");
        }
    }
}

#[test]
fn a_local_file_that_was_saved_wrongly_is_named_as_that() {
    let scratch = Scratch::new();
    let files = "storage: {files: [{path: /etc/a.json, contents: {local: a}}]}";
    scratch.write("a.bu", format!("variant: fcos\nversion: 1.6.0\n{files}\npasswd: {{users: [{{name: core, ssh_authorized_keys_local: [a]}}]}}"));
    for (bytes, cause) in [(&b"\xef\xbb\xbf{}"[..], "byte order mark"), (b"\xff\xfe{\0 \0}\0", "UTF-16")] {
        assert_eq!(scratch.write("a", bytes).run("lint -d . a.bu").stdout.matches(cause).count(), 2, "{cause}");
    }
}

#[test]
fn a_broken_secret_is_not_quoted() {
    let found = Scratch::new().pipe(&["lint"], "kind: Secret\nstringData:\n  url: \"hunter2\\q\"\n");
    assert!(found.stdout.contains("<stdin>:3:") && !found.stdout.contains("hunter2"), "{found:?}");
}
