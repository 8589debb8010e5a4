//! One direction of a connection: when to move bytes, and when to pass on its end.

use std::cell::Cell;
use std::io;
use std::net::Shutdown;
use std::task::{Context, Poll, ready};

use socket2::SockRef;
use tokio::io::Interest;
use tokio::net::TcpStream;

use super::mover::{Mover, Next, Step};

/// Steps before other connections get their turn.
const TURN: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Lane<'a> {
    pub(super) from: &'a TcpStream,
    pub(super) to: &'a TcpStream,
    pub(super) mover: &'a Mover,
    pub(super) counter: &'a Cell<u64>,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Reading,
    Blocked,
    Ended,
}

#[derive(Default)]
pub(super) struct Flow {
    state: State,
    last_sent: usize,
    /// Bytes that were taken from the source but did not fit into the destination.
    held: Vec<u8>,
}

impl Flow {
    pub(super) fn has_ended(&self) -> bool {
        self.state == State::Ended
    }

    pub(super) fn is_reading(&self) -> bool {
        self.state == State::Reading
    }

    /// Moves what it can now. Unless the flow ends or fails, the task is woken when it can move more.
    pub(super) fn advance(&mut self, cx: &mut Context<'_>, lane: Lane<'_>, reverse_ended: bool) -> io::Result<()> {
        if self.has_ended() || self.poll_end(cx, lane)?.is_pending() {
            return Ok(());
        }
        self.state = State::Ended;
        // After the last direction the sockets are closed, which says the same.
        if reverse_ended { Ok(()) } else { SockRef::from(lane.to).shutdown(Shutdown::Write) }
    }

    /// Passes on what has already arrived, as far as that takes no waiting.
    pub(super) fn salvage(&mut self, lane: Lane<'_>) {
        for _ in 0..TURN {
            if !matches!(self.step(lane), Ok(Next::Continue)) {
                break;
            }
        }
    }

    fn poll_end(&mut self, cx: &mut Context<'_>, lane: Lane<'_>) -> Poll<io::Result<()>> {
        for _ in 0..TURN {
            if self.held.is_empty() {
                self.state = State::Reading;
                ready!(lane.from.poll_read_ready(cx))?;
            }
            self.state = State::Blocked;
            ready!(lane.to.poll_write_ready(cx))?;
            match self.step(lane)? {
                Next::Continue => {}
                Next::AwaitSource => clear_readiness(lane.from, Interest::READABLE),
                Next::AwaitDestination => clear_readiness(lane.to, Interest::WRITABLE),
                Next::End => return Poll::Ready(Ok(())),
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    fn step(&mut self, Lane { from, to, mover, counter }: Lane<'_>) -> io::Result<Next> {
        let Step { sent, next } = mover.step(from, to, &mut self.held, self.last_sent)?;
        if sent > 0 {
            self.last_sent = sent;
            counter.update(|total| total.wrapping_add(sent as u64));
        }
        Ok(next)
    }
}

/// Sound after the fact only because this thread also collects the events: none can have come in between.
fn clear_readiness(stream: &TcpStream, interest: Interest) {
    let _ = stream.try_io(interest, || Err::<(), _>(io::ErrorKind::WouldBlock.into()));
}
