//! An input's bytes as text, and places in it as lines and columns.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Node, causes, parse};
use crate::Limits;
use crate::diagnostic::{Code, Diagnostic, Path, Position, Report, Span};

/// A parsed input.
pub(crate) struct Source {
    pub(crate) name: Option<String>,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
    /// The documents that are not empty.
    pub(crate) documents: Vec<Node>,
}

/// A fault that ends reading, at a byte offset.
pub(super) struct Fault {
    pub(super) code: Code,
    pub(super) offset: usize,
    pub(super) message: String,
    pub(super) help: Option<&'static str>,
}

impl Source {
    /// Reads YAML in UTF-8, or in UTF-16 with a byte order mark.
    pub(crate) fn yaml(name: Option<&str>, bytes: &[u8], limits: &Limits, report: &mut Report) -> Option<Self> {
        Self::read(name, bytes, limits, report, |text| {
            check_characters(text)?;
            // YAML 1.1 takes NEL for a line break. CR LF is one too, and has the same length.
            if text.contains('\u{85}') {
                return parse::documents(&text.replace('\u{85}', "\r\n"), limits);
            }
            parse::documents(text, limits)
        })
    }

    /// Reads JSON, which must be well-formed as JSON and not only as YAML.
    pub(crate) fn json(name: Option<&str>, bytes: &[u8], limits: &Limits, report: &mut Report) -> Option<Self> {
        Self::read(name, bytes, limits, report, |text| match serde_json::from_str::<serde::de::IgnoredAny>(text) {
            // JSON has tabs only between tokens, where YAML does not always allow them.
            Ok(_) => parse::documents(&text.replace('\t', " "), limits),
            Err(error) => {
                let (offset, message) = Self::json_fault(text, &error);
                Err(Fault { code: Code::Syntax, offset, message, help: None })
            }
        })
    }

    /// The byte offset in `text` of `error`, and its message.
    pub(crate) fn json_fault(text: &str, error: &serde_json::Error) -> (usize, String) {
        let before: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let described = error.to_string();
        let cause = described.rsplit_once(" at line ").map_or(described.as_str(), |(cause, _)| cause);
        (before + error.column().saturating_sub(1), format!("this is not JSON: {cause}"))
    }

    /// Reads as JSON what starts like JSON, and anything else as YAML.
    pub(crate) fn yaml_or_json(name: Option<&str>, bytes: &[u8], limits: &Limits, report: &mut Report) -> Option<Self> {
        let mut start = bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
        let read = if (start.next(), start.next()) == (Some(&b'{'), Some(&b'"')) { Self::json } else { Self::yaml };
        read(name, bytes, limits, report)
    }

    /// Reads the YAML that `scalar` holds. Where that is a literal block, its lines keep their numbers.
    #[cfg(feature = "rollout")]
    pub(crate) fn nested(&self, scalar: &Node, limits: &Limits, report: &mut Report) -> Option<Self> {
        let text = scalar.text()?;
        let start = self.span_within(scalar, 0..text.find('\n').unwrap_or(text.len())).start as usize;
        let padded = "\n".repeat(self.position(start, start).line - 1) + text;
        Self::yaml(self.name.as_deref(), padded.as_bytes(), limits, report)
    }

    fn read(
        name: Option<&str>,
        bytes: &[u8],
        limits: &Limits,
        report: &mut Report,
        parse: impl FnOnce(&str) -> Result<Vec<Node>, Fault>,
    ) -> Option<Self> {
        let (text, fault) = decode(bytes, limits);
        let parsed = fault.map_or_else(|| parse(&text), Err);
        let name = name.map(str::to_owned);
        let mut source = Self { name, text, line_starts: OnceLock::new(), documents: Vec::new() };
        match parsed {
            Ok(documents) => {
                source.documents = documents;
                Some(source)
            }
            Err(Fault { code, offset, message, help }) => {
                let diagnostic = report.error(code, Path::default(), message).span(Span::new(offset, offset));
                diagnostic.help = help.map(str::to_owned);
                source.place(None, diagnostic);
                None
            }
        }
    }

    /// Gives `diagnostic` this input's name, and the position of its path in `document`.
    pub(crate) fn place(&self, document: Option<&Node>, diagnostic: &mut Diagnostic) {
        let span = diagnostic.span.take().or_else(|| Some(document?.locate(&diagnostic.path).0)).unwrap_or_default();
        diagnostic.file.clone_from(&self.name);
        let mut offset = self.text.floor_char_boundary(span.start as usize);
        let mut end = span.end as usize;
        if let Some(cause) = causes::explain(&self.text, offset, diagnostic).filter(|cause| *cause != offset) {
            (offset, end) = (cause, cause);
        }
        diagnostic.position = Some(self.position(offset, end));
    }

