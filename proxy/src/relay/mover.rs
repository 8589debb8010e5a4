//! Moving bytes from socket to socket through one buffer and one pipe, which all connections share.
//!
//! Both are empty again when a step returns. Bytes that the destination cannot take stay in the source socket, so a
//! stalled reader costs this process next to no memory and slows the sender by TCP's own flow control.

use std::cell::RefCell;
use std::io::{self, Read};
use std::os::fd::AsFd;

use rustix::io::Errno;
use rustix::net::{RecvFlags, SendFlags, recv, send};
use rustix::pipe::{PipeFlags, SpliceFlags, fcntl_setpipe_size, pipe_with, splice};

use super::kernel;

/// Below this size, a call saved matters more than the memory that a stalled reader could tie up.
const SMALL: usize = 2 * 1024;
/// From this size on, splicing costs less than copying.
const LARGE: usize = 16 * 1024;
const BUFFER_SIZE: usize = 64 * 1024;
const PIPE_SIZE: usize = 512 * 1024;

pub(crate) struct Mover {
    buffer: RefCell<Box<[u8]>>,
    /// `None` after a failure that may have left one connection's bytes in it.
    pipe: RefCell<Option<Pipe>>,
}

struct Pipe {
    reader: io::PipeReader,
    writer: io::PipeWriter,
}

pub(super) struct Step {
    pub(super) sent: usize,
    pub(super) next: Next,
}

#[derive(Debug, PartialEq)]
pub(super) enum Next {
    Continue,
    AwaitSource,
    AwaitDestination,
    End,
}

impl Step {
    fn nothing(next: Next) -> Self {
        Self { sent: 0, next }
    }
}

impl Pipe {
    fn new() -> io::Result<Self> {
        let (reader, writer) = pipe_with(PipeFlags::NONBLOCK | PipeFlags::CLOEXEC)?;
        // The default size works too, only slower.
        let _ = fcntl_setpipe_size(&writer, PIPE_SIZE);
        Ok(Self { reader: reader.into(), writer: writer.into() })
    }
}

impl Mover {
    pub(crate) fn new() -> Self {
        Self { buffer: RefCell::new(vec![0; BUFFER_SIZE].into()), pipe: RefCell::new(Pipe::new().ok()) }
    }

    /// Moves some bytes, those in `held` first, in the way that suits a message of the `expected` size.
    pub(super) fn step(&self, from: impl AsFd, to: impl AsFd, held: &mut Vec<u8>, expected: usize) -> io::Result<Step> {
        match expected {
            _ if !held.is_empty() => flush(held, to),
            ..SMALL => self.take(from, to, held),
            SMALL..LARGE => self.peek(from, to),
            LARGE.. => self.splice(from, to, held),
        }
    }

    /// Reads a little. What the destination refuses goes to `held`.
    fn take(&self, from: impl AsFd, to: impl AsFd, held: &mut Vec<u8>) -> io::Result<Step> {
        self.copy(from, to, SMALL, RecvFlags::empty(), |bytes, sent| {
            held.extend_from_slice(&bytes[sent..]);
            Ok(())
        })
    }

    /// Consumes only what the destination took.
    fn peek(&self, from: impl AsFd, to: impl AsFd) -> io::Result<Step> {
        self.copy(&from, to, BUFFER_SIZE, RecvFlags::PEEK, |bytes, sent| {
            // On TCP, `TRUNC` discards without copying.
            if sent > 0 && recv(&from, &mut bytes[..sent], RecvFlags::TRUNC)?.0 != sent {
                return Err(io::Error::other("the socket lost bytes that it had shown"));
            }
            Ok(())
        })
    }

    /// Receives up to `limit` bytes, sends them, and tells `settle` how many of them went out.
    fn copy(
        &self,
        from: impl AsFd,
        to: impl AsFd,
        limit: usize,
        flags: RecvFlags,
        settle: impl FnOnce(&mut [u8], usize) -> io::Result<()>,
    ) -> io::Result<Step> {
        let buffer = &mut self.buffer.borrow_mut()[..limit];
        let received = match recv(from, &mut *buffer, flags) {
            Ok((0, _)) => return Ok(Step::nothing(Next::End)),
            Ok((received, _)) => received,
            Err(Errno::AGAIN) => return Ok(Step::nothing(Next::AwaitSource)),
            Err(error) => return Err(error.into()),
        };
        let sent = zero_if_full(send(to, &buffer[..received], SendFlags::NOSIGNAL))?;
        settle(&mut buffer[..received], sent)?;
        let next = if sent < received {
            Next::AwaitDestination
        } else if received < limit {
            Next::AwaitSource
        } else {
            Next::Continue
        };
        Ok(Step { sent, next })
    }

    /// Moves pages without copying them. What the destination unexpectedly refuses goes to `held`.
    fn splice(&self, from: impl AsFd, to: impl AsFd, held: &mut Vec<u8>) -> io::Result<Step> {
        // A splice cannot peek, so take only what will fit. Half the room is left for the kernel's bookkeeping.
        let room = kernel::send_buffer_room(&to).unwrap_or(0) / 2;
        if room < BUFFER_SIZE {
            return self.peek(from, to);
        }
        self.splice_up_to(room, from, to, held)
    }

