//! U+2028 and U+2029, which Go's parser takes for line breaks and ours for text.
//!
//! They pass only where both readings give the same value, so that no input gets other bytes than from Butane.

use std::ops::Range;

use granit_parser::ScalarStyle;

use super::source::Fault;
use crate::diagnostic::Code;

const SEPARATORS: [char; 2] = ['\u{2028}', '\u{2029}'];

pub(super) struct Separators<'a> {
    text: &'a str,
    /// The bytes of those that are yet to be checked, last first.
    pending: Vec<Range<usize>>,
}

impl<'a> Separators<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let found = (!text.is_ascii()).then(|| text.rmatch_indices(SEPARATORS).map(|(at, found)| at..at + found.len()));
        Self { text, pending: found.into_iter().flatten().collect() }
    }

    /// Checks those up to the end of the scalar at `scalar`. Those before it are in comments.
    pub(super) fn check_through(&mut self, scalar: Range<usize>, style: Option<ScalarStyle>) -> Result<(), Fault> {
        while let Some(at) = self.pending.pop_if(|at| at.end <= scalar.end) {
            let (before, after) = (&self.text[..at.start], &self.text[at.end..]);
            let ends_line = after.starts_with(['\r', '\n']);
            let blank = |c: char| matches!(c, ' ' | '\t' | '\r' | '\n');
            let reads_alike = match style.filter(|_| at.start >= scalar.start) {
                None => ends_line,
                Some(ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. }) => {
                    !before.ends_with(blank) && !after.starts_with(blank)
                }
                Some(ScalarStyle::Literal { .. }) => {
                    ends_line && !before.ends_with(blank) && !self.text[at.end..scalar.end].trim_start().is_empty()
                }
                Some(_) => false,
            };
            if !reads_alike {
                let message =
                    "there is a Unicode line separator here, which YAML parsers read in different ways".to_owned();
                let help = Some("delete it, or write `\\L` or `\\P` in a double-quoted string");
                return Err(Fault { code: Code::Encoding, offset: at.start, message, help });
            }
        }
        Ok(())
    }
}
