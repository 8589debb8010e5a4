//! Health checks, the choice of upstream, and failover.

use std::net::Shutdown;
use std::thread;
use std::time::Duration;

use crate::streams::{fill, read_all};
use crate::support::payload::{assert_prefix, assert_same, verify_echo};
use crate::support::{Proxy, Upstream, assert_echoes, listener, read_until_reset, vacant_address};
use crate::{FAST_CHECKS, NO_CHECKS};

fn two_healthy(config: &str) -> (Proxy, [Upstream; 2]) {
    let upstreams = [0, 1].map(Upstream::start);
    let proxy = Proxy::start(&upstreams.each_ref().map(|each| each.address), &format!("{FAST_CHECKS}\n{config}"));
    proxy.await_metric("upstream_up", 2);
    (proxy, upstreams)
}

#[test]
fn clients_spread_over_the_ready_upstreams() {
    let upstreams = [0, 1, 2].map(Upstream::start);
    upstreams[1].answer_checks_with(500);
    let proxy = Proxy::start(&upstreams.each_ref().map(|each| each.address), FAST_CHECKS);
    proxy.await_metric("upstream_up", 2);
    proxy.await_log("is down: /readyz answered with status 500");
    assert_eq!(proxy.spread(6), [0, 0, 0, 2, 2, 2]);

    upstreams[1].answer_checks_with(200);
    proxy.await_metric("upstream_up", 3);
    assert_eq!(proxy.spread(6), [0, 0, 1, 1, 2, 2]);
    let expected = format!("GET /readyz HTTP/1.1\r\nHost: {}\r\n", upstreams[0].address);
    assert!(upstreams[0].checks()[0].starts_with(&expected));
}

#[test]
fn fewer_failures_than_fall_change_nothing() {
    let (proxy, upstreams) = two_healthy("health.fall = 100000\nhealth.path = '/livez?exclude=etcd&exclude=log'");
    upstreams[0].answer_checks_with(500);
    upstreams[0].await_more_checks(5);
    assert_eq!(proxy.spread(2), [0, 1]);
    assert!(upstreams[0].checks()[0].starts_with("GET /livez?exclude=etcd&exclude=log HTTP/1.1\r\n"));
}

#[test]
fn a_ca_is_checked_against_certificate_and_name() {
    let (trusted, stranger) = (Upstream::start(0), Upstream::start(1));
    let (proxy, addresses) = (Proxy::new(), [trusted.address, stranger.address]);
    proxy.write("ca.pem", &trusted.certificate);
    let config = format!("{FAST_CHECKS}\nhealth.ca_file = 'ca.pem'");
    let proxy = proxy.run(&addresses, &config);
    proxy.await_log("certificate not valid for name");
    assert_eq!(proxy.metric("upstream_up"), 0);

    proxy.configure(&addresses, &format!("{config}\nhealth.server_name = 'api.test'"));
    proxy.await_metric("upstream_up", 1);
    assert_eq!(proxy.spread(2), [0, 0]);
    assert!(stranger.checks().is_empty());
}

#[test]
fn a_tcp_check_only_connects() {
    let mut upstream = Upstream::start(0);
    upstream.answer_checks_with(500);
    let proxy = Proxy::start(&[upstream.address], &format!("{FAST_CHECKS}\nhealth.check = 'tcp'"));
    proxy.await_metric("upstream_up", 1);
    upstream.stop_listening();
    proxy.await_metric("upstream_up", 0);
    assert!(upstream.checks().is_empty());
}

#[test]
fn a_check_that_gets_no_answer_times_out() {
    let (_mute, address) = listener();
    Proxy::start(&[address], "health.timeout = '50ms'").await_log("is down: no answer in 50ms");
}

#[test]
fn a_refused_or_ignored_dial_tries_the_next_upstream() {
    let (silent, working) = (Upstream::start(0), Upstream::start(1));
    silent.ignore_dials();
    let config = format!("{NO_CHECKS}\nhealth.interval = '1h'\ntimeouts.connect = '500ms'");
    let proxy = Proxy::start(&[vacant_address(), silent.address, working.address], &config);
    for seed in 0..4 {
        verify_echo(&proxy.reach().0, seed, 500_000, Duration::ZERO).unwrap();
    }
    assert_eq!(proxy.metric("upstream_dial_failures_total"), 2, "only the first client meets the bad ones");
}

