//! The API server proxy's config. That the relay accepts it is tested in proxy/, and that it runs in tests/node.
#![cfg(test)]

use butane_rs::config::{File, Owner};
use butane_rs::proxy::{ApiServerProxy, Engine, HealthCheck};
use butane_rs::{Code, Config, Input, Mode, Options, Spec, Variant};
use k8s_openapi::api::core::v1::{Container, Pod};

const IMAGE: &str = "registry.example.com/proxy:1";
const MANIFEST: &str = "kube-apiserver-proxy.yaml";

fn to(upstream: &str) -> ApiServerProxy {
    ApiServerProxy::new(IMAGE, [upstream])
}

fn proxy() -> ApiServerProxy {
    to("api.example.com:6443")
}

fn listening(address: &str) -> ApiServerProxy {
    proxy().listen(address.parse().unwrap())
}

fn tunnelled() -> ApiServerProxy {
    proxy().http_proxy("http://proxy.example.com:3128")
}

fn input(text: &str) -> Input {
    Input::new("given", text)
}

/// As much of a certificate as the generator looks at: a DER sequence of 129 bytes.
fn certificate() -> String {
    let zeros = |count| "A".repeat(count);
    format!("-----BEGIN CERTIFICATE-----\nMIGB{}\n{}\n{}\n-----END CERTIFICATE-----\n", zeros(60), zeros(64), zeros(48))
}

fn release(minor: u16) -> Spec {
    Spec::openshift(4, minor).unwrap()
}

fn config(proxy: &ApiServerProxy) -> Config {
    proxy.config(release(18)).unwrap().strict().unwrap()
}

fn file(proxy: &ApiServerProxy, name: &str) -> File {
    config(proxy).storage.files.into_iter().find(|file| file.path.ends_with(name)).unwrap()
}

fn text(proxy: &ApiServerProxy, name: &str) -> String {
    String::from_utf8(file(proxy, name).contents.inline.unwrap().0).unwrap()
}

fn container(proxy: &ApiServerProxy) -> Container {
    serde_yaml::from_str::<Pod>(&text(proxy, MANIFEST)).unwrap().spec.unwrap().containers.remove(0)
}

/// One changed byte reboots every node that has the proxy.
#[test]
fn the_default_output_is_frozen() {
    assert_eq!(config(&proxy()).to_yaml(), include_str!("relay.bu"));
    assert_eq!(text(&proxy().engine(Engine::HaProxy), "haproxy.cfg"), include_str!("haproxy.cfg"));
}

