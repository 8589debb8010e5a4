//! SIGTERM.

use std::io::Write;

use crate::streams::{joined, read_all};
use crate::support::{Proxy, read_until_reset, vacant_address};

#[test]
fn an_idle_proxy_exits_with_success() {
    let mut proxy = Proxy::start(&[vacant_address()], "");
    proxy.process().terminate();
    assert_eq!(proxy.process().wait().code(), Some(0));
    assert!(proxy.log().contains("stopping with 0 connections open"));
}

#[test]
fn open_connections_may_finish_while_new_ones_are_refused() {
    let (mut proxy, client, mut server) = joined("timeouts.shutdown = '4s'");
    proxy.process().terminate();
    proxy.await_log("stopping");
    assert_eq!((proxy.status("/healthz"), proxy.status("/readyz")), (200, 503));
    assert!(std::net::TcpStream::connect(proxy.listen).is_err());

    server.write_all(b"the rest").unwrap();
    drop(server);
    assert_eq!(read_all(&client), b"the rest");
    drop(client);
    assert_eq!(proxy.process().wait().code(), Some(0));
}

#[test]
fn connections_that_outlast_the_deadline_are_reset() {
    let (mut proxy, client, server) = joined("timeouts.shutdown = '100ms'");
    proxy.process().terminate();
    assert_eq!(proxy.process().wait().code(), Some(0));
    read_until_reset(&client);
    read_until_reset(&server);
}