    /// The text that stands for the bytes `range` of `scalar`'s value, or the scalar's if escapes disguise them.
    pub(crate) fn span_within(&self, scalar: &Node, range: Range<usize>) -> Span {
        let (value, start) = (scalar.text().unwrap_or_default(), scalar.span.start as usize);
        let found = || {
            let wanted = value.get(range.clone()).filter(|wanted| !wanted.is_empty())?;
            let earlier = value[..range.start].matches(wanted).count();
            let (at, _) = self.text.get(start..scalar.span.end as usize)?.match_indices(wanted).nth(earlier)?;
            Some(Span::new(start + at, start + at + wanted.len()))
        };
        found().unwrap_or(scalar.span)
    }

    pub(crate) fn position(&self, offset: usize, end: usize) -> Position {
        const CONTEXT: usize = 200;
        let text = &self.text;
        let starts = self.line_starts.get_or_init(|| {
            let ends_line = |(at, end): &(usize, &str)| *end == "\n" || !text[at + 1..].starts_with('\n');
            let later = text.match_indices(['\n', '\r']).filter(ends_line).map(|(at, _)| Span::new(at + 1, 0).start);
            std::iter::once(0).chain(later).collect()
        });
        let line = starts.partition_point(|start| *start as usize <= offset);
        let line_start = starts[line - 1] as usize;
        let from = text.ceil_char_boundary(line_start.max(offset.saturating_sub(CONTEXT)));
        let after = &text[offset..text.floor_char_boundary(offset + CONTEXT)];
        let to = offset + after.find(['\r', '\n']).unwrap_or(after.len());
        let end = text.floor_char_boundary(end.clamp(offset, to));
        Position {
            line,
            column: text[line_start..offset].chars().count() + 1,
            excerpt: text[from..to].to_owned(),
            highlight: offset - from..end - from,
        }
    }
}

/// A text file that is not YAML, in any of the encodings that YAML may have.
#[cfg(feature = "pod")]
pub(crate) fn text(bytes: &[u8]) -> Option<String> {
    let (text, fault) = decode(bytes, &Limits::default());
    fault.is_none().then_some(text)
}

/// The text up to the first fault, and that fault.
fn decode(bytes: &[u8], limits: &Limits) -> (String, Option<Fault>) {
    let fail = |text: String, code, message: String, help| {
        let offset = text.len();
        (text, Some(Fault { code, offset, message, help }))
    };
    let most = limits.input_bytes.min(u32::MAX as usize);
    if bytes.len() > most {
        let message = format!("the input is larger than the limit of {most} bytes (`input_bytes`)");
        return fail(String::new(), Code::Limit, message, None);
    }
    let save_as_utf8 = Some("save the file as UTF-8");
    let (units, unit): (_, fn(_) -> u16) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return fail(String::new(), Code::Encoding, "the text is UTF-32".to_owned(), save_as_utf8);
        }
        [0xff, 0xfe, units @ ..] => (units, u16::from_le_bytes),
        [0xfe, 0xff, units @ ..] => (units, u16::from_be_bytes),
        [0, 1..=0x7f, 0, ..] | [1..=0x7f, 0, _, 0, ..] => {
            let message = "the text looks like UTF-16 without a byte order mark".to_owned();
            return fail(String::new(), Code::Encoding, message, save_as_utf8);
        }
        _ => {
            let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
            let Some(chunk) = bytes.utf8_chunks().next() else { return (String::new(), None) };
            let text = chunk.valid().to_owned();
            return match chunk.invalid() {
                [] => (text, None),
                [byte, ..] => fail(text, Code::Encoding, format!("byte {byte:#04x} is not UTF-8"), save_as_utf8),
            };
        }
    };
    let (pairs, odd) = units.as_chunks();
    let text: String = char::decode_utf16(pairs.iter().copied().map(unit)).map_while(Result::ok).collect();
    if odd.is_empty() && text.encode_utf16().count() == pairs.len() {
        return (text, None);
    }
    fail(text, Code::Encoding, "the UTF-16 text is damaged".to_owned(), save_as_utf8)
}

fn check_characters(text: &str) -> Result<(), Fault> {
    let forbidden = |c: char| {
        (c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}')) || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    let Some((offset, c)) = text.char_indices().find(|(_, c)| forbidden(*c)) else { return Ok(()) };
    Err(Fault {
        code: Code::Encoding,
        offset,
        message: format!("YAML does not allow the character U+{:04X}", u32::from(c)),
        help: Some("remove it, or write it as an escape in a double-quoted string"),
    })
}
