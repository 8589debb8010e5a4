//! Collecting diagnostics, and handing them to the caller with or without a result.

use std::fmt;

use super::{Code, Diagnostic, Path, Severity};

/// A result together with its warnings and notes.
///
/// The result is reachable only through a method that says what becomes of them.
#[derive(Clone, Debug)]
#[must_use = "the result may come with warnings"]
pub struct Checked<T> {
    value: T,
    diagnostics: Vec<Diagnostic>,
}

impl<T> Checked<T> {
    /// The result, if there is no warning. Notes are dropped.
    ///
    /// # Errors
    /// The warnings, if there are any.
    pub fn strict(self) -> Result<T, Error> {
        if self.diagnostics.iter().any(|diagnostic| diagnostic.severity >= Severity::Warning) {
            return Err(Error { diagnostics: self.diagnostics });
        }
        Ok(self.value)
    }

    /// The result and its warnings and notes.
    #[must_use]
    pub fn into_parts(self) -> (T, Vec<Diagnostic>) {
        (self.value, self.diagnostics)
    }

    /// The result alone.
    pub fn ignore_warnings(self) -> T {
        self.value
    }
}

/// Why there is no result: every fault that was found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The faults, with any warnings and notes found beside them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.diagnostics.iter().map(|diagnostic| match &diagnostic.file {
            Some(file) => format!("{file}: {diagnostic}"),
            None => diagnostic.to_string(),
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

/// Bounds the memory and time that an input made of faults can take.
const MOST_PER_SEVERITY: usize = 1000;

/// The diagnostics found so far.
#[derive(Default)]
pub(crate) struct Report {
    diagnostics: Vec<Diagnostic>,
    counts: [usize; 3],
    /// The last diagnostic that was dropped.
    overflow: Option<Diagnostic>,
    keeps_all: bool,
}

impl IntoIterator for Report {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.diagnostics.into_iter()
    }
}

impl Report {
    /// A report that is filtered later, so that what is filtered out cannot crowd out the rest.
    #[cfg(feature = "lint")]
    pub(crate) fn unbounded() -> Self {
        Self { keeps_all: true, ..Self::default() }
    }

    pub(crate) fn error(&mut self, code: Code, at: impl Into<Path>, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Error, code, at, message)
    }

    pub(crate) fn warning(&mut self, code: Code, at: impl Into<Path>, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Warning, code, at, message)
    }

    pub(crate) fn add(
        &mut self,
        severity: Severity,
        code: Code,
        at: impl Into<Path>,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.push(Diagnostic { path: at.into(), ..Diagnostic::new(severity, code, message) })
    }

    pub(crate) fn push(&mut self, diagnostic: Diagnostic) -> &mut Diagnostic {
        self.counts[diagnostic.severity as usize] += 1;
        if self.is_full(diagnostic.severity) {
            return self.overflow.insert(diagnostic);
        }
        self.diagnostics.push_mut(diagnostic)
    }

    /// Whether further diagnostics of this severity would be dropped, so that costly advice can be skipped.
    pub(crate) fn is_full(&self, severity: Severity) -> bool {
        !self.keeps_all && self.counts[severity as usize] > MOST_PER_SEVERITY
    }

    /// Takes over the diagnostics of `other`, after `place` has moved each to where the user will look.
    pub(crate) fn absorb(&mut self, other: Self, mut place: impl FnMut(&mut Diagnostic)) {
        for mut diagnostic in other.diagnostics {
            place(&mut diagnostic);
            self.push(diagnostic);
        }
        self.overflow = self.overflow.take().or(other.overflow);
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&Diagnostic) -> bool) {
        self.diagnostics.retain(keep);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The diagnostics in reading order: by line within each file, and files as they first came up.
    pub(crate) fn into_sorted(mut self) -> Vec<Diagnostic> {
        let mut files = Vec::new();
        self.diagnostics.sort_by_cached_key(|diagnostic| {
            let file = files.iter().position(|file| *file == diagnostic.file).unwrap_or_else(|| {
                files.push(diagnostic.file.clone());
                files.len() - 1
            });
            (file, diagnostic.position.as_ref().map_or((usize::MAX, 0), |position| (position.line, position.column)))
        });
        self.diagnostics.dedup();
        if self.overflow.is_some() {
            let message = format!("only the first {MOST_PER_SEVERITY} of each severity are listed");
            self.diagnostics.push(Diagnostic::new(Severity::Note, Code::Limit, message));
        }
        self.diagnostics
    }

    /// `value` is `None` only after an error was reported.
    pub(crate) fn finish<T>(self, value: Option<T>) -> Result<Checked<T>, Error> {
        let value = value.filter(|_| !self.has_errors());
        let diagnostics = self.into_sorted();
        match value {
            Some(value) => Ok(Checked { value, diagnostics }),
            None => Err(Error { diagnostics }),
        }
    }
}
