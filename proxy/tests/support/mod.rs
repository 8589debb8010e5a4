//! Loopback fixtures for the tests, the benchmark and the soak run.
#![allow(dead_code, unused_imports, reason = "each program that includes this uses a part of it")]

pub(crate) mod payload;
mod process;
mod proxy;
mod upstream;

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::time::{Duration, Instant};

use socket2::SockRef;

pub(crate) use process::Process;
pub(crate) use proxy::{BINARY, Proxy};
pub(crate) use upstream::{Upstream, identify};

/// How long anything may take before it counts as hung, on however busy a machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// An address where nothing listens, on a loopback IP that no other test uses.
pub(crate) fn vacant_address() -> SocketAddr {
    static NEXT: AtomicU16 = AtomicU16::new(2);
    let [_, _, high, low] = std::process::id().to_be_bytes();
    let number = NEXT.fetch_add(1, Relaxed);
    let ip = Ipv4Addr::new(127, high | 0x80, low, (number % 250 + 2) as u8);
    SocketAddr::from((ip, 20_000 + number / 250))
}

pub(crate) fn listener() -> (TcpListener, SocketAddr) {
    let address = vacant_address();
    let listener = TcpListener::bind(address).unwrap();
    // Accepted sockets inherit it.
    SockRef::from(&listener).set_read_timeout(Some(PATIENCE)).unwrap();
    (listener, address)
}

pub(crate) fn connect(address: SocketAddr) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// Drops every packet that reaches an IPv4 `socket`, as a lost host does, without needing privileges.
#[allow(unreachable_pub, reason = "the macro makes its type public")]
pub(crate) fn black_hole(socket: &impl std::os::fd::AsFd) {
    use nix::{libc, setsockopt_impl, sockopt_impl};
    sockopt_impl!(MinimumTtl, SetOnly, libc::IPPROTO_IP, libc::IP_MINTTL, libc::c_int);
    // Packets start out with a TTL of 64.
    nix::sys::socket::setsockopt(socket, MinimumTtl, &255).unwrap();
}

pub(crate) fn reset(stream: TcpStream) {
    SockRef::from(&stream).set_linger(Some(Duration::ZERO)).unwrap();
}

/// Reads to the end, which must be a reset, and returns what came before it.
#[track_caller]
pub(crate) fn read_until_reset(mut stream: &TcpStream) -> Vec<u8> {
    let mut received = Vec::new();
    let end = stream.read_to_end(&mut received).map_err(|error| error.kind());
    assert_eq!(end, Err(io::ErrorKind::ConnectionReset));
    received
}

/// Reads the head of an HTTP message, and nothing beyond it.
pub(crate) fn read_head(mut stream: impl Read) -> io::Result<String> {
    let (mut head, mut byte) = (String::new(), [0]);
    while !head.ends_with("\r\n\r\n") {
        stream.read_exact(&mut byte)?;
        head.push(byte[0].into());
    }
    Ok(head)
}

#[track_caller]
pub(crate) fn assert_echoes(mut stream: &TcpStream) {
    let mut echo = [0; 4];
    stream.write_all(b"ping").unwrap();
    stream.read_exact(&mut echo).unwrap();
    assert_eq!(&echo, b"ping");
}
