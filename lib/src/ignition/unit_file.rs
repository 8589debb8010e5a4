//! Unit files, read as Ignition reads them. That is not quite as systemd does.

/// Ignition refuses a longer line, but only when it sees the whole of it in its read buffer.
const LINE_LIMIT: usize = 2048;
const BUFFER: usize = 4096;

pub(crate) struct Section<'a> {
    pub(crate) name: &'a str,
    pub(crate) settings: usize,
}

pub(crate) struct SyntaxError {
    pub(crate) line: usize,
    pub(crate) cause: &'static str,
}

pub(crate) fn parse(text: &str) -> Result<Vec<Section<'_>>, SyntaxError> {
    let mut reader = Reader { text, position: 0, buffered_to: 0, item_start: 0 };
    reader.sections().map_err(|cause| SyntaxError { line: text[..reader.item_start].matches('\n').count() + 1, cause })
}

/// Follows Go's buffered reader, because the verdict on a long line depends on where the buffer ends.
struct Reader<'a> {
    text: &'a str,
    position: usize,
    buffered_to: usize,
    item_start: usize,
}

impl<'a> Reader<'a> {
    fn sections(&mut self) -> Result<Vec<Section<'a>>, &'static str> {
        let mut sections: Vec<Section<'_>> = Vec::new();
        loop {
            self.item_start = self.position;
            self.check_length()?;
            match (self.next_char(), sections.last_mut()) {
                (None, _) => return Ok(sections),
                (Some('['), _) => {
                    self.check_length()?;
                    let name = self.read_through(b']').strip_suffix(']').ok_or("the section's `[` is never closed")?;
                    self.check_length()?;
                    if !self.line().trim().is_empty() {
                        return Err("there is text after the section's name");
                    }
                    sections.push(Section { name, settings: 0 });
                }
                (Some('#' | ';'), _) => {
                    self.check_length()?;
                    while matches!(self.line().as_bytes(), [.., b'\\'] | [.., b'\\', b' ']) {}
                }
                (Some(c), Some(section)) if !c.is_whitespace() => {
                    self.position = self.item_start;
                    self.setting()?;
                    section.settings += 1;
                }
                // Anything before the first section is skipped.
                (Some(_), _) => {}
            }
        }
    }

    fn setting(&mut self) -> Result<(), &'static str> {
        self.check_length()?;
        loop {
            match self.next_char() {
                Some('=') => break,
                Some('\n' | '\r') | None => return Err("the line is no `Name=value`, section or comment"),
                Some(_) => {}
            }
        }
        loop {
            self.check_length()?;
            if !self.line().ends_with('\\') {
                return Ok(());
            }
        }
    }

    fn check_length(&self) -> Result<(), &'static str> {
        let ahead = self.text.as_bytes()[self.position..self.buffered_to].get(..LINE_LIMIT);
        match ahead {
            Some(line) if !line.iter().any(|b| matches!(b, b'\r' | b'\n')) => {
                Err("the line is longer than 2,048 bytes")
            }
            _ => Ok(()),
        }
    }

    fn refill(&mut self, from: usize) {
        self.buffered_to = self.text.len().min(from + BUFFER);
    }

    fn next_char(&mut self) -> Option<char> {
        let c = self.text[self.position..].chars().next()?;
        if self.position + c.len_utf8() > self.buffered_to {
            self.refill(self.position);
        }
        self.position += c.len_utf8();
        Some(c)
    }

    fn read_through(&mut self, delimiter: u8) -> &'a str {
        let rest = &self.text[self.position..];
        let taken = rest.bytes().position(|b| b == delimiter).map_or(rest, |at| &rest[..=at]);
        let mut unread = self.position;
        self.position += taken.len();
        while self.buffered_to < self.position {
            if self.buffered_to - unread == BUFFER {
                unread = self.buffered_to;
            }
            self.refill(unread);
        }
        taken
    }

    /// The carriage return of a CR LF stays, so that such a line never ends in a backslash.
    fn line(&mut self) -> &'a str {
        let line = self.read_through(b'\n');
        line.strip_suffix(['\n', '\r']).unwrap_or(line)
    }
}