#[test]
fn upstreams_that_look_down_are_still_tried() {
    let upstream = Upstream::start(7);
    upstream.answer_checks_with(503);
    let proxy = Proxy::start(&[vacant_address(), upstream.address], FAST_CHECKS);
    proxy.await_log("status 503");
    assert_eq!(proxy.spread(2), [7, 7]);
}

#[test]
fn a_client_is_reset_when_no_upstream_answers() {
    let proxy = Proxy::start(&[vacant_address(), vacant_address()], "");
    proxy.assert_refuses();
    assert_eq!(proxy.metric(r#"refused_total{reason="no_upstream"}"#), 1);
}

#[test]
fn the_search_for_an_upstream_has_one_deadline() {
    let silent = [0, 1, 2].map(Upstream::start);
    silent.iter().for_each(Upstream::ignore_dials);
    let config = format!("{NO_CHECKS}\ntimeouts = {{ connect = '200ms', failover = '200ms' }}");
    let proxy = Proxy::start(&silent.each_ref().map(|each| each.address), &config);
    proxy.assert_refuses();
    assert_eq!(proxy.metric("upstream_dial_failures_total"), 1);
}

#[test]
fn connections_to_a_dead_upstream_close_only_when_a_healthy_one_exists() {
    let (proxy, mut upstreams) = two_healthy("");
    let (client, id) = proxy.reach();
    let other = usize::from(1 - id);
    upstreams[other].answer_checks_with(500);
    proxy.await_metric("upstream_up", 1);
    upstreams[usize::from(id)].stop_listening();
    proxy.await_metric("upstream_up", 0);
    upstreams[other].await_more_checks(5);
    assert_echoes(&client);

    upstreams[other].answer_checks_with(200);
    read_until_reset(&client);
    assert_eq!(proxy.metric(r#"aborted_total{reason="dead_upstream"}"#), 1);
}

#[test]
fn an_unready_upstream_keeps_its_connections_for_the_grace_period() {
    let (proxy, upstreams) = two_healthy("");
    let (client, id) = proxy.reach();
    upstreams[usize::from(id)].answer_checks_with(500);
    proxy.await_metric("upstream_up", 1);
    upstreams[usize::from(1 - id)].await_more_checks(5);
    assert_echoes(&client);

    let addresses = upstreams.each_ref().map(|each| each.address);
    proxy.configure(&addresses, &format!("{FAST_CHECKS}\nhealth.unready_grace = '100ms'"));
    read_until_reset(&client);
}

#[test]
fn no_stream_fails_while_an_upstream_shuts_down_gracefully() {
    let (proxy, [mut leaving, _staying]) = two_healthy("");
    thread::scope(|scope| {
        scope.spawn(|| {
            leaving.answer_checks_with(500);
            proxy.await_metric("upstream_up", 1);
            proxy.await_metric(&format!(r#"upstream_connections{{upstream="{}""#, leaving.address), 0);
            leaving.stop_listening();
        });
        for seed in 0..30 {
            verify_echo(&proxy.reach().0, seed, 400_000, Duration::from_millis(10)).unwrap();
        }
    });
    assert_eq!(proxy.spread(2), [1, 1]);
}

#[test]
fn failover_cuts_only_the_streams_of_the_dead_upstream() {
    let (proxy, [mut dying, _surviving]) = two_healthy("");
    let clients = [(); 4].map(|()| proxy.reach());
    let backlogs = clients.each_ref().map(|(stream, _)| fill(stream));
    dying.stop_listening();
    proxy.await_metric(r#"aborted_total{reason="dead_upstream"}"#, 2);

    for ((stream, id), sent) in clients.iter().zip(&backlogs) {
        if *id == 0 {
            assert_prefix(&read_until_reset(stream), sent);
        } else {
            stream.shutdown(Shutdown::Write).unwrap();
            assert_same(&read_all(stream), sent);
        }
    }
    assert_eq!(proxy.spread(2), [1, 1]);
}
