//! `apiserver-proxy`.

use crate::support::Scratch;

const BASE: &str = "apiserver-proxy --release 4.18 --image example.com/proxy:1 --upstream api.example.com:6443";

#[test]
fn the_butane_source_translates_to_the_same_bytes() {
    let scratch = Scratch::new();
    for flags in ["", "--engine haproxy", "--role infra --role master --listen [fd00::1]:443"] {
        scratch.run(&format!("{BASE} {flags} --strict --butane -o proxy.bu")).ok();
        assert_eq!(scratch.run("--strict proxy.bu").ok(), scratch.run(&format!("{BASE} {flags}")).ok());
    }
}

#[test]
fn lint_finds_nothing() {
    let scratch = Scratch::new();
    for flags in ["", "--engine haproxy", "--listen [fd00::1]:443"] {
        scratch.run(&format!("{BASE} {flags} -o proxy.yaml")).ok();
        scratch.run("lint --strict --release 4.18 proxy.yaml").ok();
    }
}

#[test]
fn the_role_names_the_machine_config() {
    let scratch = Scratch::new();
    assert!(scratch.run(BASE).ok().contains("role: worker\n  name: 99-worker-kube-apiserver-proxy\n"));
    let infra = scratch.run(&format!("{BASE} --role infra")).ok();
    assert!(infra.contains("role: infra\n  name: 99-infra-kube-apiserver-proxy\n"));
}

#[test]
fn every_flag_reaches_the_config() {
    let scratch = Scratch::new();
    let ca = format!("-----BEGIN CERTIFICATE-----\nMIGB{}\n-----END CERTIFICATE-----\n", "A".repeat(172));
    scratch.write("ca", ca);
    let line = format!(
        "{BASE} --butane --upstream 10.0.0.1:443 --listen 172.20.0.2:443 --admin 127.0.0.1:9000 --health-path /livez \
         --health-ca ca --health-server-name kubernetes --http-proxy http://proxy:3128 --no-proxy 10.0.0.0/8 \
         --http-proxy-credentials - --cluster-id c1"
    );
    let source = scratch.pipe(&line.split(' ').collect::<Vec<_>>(), "user:password\n").ok();
    let expected = [
        r#"upstreams = ["api.example.com:6443","10.0.0.1:443"]"#,
        r#"listen = "172.20.0.2:443""#,
        r#"admin = "127.0.0.1:9000""#,
        r#"path = "/livez""#,
        r#"ca_file = "ca.pem""#,
        r#"server_name = "kubernetes""#,
        r#"url = "http://proxy:3128""#,
        r#"no_proxy = "10.0.0.0/8""#,
        r#"cluster_id = "c1""#,
        "user:password",
    ];
    for text in expected {
        assert!(source.contains(text), "{text} is not in\n{source}");
    }
    assert!(scratch.run(&format!("{BASE} --butane --health-check tcp")).ok().contains(r#"check = "tcp""#));
    assert!(scratch.run(&format!("{BASE} --butane --engine haproxy")).ok().contains("haproxy.cfg"));
}

#[cfg(unix)]
#[test]
fn a_new_file_with_credentials_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    scratch.write("secret", "user:password");
    let run = scratch.run(&format!("{BASE} --http-proxy http://proxy --http-proxy-credentials secret -o out --strict"));
    assert!(run.stderr.contains("note[embedded-secret]"), "{run:?}");
    assert_eq!(scratch.path("out").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_policy_follows_the_unchanged_machine_config() {
    let scratch = Scratch::new();
    let both = scratch.run(&format!("{BASE} --node-disruption-policy --strict")).ok();
    let policy = both.strip_prefix(&(scratch.run(BASE).ok() + "---\n")).unwrap();
    assert!(policy.contains("kind: MachineConfiguration\n"));
    scratch.run(&format!("{BASE} --node-disruption-policy --output-dir out")).ok();
    assert_eq!(scratch.read("out/node-disruption-policy.yaml"), policy);
    scratch.run(&format!("{BASE} --node-disruption-policy --raw")).refused(2);
}

#[test]
fn under_the_policy_a_new_route_disrupts_nothing_and_diff_hides_its_password() {
    let scratch = Scratch::new();
    scratch.write("secret", "user:hunter2");
    let route = "--upstream 10.0.0.1:6443 --http-proxy http://proxy --http-proxy-credentials secret";
    scratch.run(&format!("{BASE} -o old.yaml")).ok();
    scratch.run(&format!("{BASE} {route} --node-disruption-policy --output-dir new")).ok();
    let diff = "diff --release 4.18 --fail-on drain old.yaml new/99-worker-kube-apiserver-proxy.yaml";
    assert!(scratch.run(diff).stdout.contains("verdict: reboot"));
    let shown = scratch.run(&format!("{diff} --policy new/node-disruption-policy.yaml")).ok();
    assert!(shown.contains("verdict: none") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn all_faults_are_reported_and_nothing_is_written() {
    let scratch = Scratch::new();
    let line = "apiserver-proxy --release 4.16 --image Proxy! --upstream api --node-disruption-policy -o out";
    let errors = scratch.run(line).refused(1);
    assert_eq!(errors.matches("error[").count(), 3, "{errors}");
    assert!(!scratch.path("out").exists());
    assert!(scratch.run(&format!("{BASE} --health-ca absent")).refused(1).contains("cannot read absent"));
}