#[test]
fn every_setting_reaches_the_relay_in_its_plain_form() {
    let proxy = ApiServerProxy::new(IMAGE, ["API.example.com:06443", "[2001:DB8:0::a]:443"])
        .listen("[fd00::1]:443".parse().unwrap())
        .admin("[::1]:9000".parse().unwrap())
        .health_path("/livez?exclude=etcd&exclude=log")
        .health_ca(input(&certificate()))
        .health_server_name("Kubernetes")
        .http_proxy("HTTP://Proxy.example.com/")
        .no_proxy(" *.svc, 10.0.0.0/8,,[::1]:80 ")
        .http_proxy_credentials(input("user:password"))
        .cluster_id(r#"a"b\c"#);
    let expected = r#"version = 1
listen = "[fd00::1]:443"
admin = "[::1]:9000"
upstreams = ["api.example.com:6443","[2001:db8::a]:443"]
health.check = "https"
health.path = "/livez?exclude=etcd&exclude=log"
health.ca_file = "ca.pem"
health.server_name = "kubernetes"
http_proxy.url = "http://proxy.example.com:80"
http_proxy.no_proxy = ".svc,10.0.0.0/8,[::1]:80"
http_proxy.credentials_file = "credentials"
proxy_protocol.cluster_id = "a\"b\\c"
"#;
    assert_eq!(text(&proxy, "config.toml"), expected);
}

#[test]
fn haproxy_checks_as_it_is_told() {
    let haproxy = |proxy: ApiServerProxy| text(&proxy.engine(Engine::HaProxy), "haproxy.cfg");
    let verified = haproxy(proxy().health_ca(input(&certificate())).health_path("/$HOME"));
    assert!(verified.contains("option httpchk GET '/$HOME'\n"));
    assert!(verified.contains("verify required ca-file /etc/kube-apiserver-proxy/ca.pem verifyhost api.example.com\n"));
    let by_tcp = haproxy(to("10.0.0.1:6443").health_check(HealthCheck::Tcp));
    assert!(by_tcp.contains("server api1 10.0.0.1:6443 tcp-ut 20s check\n") && !by_tcp.contains("httpchk"));
    assert!(
        haproxy(to("10.0.0.1:6443").health_check(HealthCheck::None))
            .ends_with("server api1 10.0.0.1:6443 tcp-ut 20s\n")
    );
}

#[test]
fn only_the_config_file_depends_on_the_upstreams() {
    for engine in [Engine::Relay, Engine::HaProxy] {
        let other = ApiServerProxy::new(IMAGE, ["10.0.0.1:443", "[2001:db8::1]:443"]).health_check(HealthCheck::Tcp);
        let [mut before, mut after] = [proxy(), other].map(|proxy| config(&proxy.engine(engine)));
        assert_ne!(before.storage.files.remove(0), after.storage.files.remove(0));
        assert_eq!(before, after);
    }
}

#[test]
fn the_capability_is_added_only_where_it_is_needed() {
    let added = |proxy| container(&proxy).security_context.unwrap().capabilities.unwrap().add;
    assert_eq!(added(listening("172.20.0.1:1024")), None);
    let low_admin = proxy().admin("127.0.0.1:80".parse().unwrap());
    for proxy in [listening("172.20.0.1:1023"), low_admin, proxy().engine(Engine::HaProxy)] {
        assert_eq!(added(proxy), Some(vec!["NET_BIND_SERVICE".to_owned()]));
    }
}

#[test]
fn the_unit_follows_the_listen_address() {
    let units = |address| config(&listening(address)).systemd.units;
    assert!(units("[fd00::1]:6443")[0].contents.as_ref().unwrap().contains("address replace fd00::1/128 dev lo\n"));
    assert_eq!((units("127.0.0.1:6443"), units("[::1]:6443")), (vec![], vec![]));
}

#[test]
fn credentials_are_in_one_private_file_and_in_no_message() {
    let proxy = tunnelled().http_proxy_credentials(input("\u{feff}user:hunter2\r\n \r\n"));
    let credentials = file(&proxy, "credentials");
    assert_eq!((credentials.mode, credentials.user), (Some(Mode::new(0o600)), Owner::id(1001)));
    assert_eq!(text(&proxy, "credentials"), "user:hunter2\n");
    assert_eq!(config(&proxy).to_yaml().matches("hunter2").count(), 1);
    assert_eq!(proxy.config(release(18)).unwrap().into_parts().1[0].code, Code::EmbeddedSecret);
    let spaced = tunnelled().http_proxy_credentials(input("user:hunter2 \n"));
    assert!(spaced.config(release(18)).unwrap().strict().unwrap_err().to_string().contains("with a space"));

    let url = "http://user:hunter2@proxy.example.com";
    let mistaken = [to(url), tunnelled().http_proxy(url), tunnelled().no_proxy("user:hunter2,@proxy")];
    for proxy in mistaken.into_iter().chain([tunnelled().http_proxy_credentials(input("hunter2"))]) {
        assert!(!proxy.config(release(18)).unwrap_err().to_string().contains("hunter2"));
    }
    let debugged = format!("{:?}", proxy.http_proxy(url));
    assert!(!debugged.contains("hunter2") && !debugged.contains("104, 117"), "{debugged}");
}

#[test]
fn a_bundle_is_written_without_its_comments_and_line_ends() {
    let saved = format!("subject=CN = a\n{0}\n# b\n{0}", certificate()).replace('\n', "\r\n");
    assert_eq!(text(&proxy().health_ca(input(&saved)), "ca.pem"), certificate().repeat(2));
}

#[test]
fn each_fault_is_refused_at_its_setting() {
    let ca = |text: String| proxy().health_ca(input(&text));
    let faults = [
        (ApiServerProxy::new("a b\nhostPID: true", ["a:1"]), "image", "not an image reference"),
        (ApiServerProxy::new(IMAGE, [""; 0]), "upstreams", "no upstream"),
        (ApiServerProxy::new(IMAGE, ["a:1", "A:1"]), "upstreams", "twice"),
        (to("api.example.com"), "upstreams", "HOST:PORT"),
        (to("2001:db8::1:6443"), "upstreams", "[ADDRESS]:PORT"),
        (to("https://api.example.com:6443"), "upstreams", "not a URL"),
        (to("a:1,b:1"), "upstreams", "by itself"),
        (to("a:0"), "upstreams", "1 to 65535"),
        (to("10.0.0.256:1"), "upstreams", "DNS name"),
        (to("a backup\n:1"), "upstreams", "DNS name"),
        (to("0.0.0.0:1"), "upstreams", "one machine"),
        (to("[::ffff:172.20.0.1]:6443"), "upstreams", "call itself"),
        (to("127.0.0.1:6444"), "upstreams", "call itself"),
        (to("172.20.0.1:443"), "upstreams", "the node itself"),
        (listening("0.0.0.0:6443"), "listen", "cannot listen"),
        (listening("[fe80::1%2]:6443"), "listen", "cannot listen"),
        (listening("172.20.0.1:0"), "listen", "cannot listen"),
        (listening("127.0.0.1:6444"), "admin", "both"),
        (proxy().admin("10.0.0.1:80".parse().unwrap()), "admin", "no authentication"),
        (proxy().health_path("readyz"), "health_path", "begin with"),
        (proxy().health_path("/a' b"), "health_path", "percent-encode"),
        (proxy().health_path("/a").health_check(HealthCheck::Tcp), "health_path", "needs HTTPS"),
        (proxy().health_server_name("a b"), "health_server_name", "DNS name"),
        (ca("text".into()), "health_ca", "no PEM certificate"),
        (ca(certificate().replace(&"A".repeat(64), "")), "health_ca", "damaged"),
        (ca(certificate() + "AAAA\n-----END CERTIFICATE-----"), "health_ca", "damaged"),
        (ca(certificate() + "-----BEGIN EC PRIVATE KEY-----"), "health_ca", "private key"),
        (ca(certificate().repeat(3000)), "health_ca", "larger"),
        (proxy().http_proxy("https://proxy"), "http_proxy", "not supported"),
        (proxy().http_proxy("http://proxy/path"), "http_proxy", "nothing after"),
        (tunnelled().engine(Engine::HaProxy), "http_proxy", "not HAProxy"),
        (proxy().no_proxy("a"), "no_proxy", "needs an HTTP proxy"),
        (tunnelled().no_proxy("10.0.0.0/33"), "no_proxy", "network"),
        (proxy().http_proxy_credentials(input("a:b")), "http_proxy_credentials", "need an HTTP proxy"),
        (tunnelled().http_proxy_credentials(input("a:b\nc:d")), "http_proxy_credentials", "one line"),
        (proxy().cluster_id("a b"), "cluster_id", "without spaces"),
        (proxy().cluster_id("a").engine(Engine::HaProxy), "cluster_id", "not HAProxy"),
    ];
    for (proxy, setting, cause) in faults {
        let error = proxy.config(release(18)).unwrap_err().to_string();
        assert!(error.contains(&format!("error at $.{setting}: ")) && error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn all_faults_come_in_one_run() {
    let error = ApiServerProxy::new("", ["a", "b"]).cluster_id("").config(release(18)).unwrap_err();
    assert_eq!(error.diagnostics().len(), 4, "{error}");
}

#[test]
fn it_translates_for_every_spec_as_its_yaml_does() {
    let proxy = tunnelled().http_proxy_credentials(input("a:b")).health_ca(input(&certificate()));
    for spec in Spec::all() {
        let config = proxy.config(spec).unwrap().strict().unwrap();
        assert_eq!(config.metadata.name.is_some(), spec.variant() == Variant::OpenShift);
        let built = config.translate(&Options::new()).unwrap().strict().unwrap();
        assert_eq!(butane_rs::translate(config.to_yaml(), &Options::new()).unwrap().strict().unwrap(), built);
    }
}

#[test]
fn the_policy_needs_a_release_that_has_them_and_an_engine_that_reloads() {
    assert!(proxy().node_disruption_policy(release(17)).unwrap().strict().unwrap().contains("type: None"));
    assert!(proxy().node_disruption_policy(release(16)).is_err());
    assert!(proxy().engine(Engine::HaProxy).node_disruption_policy(release(17)).is_err());
}