    fn splice_up_to(&self, limit: usize, from: impl AsFd, to: impl AsFd, held: &mut Vec<u8>) -> io::Result<Step> {
        let mut slot = self.pipe.borrow_mut();
        let Some(pipe) = slot.as_mut() else {
            *slot = Pipe::new().ok();
            return self.peek(from, to);
        };
        let taken = match splice(&from, None, &pipe.writer, None, limit.min(PIPE_SIZE), SpliceFlags::NONBLOCK) {
            // A splice also stops at urgent data, so only a read can confirm the end.
            Ok(0) => return self.peek(from, to),
            Ok(taken) => taken,
            Err(Errno::AGAIN) => return Ok(Step::nothing(Next::AwaitSource)),
            Err(error) => return Err(error.into()),
        };
        let delivered = zero_if_full(splice(&pipe.reader, None, &to, None, taken, SpliceFlags::NONBLOCK));
        let step = delivered.and_then(|sent| {
            held.resize(taken - sent, 0);
            pipe.reader.read_exact(held)?;
            // A partial splice swallows the socket's error, after which a read would take a reset for the end.
            let rest = if held.is_empty() { Step::nothing(Next::Continue) } else { flush(held, &to)? };
            Ok(Step { sent: sent + rest.sent, next: rest.next })
        });
        if step.is_err() {
            *slot = None;
        }
        step
    }
}

fn flush(held: &mut Vec<u8>, to: impl AsFd) -> io::Result<Step> {
    let sent = zero_if_full(send(to, held, SendFlags::NOSIGNAL))?;
    *held = held.split_off(sent);
    Ok(Step { sent, next: if held.is_empty() { Next::Continue } else { Next::AwaitDestination } })
}

fn zero_if_full(sent: Result<usize, Errno>) -> io::Result<usize> {
    match sent {
        Err(Errno::AGAIN) => Ok(0),
        other => Ok(other?),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::{Shutdown, TcpListener, TcpStream};

    use super::*;

    /// A non-blocking socket for the mover, and its blocking peer.
    fn pair() -> (TcpStream, TcpStream) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let near = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        near.set_nonblocking(true).unwrap();
        (near, listener.accept().unwrap().0)
    }

    fn source_of(bytes: &[u8]) -> TcpStream {
        let (near, mut far) = pair();
        far.write_all(bytes).unwrap();
        while near.peek(&mut vec![0; bytes.len()]).ok() != Some(bytes.len()) {}
        near
    }

    fn assert_pipe_is_clean(mover: &Mover) {
        let ((to, mut reader), from) = (pair(), source_of(b"next client"));
        assert_eq!(mover.splice_up_to(PIPE_SIZE, &from, &to, &mut Vec::new()).unwrap().sent, 11);
        drop(to);
        assert_eq!(io::read_to_string(&mut reader).unwrap(), "next client");
    }

    #[test]
    fn bytes_that_a_read_or_splice_cannot_deliver_are_held_and_sent_later() {
        assert_leftover_arrives(1500, |mover, from, to, held| mover.take(from, to, held));
        assert_leftover_arrives(20_000, |mover, from, to, held| mover.splice_up_to(PIPE_SIZE, from, to, held));
    }

    fn assert_leftover_arrives(size: usize, step: fn(&Mover, TcpStream, &TcpStream, &mut Vec<u8>) -> io::Result<Step>) {
        let (mover, mut held) = (Mover::new(), Vec::new());
        let (to, mut reader) = pair();
        socket2::SockRef::from(&to).set_send_buffer_size(4096).unwrap();
        let (mut random, mut expected) = (fastrand::Rng::with_seed(1), Vec::new());
        while held.is_empty() {
            let chunk: Vec<u8> = (0..size).map(|_| random.u8(..)).collect();
            step(&mover, source_of(&chunk), &to, &mut held).unwrap();
            expected.extend(chunk);
        }
        assert_pipe_is_clean(&mover);

        let reading = std::thread::spawn(move || {
            let mut received = Vec::new();
            reader.read_to_end(&mut received).map(|_| received)
        });
        while flush(&mut held, &to).unwrap().next == Next::AwaitDestination {}
        drop(to);
        assert!(reading.join().unwrap().unwrap() == expected);
    }

    #[test]
    fn a_failed_splice_leaves_nothing_for_the_next_connection() {
        let (mover, (to, _reader)) = (Mover::new(), pair());
        to.shutdown(Shutdown::Write).unwrap();
        assert!(mover.splice_up_to(PIPE_SIZE, source_of(b"private"), &to, &mut Vec::new()).is_err());
        // Once without a pipe, once with the new one.
        assert_pipe_is_clean(&mover);
        assert_pipe_is_clean(&mover);
    }
}
