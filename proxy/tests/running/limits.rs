//! The connection cap, descriptors and a log that takes nothing.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

use crate::support::{BINARY, Proxy, Upstream, assert_echoes, connect, identify, vacant_address, wait_until};
use crate::{FAST_CHECKS, NO_CHECKS};

fn start_after(ulimit: &str, upstream: &Upstream, config: &str) -> Proxy {
    let proxy = Proxy::new();
    proxy.configure(&[upstream.address], config);
    let mut shell = proxy.command_for("sh");
    proxy.launch(shell.args(["-c", &format!("{ulimit} && exec \"$0\" --config config.toml"), BINARY]))
}

#[test]
fn the_cap_refuses_visibly_and_spares_admin() {
    let upstream = Upstream::start(0);
    let proxy = Proxy::start(&[upstream.address], &format!("max_connections = 2\n{NO_CHECKS}"));
    let (first, _second) = (proxy.reach(), proxy.reach());
    (0..5).for_each(|_| proxy.assert_refuses());
    proxy.await_log("at the cap of 2 connections");
    assert_eq!(proxy.metric(r#"refused_total{reason="cap"}"#), 5);
    assert_eq!(proxy.status("/healthz"), 200);

    drop(first);
    proxy.await_metric("connections", 1);
    assert_echoes(&proxy.reach().0);
}

#[test]
fn a_low_hard_limit_lowers_the_cap() {
    let upstream = Upstream::start(0);
    let proxy = start_after("ulimit -n 64", &upstream, "");
    proxy.await_log("the limit of 64 open files lowers max_connections from 7000 to 16");
    let _clients = [(); 16].map(|()| proxy.reach());
    proxy.assert_refuses();
    assert_eq!(proxy.metric(r#"refused_total{reason="cap"}"#), 1);
}

#[test]
fn a_low_soft_limit_is_raised() {
    let upstream = Upstream::start(0);
    let proxy = start_after("ulimit -S -n 32", &upstream, "max_connections = 30");
    let clients = [(); 30].map(|()| proxy.reach());
    assert_eq!(proxy.metric("connections"), clients.len() as u64);
}

#[test]
fn running_out_of_descriptors_stops_neither_admin_nor_open_connections() {
    let upstream = Upstream::start(0);
    let mut proxy = Proxy::start(&[upstream.address], NO_CHECKS);
    let (pid, usual) = (proxy.process().pid(), getrlimit(Resource::Nofile));
    let lowered = Rlimit { current: Some(proxy.process().descriptors() as u64 + 8), ..usual };
    prlimit(Some(pid), Resource::Nofile, lowered).unwrap();
    let reach = || connect(proxy.listen).ok().filter(|stream| identify(stream).is_ok());
    let clients: Vec<_> = std::iter::from_fn(reach).collect();
    // A client takes two descriptors, so one may be left.
    let _idle_admin_client = connect(proxy.admin).unwrap();

    for _ in 0..3 {
        proxy.assert_refuses();
        assert_eq!(proxy.status("/healthz"), 200);
    }
    assert_eq!(proxy.metric(r#"refused_total{reason="descriptors"}"#), 4);
    assert_echoes(&clients[0]);
    drop(clients);
    wait_until("clients are served again", || reach().is_some());
}

#[test]
fn accept_errors_pass_and_do_not_count_against_upstreams() {
    let upstream = Upstream::start(0);
    let mut proxy = Proxy::start(&[upstream.address], FAST_CHECKS);
    proxy.await_metric("upstream_up", 1);
    // Below even the spare descriptors, so that accepting fails outright.
    let (pid, usual) = (proxy.process().pid(), getrlimit(Resource::Nofile));
    prlimit(Some(pid), Resource::Nofile, Rlimit { current: Some(1), ..usual }).unwrap();
    let waiting = proxy.connect();
    proxy.await_log("cannot accept a client");
    std::thread::sleep(std::time::Duration::from_millis(300));

    prlimit(Some(pid), Resource::Nofile, usual).unwrap();
    assert_eq!(identify(&waiting).unwrap(), 0);
    assert!(proxy.metric("accept_errors_total") > 0);
    assert!(!proxy.log().contains("is down"));
}

#[test]
fn a_blocked_or_closed_log_stops_nothing() {
    let upstream = Upstream::start(0);
    for closed in [false, true] {
        let (mut log, reader) = UnixStream::pair().unwrap();
        log.set_nonblocking(true).unwrap();
        while log.write(&[0; 4096]).is_ok() {}
        log.set_nonblocking(false).unwrap();
        let _unread = (!closed).then_some(reader);

        // Each upstream that is down gives a line, and there are more of them than the log's queue holds.
        let addresses: Vec<_> = (0..300).map(|_| vacant_address()).chain([upstream.address]).collect();
        let proxy = Proxy::new();
        proxy.configure(&addresses, "");
        let mut command = proxy.command();
        let mut proxy = proxy.launch(command.args(["--config", "config.toml"]).stderr(OwnedFd::from(log)));
        wait_until("lines are dropped", || proxy.metric("log_dropped_lines_total") > 0);
        assert_echoes(&proxy.reach().0);
        proxy.process().terminate();
        assert_eq!(proxy.process().wait().code(), Some(0));
    }
}
