//! The admin address.

use crate::FAST_CHECKS;
use crate::support::{Proxy, Upstream, connect, vacant_address, wait_until};

#[test]
fn readiness_follows_the_upstreams_and_liveness_does_not() {
    let mut upstream = Upstream::start(0);
    let proxy = Proxy::start(&[upstream.address], FAST_CHECKS);
    wait_until("it is ready", || proxy.status("/readyz") == 200);
    upstream.stop_listening();
    wait_until("it is not ready", || proxy.status("/readyz?verbose") == 503);
    assert_eq!(proxy.status("/healthz"), 200);
}

#[test]
fn other_requests_get_the_fitting_status() {
    let proxy = Proxy::start(&[vacant_address()], "");
    assert_eq!(proxy.status("/"), 404);
    assert!(proxy.ask_admin("POST /healthz HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 405 "));
    assert!(proxy.ask_admin("\x16\x03\x01").starts_with("HTTP/1.1 400 "));
    assert!(proxy.ask_admin(&format!("GET /{}", "a".repeat(8187))).starts_with("HTTP/1.1 400 "));
    assert_eq!(proxy.ask_admin("HEAD /healthz HTTP/1.0\r\n\r\n") + "ok\n", proxy.get("/healthz"));
}

#[test]
fn idle_clients_neither_block_it_nor_pile_up() {
    let mut proxy = Proxy::start(&[vacant_address()], "");
    let _idle: Vec<_> = (0..100).map(|_| connect(proxy.admin).unwrap()).collect();
    assert_eq!(proxy.status("/healthz"), 200);
    assert!(proxy.process().descriptors() < 50);
}

#[test]
fn metrics_have_prometheus_form() {
    let upstream = Upstream::start(0);
    let (proxy, address) = (Proxy::start(&[upstream.address], ""), upstream.address);
    let _client = proxy.reach();
    let page = proxy.get("/metrics");
    for expected in [
        "Content-Type: text/plain; version=0.0.4",
        "# TYPE kube_apiserver_proxy_connections gauge\nkube_apiserver_proxy_connections 1\n",
        "# TYPE kube_apiserver_proxy_connections_total counter\nkube_apiserver_proxy_connections_total 1\n",
        &format!("\nkube_apiserver_proxy_upstream_connections{{upstream=\"{address}\",address=\"{address}\"}} 1\n"),
    ] {
        assert!(page.contains(expected), "{expected:?} is missing from {page}");
    }
}
