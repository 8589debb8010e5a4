//! Flags, `--check` and errors at start.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Proxy, Upstream, listener};

/// The exit status, and standard output followed by standard error.
fn outcome(proxy: &Proxy, arguments: &str) -> (i32, String) {
    let output = proxy.command().args(arguments.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap() + &proxy.log())
}

#[track_caller]
fn assert_fails(proxy: &Proxy, arguments: &str, status: i32, message: &str) {
    let (actual, text) = outcome(proxy, arguments);
    assert!(actual == status && text.contains(message) && !text.contains("s3cret"), "status {actual}: {text}");
}

#[test]
fn flags_are_enough() {
    let ([first, second], proxy) = ([0, 1].map(Upstream::start), Proxy::new());
    let flags = format!(
        "--listen {} --admin {} --upstream {} --upstream {} --health-check tcp",
        proxy.listen, proxy.admin, first.address, second.address
    );
    let mut command = proxy.command();
    let proxy = proxy.launch(command.args(flags.split(' ')));
    proxy.await_metric("upstream_up", 2);
    assert_eq!(proxy.spread(2), [0, 1]);
    assert!(first.checks().is_empty());
}

#[test]
fn help_has_examples_and_the_version_is_the_crates() {
    let proxy = Proxy::new();
    assert_eq!(outcome(&proxy, "--version"), (0, format!("kube-apiserver-proxy {}\n", env!("CARGO_PKG_VERSION"))));
    let (_, help) = outcome(&proxy, "--help");
    proxy.write("config.toml", help.split_once("A minimal config file:").unwrap().1);
    assert_eq!(outcome(&proxy, "--config config.toml --check"), (0, "the settings are valid\n".into()));
}

#[test]
fn bad_flags_name_the_cause() {
    let proxy = Proxy::new();
    assert_fails(&proxy, "--listen 127.0.0.1:1", 2, "--upstream");
    assert_fails(&proxy, "--config c --listen 127.0.0.1:1", 2, "cannot be used with");
    assert_fails(&proxy, "--listen localhost:1 --upstream 127.0.0.1:2", 2, "expected an IP address and a port");
    assert_fails(&proxy, "--check --listen 127.0.0.1:1 --upstream api", 1, r#"--upstream: "api" has no port"#);
    assert_fails(&proxy, "--check --listen 127.0.0.1:1 --upstream me:s3cret@api:1", 1, "must not hold credentials");
    let (_squatter, busy) = listener();
    assert_fails(&proxy, &format!("--listen {busy} --upstream 127.0.0.1:1"), 1, &format!("cannot listen on {busy}"));
}

#[test]
fn a_bad_config_stops_the_start() {
    let proxy = Proxy::new();
    assert_fails(&proxy, "--config config.toml", 1, "error: config.toml: cannot open the file");
    proxy.configure(&["127.0.0.1:1"], "\"\\u001b[2J\" = 1");
    assert_fails(&proxy, "--config config.toml", 1, r"config.toml: line 5, column 1: unknown field `\u{1b}[2J`");
}

#[test]
fn check_reads_the_files_that_the_config_names() {
    let proxy = Proxy::new();
    let refuses = |message| assert_fails(&proxy, "--config config.toml --check", 1, message);
    proxy.configure(&["127.0.0.1:1"], "health.ca_file = 'ca.pem'");
    refuses("health.ca_file: ca.pem: cannot open the file");
    proxy.write("ca.pem", "not a certificate");
    refuses("holds no PEM certificate");

    proxy.configure(&["127.0.0.1:1"], "http_proxy = { url = 'http://127.0.0.1', credentials_file = 'me:s3cret' }");
    refuses("http_proxy.credentials_file: cannot open the file");
    proxy.write("me:s3cret", "s3cret");
    refuses("expected one line of the form user:password");
    fs::set_permissions(proxy.directory.path().join("me:s3cret"), Permissions::from_mode(0o644)).unwrap();
    refuses("every user can read the file");
}
