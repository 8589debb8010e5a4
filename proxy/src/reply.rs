//! The head of an HTTP reply, from a proxy or a health check.

use std::io;

const SIZE_LIMIT: usize = 16 * 1024;
const HEADER_LIMIT: usize = 100;

/// The head of a final reply. Its text is left out, since a proxy may repeat credentials there.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Head {
    /// The status code.
    pub status: u16,
    /// The number of bytes up to the end of the head, interim replies included.
    pub length: usize,
}

impl Head {
    /// Parses the bytes received so far; `None` asks for more.
    pub fn parse(received: &[u8]) -> io::Result<Option<Self>> {
        let invalid = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
        let considered = received.get(..SIZE_LIMIT).unwrap_or(received);
        let mut length = 0;
        loop {
            let mut headers = [httparse::EMPTY_HEADER; HEADER_LIMIT];
            let mut reply = httparse::Response::new(&mut headers);
            let progress = reply.parse(considered.get(length..).unwrap_or_default());
            match progress.map_err(|error| invalid(format!("the reply is not HTTP/1: {error}")))? {
                httparse::Status::Complete(parsed) => length += parsed,
                httparse::Status::Partial if considered.len() < SIZE_LIMIT => return Ok(None),
                httparse::Status::Partial => return Err(invalid("the head of the reply exceeds 16 KiB".into())),
            }
            if let Some(status) = reply.code.filter(|status| !(100..200).contains(status)) {
                return Ok(Some(Self { status, length }));
            }
        }
    }

    pub(crate) fn is_success(self) -> bool {
        (200..300).contains(&self.status)
    }
}

pub(crate) fn cut_short() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the connection closed before a full reply")
}
