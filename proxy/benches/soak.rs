//! Churn, stalled readers, resets, reloads and failing upstreams, for ten minutes or the given number of seconds.
//!
//! It fails on a wrong byte, on a client that no upstream took, and on growth in memory or descriptors.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed run ends by panicking")]

#[path = "../tests/support/mod.rs"]
mod support;

use std::io::{ErrorKind, Write};
use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;

use support::{Proxy, Upstream, assert_echoes, connect, identify, payload, wait_until};

const CLIENTS: u64 = 12;
const PHASES: u32 = 10;
/// What the allocator may keep from a busier moment.
const RSS_TOLERANCE_KIB: u64 = 256;
/// It never fails, so none of its streams may.
const STEADY_ID: u8 = 0;

/// Returns the numbers of streams that were verified whole, and that were cut along with their upstream.
fn churn(listen: SocketAddr, mut random: Rng, until: Instant) -> (u64, u64) {
    let (mut whole, mut cut) = (0, 0);
    while Instant::now() < until {
        thread::sleep(Duration::from_millis(random.u64(..60)));
        let mut stream = connect(listen).unwrap();
        // Being refused is caught by the metrics; this may also be an eviction.
        let Ok(id) = identify(&stream) else {
            cut += 1;
            continue;
        };
        let (length, stall) = match random.u32(..200) {
            0 => (12 << 20, random.u64(1000..5000)),
            1..10 => (random.usize(..2 << 20), 0),
            10..30 => {
                let _ = stream.write(&payload::bytes(0, random.usize(..200_000)));
                support::reset(stream);
                continue;
            }
            _ => (random.usize(..30_000), 0),
        };
        match payload::verify_echo(&stream, random.u32(..).into(), length, Duration::from_millis(stall)) {
            Ok(()) => whole += 1,
            Err(error) if id != STEADY_ID && error.kind() != ErrorKind::WouldBlock => cut += 1,
            Err(error) => panic!("a stream to upstream {id} failed: {error}"),
        }
    }
    (whole, cut)
}

fn disturb(proxy: &Proxy, addresses: &[SocketAddr], flaky: &mut [Upstream], mut random: Rng, until: Instant) {
    while Instant::now() < until {
        let upstream = &mut flaky[random.usize(..flaky.len())];
        match random.u8(..4) {
            0 => upstream.stop_listening(),
            1 => upstream.ignore_dials(),
            2 => upstream.answer_checks_with(500),
            _ => proxy.configure(&addresses[..random.usize(2..=addresses.len())], &config(random.u64(150..250))),
        }
        thread::sleep(Duration::from_millis(random.u64(500..3000)));
        upstream.answer_checks_with(200);
        upstream.listen();
    }
}

fn config(interval_ms: u64) -> String {
    format!("health = {{ interval = '{interval_ms}ms', timeout = '700ms' }}\ntimeouts.connect = '1s'")
}

/// The least of several looks, since health checks come and go.
fn descriptors_at_rest(proxy: &mut Proxy) -> usize {
    let look = |_| {
        thread::sleep(Duration::from_millis(30));
        proxy.process().descriptors()
    };
    (0..40).map(look).min().unwrap()
}

fn main() {
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let seconds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(600);
    let mut upstreams = [STEADY_ID, 1, 2].map(Upstream::start);
    let addresses = upstreams.each_ref().map(|upstream| upstream.address);
    let mut proxy = Proxy::start(&addresses, &config(200));
    let idle = std::iter::repeat_with(|| proxy.reach()).find(|(_, id)| *id == STEADY_ID).unwrap().0;

    let (mut random, mut samples) = (Rng::with_seed(1), Vec::new());
    println!("| phase | streams whole | streams cut | RSS, KiB | descriptors |\n|---|---|---|---|---|");
    for phase in 1..=PHASES {
        let (listen, until) = (proxy.listen, Instant::now() + Duration::from_secs(seconds) / PHASES);
        let (whole, cut) = thread::scope(|scope| {
            let seeds: Vec<_> = (0..CLIENTS).map(|_| random.fork()).collect();
            let clients: Vec<_> =
                seeds.into_iter().map(|seed| scope.spawn(move || churn(listen, seed, until))).collect();
            disturb(&proxy, &addresses, &mut upstreams[1..], random.fork(), until);
            clients.into_iter().map(|client| client.join().unwrap()).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1))
        });
        wait_until("only the idle connection is left", || proxy.metric("connections") == 1);
        let (descriptors, resident) = (descriptors_at_rest(&mut proxy), proxy.process().resident_kib());
        println!("| {phase} | {whole} | {cut} | {resident} | {descriptors} |");
        samples.push((resident, descriptors));
    }

    for series in ["connections_total", "sent_bytes_total", "aborted_total", "config_reloads_total"] {
        println!("{series}: {}", proxy.metric(series));
    }
    assert_echoes(&idle);
    assert_eq!(proxy.metric("refused_total"), 0, "a client was refused although an upstream was healthy");
    // The first phase warms up.
    let (first, last) = (samples[1], samples[samples.len() - 1]);
    assert!(last.0 <= first.0 + RSS_TOLERANCE_KIB, "RSS grew from {} to {} KiB", first.0, last.0);
    assert!(last.1 <= first.1, "descriptors grew from {} to {}", first.1, last.1);
    println!("passed");
}
