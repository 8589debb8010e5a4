//! What is wrong with an input, and where: plain data, no rendering.

mod code;
mod path;
mod report;
mod wording;

use std::fmt;

pub use code::{Code, UnknownCode};
pub(crate) use path::{At, Path, Step};
pub(crate) use report::Report;
pub use report::{Checked, Error};
pub(crate) use wording::{nearest, one_of, quoted};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Something to know. It fails nothing.
    Note,
    /// A likely mistake. It fails [`Checked::strict`].
    Warning,
    /// A certain failure.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One finding about an input.
///
/// It displays as one line: `error at $.storage.files.0.path, line 6 col 13: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// Its kind, which is stable across releases.
    pub code: Code,
    /// What is wrong. The wording may change.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The name of the input, if it has one.
    pub file: Option<String>,
    /// The place in the text. A config built from values has none.
    pub position: Option<Position>,
    pub(crate) path: Path,
    /// The exact bytes meant, where the path would be too coarse.
    pub(crate) span: Option<Span>,
    /// Whether the one-line form leaves out the entry and its field, which the line and the message give.
    pub(crate) names_list: bool,
}

/// A place in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The line's text, or the part around the column if the line is long. Empty if it may hold a secret.
    pub excerpt: String,
    /// The bytes of `excerpt` that are meant.
    pub highlight: std::ops::Range<usize>,
}

/// A range of bytes in a decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { start: narrow(start), end: narrow(end) }
    }
}

impl Diagnostic {
    /// A diagnostic about an input as a whole.
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        let (message, path) = (message.into(), Path::default());
        Self { severity, code, message, help: None, file: None, position: None, path, span: None, names_list: false }
    }

    /// The place in the config's structure, such as `$.storage.files.0.path`.
    pub fn path(&self) -> String {
        self.path.to_string()
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Keeps the place but not the text there, which may be a secret.
    pub(crate) fn hide_excerpt(&mut self) {
        if let Some(position) = &mut self.position {
            (position.excerpt, position.highlight) = (String::new(), 0..0);
        }
    }

    pub(crate) fn span(&mut self, span: Span) -> &mut Self {
        self.span = Some(span);
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.path.0.len().saturating_sub(if self.names_list && self.position.is_some() { 2 } else { 0 });
        write!(f, "{} at {}", self.severity, Path(self.path.0[..shown].to_vec()))?;
        if let Some(Position { line, column, .. }) = &self.position {
            write!(f, ", line {line} col {column}")?;
        }
        write!(f, ": {}", self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}
