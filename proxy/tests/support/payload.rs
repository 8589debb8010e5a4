//! Seeded random streams, written and read in uneven pieces with stalls between them.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use fastrand::Rng;
use sha2::{Digest, Sha256};

pub(crate) fn bytes(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

#[track_caller]
pub(crate) fn assert_same(received: &[u8], sent: &[u8]) {
    assert_eq!((received.len(), Sha256::digest(received)), (sent.len(), Sha256::digest(sent)));
}

#[track_caller]
pub(crate) fn assert_prefix(received: &[u8], sent: &[u8]) {
    assert_same(received, &sent[..received.len().min(sent.len())]);
}

/// From 1 byte to 512 KiB, so that a stream keeps crossing between copying and splicing.
fn next_piece(random: &mut Rng) -> usize {
    if random.u8(..) < 6 {
        std::thread::sleep(Duration::from_millis(random.u64(1..40)));
    }
    let scale = random.u32(0..20);
    random.usize(1..=1 << scale)
}

fn send(mut stream: &TcpStream, mut bytes: &[u8], mut random: Rng) -> io::Result<()> {
    while !bytes.is_empty() {
        let (piece, rest) = bytes.split_at(next_piece(&mut random).min(bytes.len()));
        stream.write_all(piece)?;
        bytes = rest;
    }
    stream.shutdown(Shutdown::Write)
}

fn receive(mut stream: &TcpStream, received: &mut Vec<u8>, mut random: Rng) -> io::Result<()> {
    while (&mut stream).take(next_piece(&mut random) as u64).read_to_end(received)? > 0 {}
    Ok(())
}

/// Sends a payload to an echo server, and starts reading after `stall`.
///
/// Panics on a wrong byte, or on a short stream that ends as if it were whole. Any other failure is returned.
pub(crate) fn verify_echo(stream: &TcpStream, seed: u64, length: usize, stall: Duration) -> io::Result<()> {
    let (sent, mut received) = (bytes(seed, length), Vec::new());
    let outcome = std::thread::scope(|scope| {
        let sending = scope.spawn(|| send(stream, &sent, Rng::with_seed(seed + 1)));
        std::thread::sleep(stall);
        let receiving = receive(stream, &mut received, Rng::with_seed(seed + 2));
        // The kernel reports a reset once, to whichever of the two comes first.
        receiving.and(sending.join().unwrap())
    });
    match outcome {
        Ok(()) => assert_same(&received, &sent),
        Err(_) => assert_prefix(&received, &sent),
    }
    outcome
}
