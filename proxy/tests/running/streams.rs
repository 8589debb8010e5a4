//! Bytes, ends and resets pass through unchanged.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::thread;
use std::time::Duration;

use crate::NO_CHECKS;
use crate::support::payload::{assert_prefix, assert_same, bytes, verify_echo};
use crate::support::{PATIENCE, Proxy, Upstream, listener, read_until_reset, reset};

/// A proxy, with the client's end and the server's end of one connection through it.
pub(crate) fn joined(config: &str) -> (Proxy, TcpStream, TcpStream) {
    let (server, address) = listener();
    let proxy = Proxy::start(&[address], &format!("{NO_CHECKS}\n{config}"));
    let client = proxy.connect();
    let server = server.accept().unwrap().0;
    proxy.await_metric("upstream_connections", 1);
    (proxy, client, server)
}

/// Writes until the path is full, and returns what it took.
pub(crate) fn fill(mut stream: &TcpStream) -> Vec<u8> {
    let (block, mut sent) = (bytes(7, 1 << 20), Vec::new());
    stream.set_write_timeout(Some(Duration::from_millis(300))).unwrap();
    while let Ok(length) = stream.write(&block) {
        sent.extend_from_slice(&block[..length]);
        assert!(sent.len() < 256 << 20, "the proxy takes bytes without limit");
    }
    stream.set_write_timeout(Some(PATIENCE)).unwrap();
    sent
}

pub(crate) fn read_all(mut stream: &TcpStream) -> Vec<u8> {
    let mut received = Vec::new();
    stream.read_to_end(&mut received).unwrap();
    received
}

#[test]
fn concurrent_streams_with_stalls_arrive_intact() {
    let upstream = Upstream::start(1);
    let proxy = &Proxy::start(&[upstream.address], NO_CHECKS);
    let lengths = [0, 1, 16_383, 16_384, 65_536, 65_537, 1 << 20, 3 << 20, 12 << 20, 16 << 20];
    thread::scope(|scope| {
        for (seed, length) in (0..).zip(lengths) {
            let stall = Duration::from_millis(seed % 2 * 400);
            scope.spawn(move || verify_echo(&proxy.reach().0, seed * 10, length, stall).unwrap());
        }
    });
    proxy.await_metric("connections", 0);
    assert_eq!(proxy.metric("sent_bytes_total"), 2 * (lengths.iter().sum::<usize>() + lengths.len()) as u64);
    assert_eq!(proxy.metric("aborted_total"), 0);
}

#[test]
fn resets_do_not_disturb_other_streams() {
    let upstream = Upstream::start(1);
    let proxy = Proxy::start(&[upstream.address], NO_CHECKS);
    thread::scope(|scope| {
        scope.spawn(|| verify_echo(&proxy.reach().0, 1, 12 << 20, Duration::ZERO).unwrap());
        for seed in 0..40 {
            let (mut victim, _) = proxy.reach();
            victim.set_nonblocking(true).unwrap();
            assert!(victim.write(&bytes(seed, 1 << 20)).unwrap() > 0);
            reset(victim);
        }
    });
    proxy.await_metric("connections", 0);
    assert_eq!(proxy.metric(r#"aborted_total{reason="reset"}"#), 40);
}

#[test]
fn either_side_can_close_its_half_and_still_receive() {
    for client_first in [true, false] {
        let (proxy, client, server) = joined("");
        let (mut first, mut second) = if client_first { (client, server) } else { (server, client) };
        first.write_all(b"question").unwrap();
        first.shutdown(Shutdown::Write).unwrap();
        assert_eq!(read_all(&second), b"question");

        let answer = &bytes(2, 8 << 20);
        thread::scope(|scope| {
            scope.spawn(move || second.write_all(answer).unwrap());
            assert_same(&read_all(&first), answer);
        });
        proxy.await_metric("connections", 0);
    }
}

#[test]
fn a_stalled_reader_stops_the_sender_but_not_the_other_direction() {
    let (mut proxy, mut client, server) = joined("");
    let before = proxy.process().resident_kib();
    let sent = fill(&server);
    assert!(proxy.process().resident_kib() < before + 1024, "the backlog of {} bytes is in memory", sent.len());

    client.write_all(b"still open").unwrap();
    client.shutdown(Shutdown::Write).unwrap();
    assert_eq!(read_all(&server), b"still open");
    drop(server);
    assert_same(&read_all(&client), &sent);
}

#[test]
fn a_stream_cut_by_a_reset_ends_in_a_reset() {
    for client_resets in [true, false] {
        let (_proxy, client, server) = joined("");
        let (sender, receiver) = if client_resets { (client, server) } else { (server, client) };
        let sent = fill(&sender);
        reset(sender);
        assert_prefix(&read_until_reset(&receiver), &sent);
    }
}

#[test]
fn an_answer_right_before_a_reset_is_delivered() {
    let (_proxy, mut client, mut server) = joined("");
    client.write_all(b"unread").unwrap();
    server.peek(&mut [0]).unwrap();
    server.write_all(b"too large").unwrap();
    reset(server);
    assert_eq!(read_until_reset(&client), b"too large");
}

#[test]
fn a_slow_client_gets_all_of_an_answer_whose_server_has_left() {
    let (proxy, client, mut server) = joined("timeouts.lost_peer = '3s'");
    let answer = bytes(3, 300_000);
    server.write_all(&answer).unwrap();
    server.shutdown(Shutdown::Write).unwrap();
    proxy.await_metric("sent_bytes_total", 300_000);
    reset(server);
    proxy.await_metric("connections", 0);
    assert_same(&read_all(&client), &answer);
}

#[test]
fn a_server_may_speak_first() {
    let (_proxy, client, mut server) = joined("");
    server.write_all(b"hello").unwrap();
    drop(server);
    assert_eq!(io::read_to_string(client).unwrap(), "hello");
}
