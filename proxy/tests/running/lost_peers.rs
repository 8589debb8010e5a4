//! Peers that vanish are noticed; peers that are merely quiet or slow are left alone.

use std::io::Write;
use std::net::{Shutdown, TcpStream};
use std::thread;
use std::time::Duration;

use crate::streams::{fill, joined, read_all};
use crate::support::payload::assert_same;
use crate::support::{black_hole, read_until_reset};

const SHORT_LIMIT: &str = "timeouts.lost_peer = '3s'";
const LOST: &str = r#"aborted_total{reason="lost_peer"}"#;

/// Loses the client of one connection and the server of another, then lets each survivor `act`.
fn lose_each_side(act: fn(&TcpStream), then: fn(&TcpStream)) {
    thread::scope(|scope| {
        for client_is_lost in [true, false] {
            scope.spawn(move || {
                let (proxy, client, server) = joined(SHORT_LIMIT);
                let (lost, survivor) = if client_is_lost { (client, server) } else { (server, client) };
                black_hole(&lost);
                act(&survivor);
                proxy.await_metric(LOST, 1);
                then(&survivor);
            });
        }
    });
}

fn assert_reset(survivor: &TcpStream) {
    assert_eq!(read_until_reset(survivor), b"");
}

#[test]
fn a_peer_lost_while_idle_is_noticed() {
    lose_each_side(|_| {}, assert_reset);
}

#[test]
fn a_peer_lost_with_bytes_in_flight_is_noticed() {
    let write_after_a_pause = |mut survivor: &TcpStream| {
        thread::sleep(Duration::from_millis(500));
        survivor.write_all(b"anyone there?").unwrap();
    };
    lose_each_side(write_after_a_pause, assert_reset);
}

#[test]
fn a_peer_lost_with_only_the_end_in_flight_is_noticed() {
    lose_each_side(|survivor| survivor.shutdown(Shutdown::Write).unwrap(), assert_reset);
}

#[test]
fn a_peer_lost_after_closing_its_half_is_noticed() {
    let (proxy, client, server) = joined(SHORT_LIMIT);
    client.shutdown(Shutdown::Write).unwrap();
    assert_eq!(read_all(&server), b"");
    black_hole(&client);
    proxy.await_metric(LOST, 1);
}

#[test]
fn a_peer_lost_while_stalled_is_noticed() {
    let (proxy, client, server) = joined(SHORT_LIMIT);
    fill(&server);
    black_hole(&client);
    proxy.await_metric(LOST, 1);
}

#[test]
fn idle_and_stalled_peers_outlast_the_limit() {
    let (_idle_proxy, mut idle_client, idle_server) = joined(SHORT_LIMIT);
    let (_stalled_proxy, stalled_client, stalled_server) = joined(SHORT_LIMIT);
    let sent = fill(&stalled_server);
    // Long enough for the gap between window probes to exceed the limit.
    thread::sleep(Duration::from_secs(7));

    idle_client.write_all(b"still here").unwrap();
    drop((idle_client, stalled_server));
    assert_eq!(read_all(&idle_server), b"still here");
    assert_same(&read_all(&stalled_client), &sent);
}
