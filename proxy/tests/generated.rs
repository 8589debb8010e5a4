//! Whatever `butane-rs apiserver-proxy` accepts, the relay must: the two check their settings separately.
#![cfg(test)]

use std::fs::{self, Permissions};
use std::net::{IpAddr, SocketAddr};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use butane_rs::config::File;
use butane_rs::proxy::{ApiServerProxy, HealthCheck};
use butane_rs::{Input, Spec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Names and addresses, and near misses of both.
const HOST: &str = concat!(
    r"[aZ_0-]{1,3}(\.[aZ_0-]{0,2}){0,2}|a{62,64}\.b|(a{62}\.){4}b{0,2}\.?|0?(0|1|127|256)\.0\.0\.[01]",
    r"|\[?(::|fd00::|::ffff:127\.0\.0\.)1?\]?",
);

fn proxy() -> ApiServerProxy {
    ApiServerProxy::new("proxy", ["api.example.com:6443"]).http_proxy("http://proxy.example.com")
}

fn files(proxy: &ApiServerProxy) -> Option<Vec<File>> {
    Some(proxy.config(Spec::openshift(4, 18).ok()?).ok()?.ignore_warnings().storage.files)
}

fn contents(file: &File) -> &[u8] {
    file.contents.inline.as_ref().map_or(&[], |bytes| &bytes.0)
}

fn settings() -> impl Strategy<Value = ApiServerProxy> {
    let around_host = |before: &'static str, after: &'static str| {
        (before, HOST, after).prop_map(|(before, host, after)| before + &host + &after)
    };
    let address = || (any::<IpAddr>(), any::<u16>()).prop_map(SocketAddr::from);
    let checks = prop_oneof![Just(HealthCheck::Https), Just(HealthCheck::Tcp), Just(HealthCheck::None)];
    prop_oneof![
        around_host("", r":\+?(0|1|080|6444|65535|65536)").prop_map(|upstream| ApiServerProxy::new("p", [upstream])),
        around_host("(?i:http)://", "(:0|:80|:3128)?/?").prop_map(|url| proxy().http_proxy(url)),
        around_host(r"(\*,)? ?(\.|\*\.)?", r"(:80|/\+?(0|08|32|33|128))?,?").prop_map(|list| proxy().no_proxy(list)),
        HOST.prop_map(|name| proxy().health_server_name(name)),
        "/[ -~]{0,4}".prop_map(|path| proxy().health_path(path)),
        "[ -\u{80}]{0,6}|x{255,256}".prop_map(|id| proxy().cluster_id(id)),
        (address(), checks).prop_map(|(listen, check)| proxy().listen(listen).health_check(check)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        max_global_rejects: 20_000,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_generated_config_parses(proxy in settings()) {
        let files = files(&proxy).ok_or_else(|| TestCaseError::reject("the generator refuses it"))?;
        let parsed = kube_apiserver_proxy::config::parse(contents(&files[0]));
        prop_assert!(parsed.is_ok(), "{parsed:?} from\n{}", String::from_utf8_lossy(contents(&files[0])));
    }
}

#[test]
fn the_program_accepts_the_generated_files_with_their_modes() {
    let pem = rcgen::generate_simple_self_signed(["api.example.com".to_owned()]).unwrap().cert.pem();
    let proxy = proxy().health_ca(Input::new("ca", pem)).http_proxy_credentials(Input::new("line", "ü:pass word#"));
    let directory = tempfile::tempdir().unwrap();
    for file in files(&proxy).unwrap() {
        let path = directory.path().join(Path::new(&file.path).file_name().unwrap());
        fs::write(&path, contents(&file)).unwrap();
        fs::set_permissions(&path, Permissions::from_mode(file.mode.unwrap().bits())).unwrap();
    }
    let mut check = Command::new(env!("CARGO_BIN_EXE_kube-apiserver-proxy"));
    let output = check.args(["--check", "--config"]).arg(directory.path().join("config.toml")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
