//! Moving bytes from socket to socket through one buffer and one pipe, which all connections share.
//!
//! Both are empty again when a step returns. Bytes that the destination cannot take stay in the source socket, so a
//! stalled reader costs this process no memory and slows the sender by TCP's own flow control.

use std::cell::RefCell;
use std::io::{self, Read};
use std::os::fd::AsFd;

use rustix::io::Errno;
use rustix::net::{RecvFlags, SendFlags, recv, send};
use rustix::pipe::{PipeFlags, SpliceFlags, fcntl_setpipe_size, pipe_with, splice};

use super::kernel;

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

    /// Peeks at the source, and consumes only what the destination took.
    pub(super) fn copy(&self, from: impl AsFd, to: impl AsFd) -> io::Result<Step> {
        let buffer = &mut **self.buffer.borrow_mut();
        let peeked = match recv(&from, &mut *buffer, RecvFlags::PEEK) {
            Ok((0, _)) => return Ok(Step::nothing(Next::End)),
            Ok((peeked, _)) => peeked,
            Err(Errno::AGAIN) => return Ok(Step::nothing(Next::AwaitSource)),
            Err(error) => return Err(error.into()),
        };
        let sent = zero_if_full(send(to, &buffer[..peeked], SendFlags::NOSIGNAL))?;
        // On TCP, `TRUNC` discards without copying.
        if sent > 0 && recv(&from, &mut buffer[..sent], RecvFlags::TRUNC)?.0 != sent {
            return Err(io::Error::other("the socket lost bytes that it had shown"));
        }
        let next = if sent < peeked {
            Next::AwaitDestination
        } else if peeked < buffer.len() {
            Next::AwaitSource
        } else {
            Next::Continue
        };
        Ok(Step { sent, next })
    }

    /// Moves pages without copying them. What the destination unexpectedly refuses goes to `held`.
    pub(super) fn splice(&self, from: impl AsFd, to: impl AsFd, held: &mut Vec<u8>) -> io::Result<Step> {
        // A splice cannot peek, so take only what will fit. Half the room is left for the kernel's bookkeeping.
        let room = kernel::send_buffer_room(&to).unwrap_or(0) / 2;
        if room < BUFFER_SIZE {
            return self.copy(from, to);
        }
        self.splice_up_to(room, from, to, held)
    }

    fn splice_up_to(&self, limit: usize, from: impl AsFd, to: impl AsFd, held: &mut Vec<u8>) -> io::Result<Step> {
        let mut slot = self.pipe.borrow_mut();
        let Some(pipe) = slot.as_mut() else {
            *slot = Pipe::new().ok();
            return self.copy(from, to);
        };
        let taken = match splice(&from, None, &pipe.writer, None, limit.min(PIPE_SIZE), SpliceFlags::NONBLOCK) {
            // A splice also stops at urgent data, so only a read can confirm the end.
            Ok(0) => return self.copy(from, to),
            Ok(taken) => taken,
            Err(Errno::AGAIN) => return Ok(Step::nothing(Next::AwaitSource)),
            Err(error) => return Err(error.into()),
        };
        let delivered = zero_if_full(splice(&pipe.reader, None, to, None, taken, SpliceFlags::NONBLOCK));
        let step = delivered.and_then(|sent| {
            held.resize(taken - sent, 0);
            pipe.reader.read_exact(held)?;
            Ok(Step { sent, next: Next::Continue })
        });
        if step.is_err() {
            *slot = None;
            held.clear();
        }
        step
    }

    /// Sends what a splice left over.
    pub(super) fn flush(held: &mut Vec<u8>, to: impl AsFd) -> io::Result<Step> {
        let sent = zero_if_full(send(to, held, SendFlags::NOSIGNAL))?;
        *held = held.split_off(sent);
        Ok(Step { sent, next: if held.is_empty() { Next::Continue } else { Next::AwaitDestination } })
    }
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
    fn bytes_that_a_splice_cannot_deliver_are_held_and_sent_later() {
        let (mover, mut held) = (Mover::new(), Vec::new());
        let (to, mut reader) = pair();
        socket2::SockRef::from(&to).set_send_buffer_size(4096).unwrap();
        let (mut random, mut expected) = (fastrand::Rng::with_seed(1), Vec::new());
        while held.is_empty() {
            let chunk: Vec<u8> = (0..20_000).map(|_| random.u8(..)).collect();
            mover.splice_up_to(PIPE_SIZE, source_of(&chunk), &to, &mut held).unwrap();
            expected.extend(chunk);
        }
        assert_pipe_is_clean(&mover);

        let reading = std::thread::spawn(move || {
            let mut received = Vec::new();
            reader.read_to_end(&mut received).map(|_| received)
        });
        while Mover::flush(&mut held, &to).unwrap().next == Next::AwaitDestination {}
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
