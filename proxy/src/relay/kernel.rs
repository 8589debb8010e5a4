//! The two socket options that neither socket2 nor rustix offers.
//!
//! Each is read as the first words of the kernel's structure, which only ever grows at its end.

use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use nix::sys::socket::getsockopt;

#[allow(unreachable_pub, reason = "the macro makes its types public")]
mod option {
    use nix::{getsockopt_impl, libc, sockopt_impl};

    sockopt_impl!(TcpInfo, GetOnly, libc::SOL_TCP, libc::TCP_INFO, [u32; 37]);
    sockopt_impl!(MemoryInfo, GetOnly, libc::SOL_SOCKET, libc::SO_MEMINFO, [u32; 6]);
}

/// The sending side of a connection, from `struct tcp_info` in `linux/tcp.h`.
#[derive(Clone, Copy, Default)]
pub(super) struct Sender {
    pub(super) closed: bool,
    pub(super) sent_fin: bool,
    pub(super) unanswered_probes: u8,
    pub(super) unacknowledged_segments: u32,
    pub(super) unsent_bytes: u32,
    pub(super) since_data_sent: Duration,
    pub(super) since_acknowledgement: Duration,
}

pub(super) fn sender(socket: &impl AsFd) -> io::Result<Sender> {
    const FIN_WAIT1: u8 = 4;
    const CLOSE: u8 = 7;
    const LAST_ACK: u8 = 9;
    const CLOSING: u8 = 11;

    let words = getsockopt(socket, option::TcpInfo)?;
    let [state, _, _, unanswered_probes] = words[0].to_ne_bytes();
    Ok(Sender {
        closed: state == CLOSE,
        sent_fin: matches!(state, FIN_WAIT1 | LAST_ACK | CLOSING),
        unanswered_probes,
        unacknowledged_segments: words[6],
        since_data_sent: Duration::from_millis(words[11].into()),
        since_acknowledgement: Duration::from_millis(words[14].into()),
        unsent_bytes: words[36],
    })
}

/// The free space in the send buffer, in bytes that include the kernel's overhead.
pub(super) fn send_buffer_room(socket: &impl AsFd) -> io::Result<usize> {
    let [_, _, _, size, _, queued] = getsockopt(socket, option::MemoryInfo)?;
    Ok(size.saturating_sub(queued) as usize)
}
