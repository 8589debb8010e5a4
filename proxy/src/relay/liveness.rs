//! Noticing a peer that vanished without a word.
//!
//! Keepalive covers a socket with nothing to send. `TCP_USER_TIMEOUT` would cover the rest, but it also cuts a live
//! peer that merely stopped reading, such as `kubectl logs | less`. So while bytes are in flight we ask the kernel
//! whether the peer still answers.

use std::io;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use tokio::net::TcpStream;

use super::flow::Flow;
use super::kernel::{self, Sender};

pub(super) struct Liveness {
    limit: Duration,
    keepalive_on: bool,
    suspected: [bool; 2],
}

impl Liveness {
    /// A lost peer is to be noticed within `limit`.
    pub(super) fn new(limit: Duration) -> Self {
        Self { limit, keepalive_on: false, suspected: [false; 2] }
    }

    /// The time between inspections.
    pub(super) fn period(&self) -> Duration {
        self.limit / 10
    }

    /// Fails if a peer is gone, and otherwise tells whether bytes are in flight.
    ///
    /// Each socket comes with the flow that reads it.
    pub(super) fn inspect(&mut self, sockets: [(&TcpStream, &Flow); 2]) -> io::Result<bool> {
        let mut in_flight = false;
        for ((socket, flow), suspected) in sockets.into_iter().zip(&mut self.suspected) {
            // Put off until now to spare short connections four calls a socket. The kernel counts the time gone by.
            if !self.keepalive_on {
                SockRef::from(socket).set_tcp_keepalive(&keepalive(self.limit))?;
            }
            let sender = kernel::sender(socket)?;
            match socket.take_error()? {
                Some(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error),
                // The peer sent all it had and left. That ends the connection only once it is all passed on.
                _ if sender.closed && flow.has_ended() => return Err(io::ErrorKind::BrokenPipe.into()),
                _ => {}
            }
            // One sighting may fall between a packet and its answer.
            let silent = awaits_answer(sender) && sender.since_acknowledgement >= self.limit * 7 / 10;
            if std::mem::replace(suspected, silent) && silent {
                return Err(io::ErrorKind::TimedOut.into());
            }
            in_flight |= sender.unacknowledged_segments > 0 || sender.unsent_bytes > 0;
        }
        self.keepalive_on = true;
        Ok(in_flight)
    }
}

/// A stalled reader is probed ever more rarely, so a long silence alone proves nothing.
fn awaits_answer(sender: Sender) -> bool {
    let data = sender.unacknowledged_segments > 0 && sender.since_data_sent < sender.since_acknowledgement;
    let fin = sender.sent_fin && sender.unacknowledged_segments == 1 && sender.unsent_bytes == 0;
    data || fin || sender.unanswered_probes > 1
}

/// Gives up after eight tenths of `limit`. Bytes sent at the last moment stop keepalive, and then take two inspections.
fn keepalive(limit: Duration) -> TcpKeepalive {
    let tenths = |count: u64| (limit.as_secs() * count / 10).max(1);
    let (idle, interval) = (tenths(4), tenths(1));
    let probes = (tenths(8).saturating_sub(idle) / interval).max(1);
    TcpKeepalive::new()
        .with_time(Duration::from_secs(idle))
        .with_interval(Duration::from_secs(interval))
        .with_retries(u32::try_from(probes).unwrap_or(u32::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unanswered_packet_counts_against_a_peer() {
        let seconds = Duration::from_secs;
        let stalled = Sender { unsent_bytes: 9000, since_acknowledgement: seconds(60), ..Sender::default() };
        assert!(!awaits_answer(stalled));
        assert!(!awaits_answer(Sender { unanswered_probes: 1, ..stalled }));
        assert!(awaits_answer(Sender { unanswered_probes: 2, ..stalled }));
        // A receiver that is short of memory answers a segment without accepting it.
        assert!(!awaits_answer(Sender { unacknowledged_segments: 3, since_data_sent: seconds(60), ..stalled }));
        assert!(awaits_answer(Sender { unacknowledged_segments: 3, since_data_sent: seconds(5), ..stalled }));
    }
}
