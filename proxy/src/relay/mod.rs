//! Carrying bytes both ways between two sockets.

mod flow;
mod kernel;
mod liveness;
mod mover;

use std::cell::Cell;
use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::time::{Instant, sleep};

use flow::{Flow, Lane};
use liveness::Liveness;
pub(crate) use mover::Mover;

/// Bytes relayed in each direction.
#[derive(Default)]
pub(crate) struct Traffic {
    pub(crate) to_upstream: Cell<u64>,
    pub(crate) to_client: Cell<u64>,
}

/// A socket that resets its connection if dropped early, so that a stream cut short never looks complete.
pub(crate) struct Peer {
    stream: TcpStream,
    has_everything: bool,
}

impl From<TcpStream> for Peer {
    fn from(stream: TcpStream) -> Self {
        Self { stream, has_everything: false }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        if !self.has_everything {
            let _ = socket2::SockRef::from(&self.stream).set_linger(Some(Duration::ZERO));
        }
    }
}

/// Relays until both directions have ended or a peer fails. A lost peer gives [`io::ErrorKind::TimedOut`].
pub(crate) async fn run(
    client: &mut Peer,
    upstream: &mut Peer,
    lost_peer: Duration,
    mover: &Mover,
    traffic: &Traffic,
) -> io::Result<()> {
    let (mut request, mut response) = (Flow::default(), Flow::default());
    let mut liveness = Liveness::new(lost_peer);
    let mut inspection = pin!(sleep(liveness.period()));
    let mut inspection_due = true;

    poll_fn(move |cx| {
        let outbound = Lane { from: &client.stream, to: &upstream.stream, mover, counter: &traffic.to_upstream };
        let inbound = Lane { from: &upstream.stream, to: &client.stream, mover, counter: &traffic.to_client };

        // A peer may answer and then reset. Without a relay that answer would arrive, so the other flow is salvaged.
        let advanced = match request.advance(cx, outbound, response.has_ended()) {
            Ok(()) => response.advance(cx, inbound, request.has_ended()).inspect_err(|_| request.salvage(outbound)),
            failed => failed.inspect_err(|_| response.salvage(inbound)),
        };
        (client.has_everything, upstream.has_everything) = (response.has_ended(), request.has_ended());
        advanced?;
        if request.has_ended() && response.has_ended() {
            return Poll::Ready(Ok(()));
        }

        // Whatever woke the task may have left bytes unacknowledged. Idle connections have no timer.
        if !inspection_due {
            inspection_due = true;
            inspection.as_mut().reset(Instant::now() + liveness.period());
        }
        while inspection_due && inspection.as_mut().poll(cx).is_ready() {
            let in_flight = liveness.inspect([(&client.stream, &request), (&upstream.stream, &response)])?;
            // Only a read reports a socket's failure unasked.
            inspection_due = in_flight || !request.is_reading() || !response.is_reading();
            if inspection_due {
                inspection.as_mut().reset(Instant::now() + liveness.period());
            }
        }
        Poll::Pending
    })
    .await
}
