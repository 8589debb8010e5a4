//! Collecting a run's diagnostics, showing them once at its end, and deciding its exit status.

mod forms;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use butane_rs::{Checked, Code, Diagnostic, Error, Severity};
pub(crate) use forms::{inert, inert_json};

use crate::args::{DiagnosticArgs, Form};

pub(crate) enum Outcome {
    Success,
    Failure,
    /// For `diff`, whose failure means that there are differences.
    Trouble,
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> Self {
        Self::from(outcome as u8)
    }
}

pub(crate) struct Reporter<'a> {
    args: &'a DiagnosticArgs,
    diagnostics: Vec<Diagnostic>,
    /// How many configs were read. Butane's one-line form names no file, which will do only for one.
    pub(crate) inputs: usize,
}

impl<'a> Reporter<'a> {
    /// Runs `job`, which gives `None` to fail, and shows what it reported on standard error.
    pub(crate) fn run(args: &'a DiagnosticArgs, job: impl FnOnce(&mut Self) -> Option<()>) -> Outcome {
        let mut reporter = Self { args, diagnostics: Vec::new(), inputs: 0 };
        let outcome = job(&mut reporter).map_or(Outcome::Failure, |()| Outcome::Success);
        // If standard error is gone, there is nowhere left to say so.
        _ = io::stderr().write_all(reporter.text(io::stderr().is_terminal()).as_bytes());
        outcome
    }

    /// As [`Self::run`], for a command whose diagnostics are its output.
    pub(crate) fn run_to_stdout(args: &'a DiagnosticArgs, job: impl FnOnce(&mut Self) -> Option<()>) -> Outcome {
        let mut reporter = Self { args, diagnostics: Vec::new(), inputs: 0 };
        let done = job(&mut reporter);
        let shown = crate::output::write(None, reporter.text(io::stdout().is_terminal()).as_bytes());
        match shown {
            Ok(()) => done.map_or(Outcome::Failure, |()| Outcome::Success),
            Err(error) => Self::run(args, |reporter| reporter.ok(Err(error))),
        }
    }

    /// The value, or `None` after keeping the error.
    pub(crate) fn ok<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.diagnostics.extend_from_slice(error.diagnostics())).ok()
    }

    /// The value, unless there is an error, or a warning under `--strict`.
    pub(crate) fn accept<T>(&mut self, result: Result<Checked<T>, Error>) -> Option<T> {
        let (value, diagnostics) = self.ok(result)?.into_parts();
        self.diagnostics.extend(diagnostics);
        (!self.fails_for_warnings()).then_some(value)
    }

    /// Reports an error about a file as a whole, and gives `None`.
    pub(crate) fn fail<T>(&mut self, code: Code, file: Option<&Path>, message: String) -> Option<T> {
        self.ok(Err(about(Severity::Error, code, file, message).into()))
    }

    /// Reports a warning about a file as a whole, and gives `None` under `--strict`.
    pub(crate) fn warn(&mut self, code: Code, file: &Path, message: String) -> Option<()> {
        self.diagnostics.push(about(Severity::Warning, code, Some(file), message));
        (!self.args.strict).then_some(())
    }

    fn fails_for_warnings(&self) -> bool {
        self.args.strict
            && self.diagnostics.iter().map(|diagnostic| diagnostic.severity).max() == Some(Severity::Warning)
    }

    fn text(&self, is_terminal: bool) -> String {
        let color = self.args.color.applies(is_terminal);
        let each = |form: &dyn Fn(&Diagnostic) -> String| self.diagnostics.iter().map(form).collect::<String>();
        let verdict = if self.fails_for_warnings() { "failed: --strict does not allow warnings\n" } else { "" };
        match self.args.diagnostics {
            Form::Json => forms::json(&self.diagnostics),
            Form::Github => each(&forms::github),
            Form::Text if self.args.raw_errors => {
                each(&|diagnostic| forms::one_line(diagnostic, self.inputs > 1)) + verdict
            }
            Form::Text => each(&|diagnostic| forms::excerpt(diagnostic, color)) + verdict,
        }
    }
}

pub(crate) fn io_error(verb: &str, name: &str, error: &io::Error) -> Error {
    io_fault(verb, name, error).into()
}

pub(crate) fn io_fault(verb: &str, name: &str, error: &io::Error) -> Diagnostic {
    about(Severity::Error, Code::Io, Some(Path::new(name)), format!("cannot {verb} {name}: {error}"))
}

fn about(severity: Severity, code: Code, file: Option<&Path>, message: String) -> Diagnostic {
    let mut diagnostic = Diagnostic::new(severity, code, message);
    diagnostic.file = file.map(|file| file.to_string_lossy().into_owned());
    diagnostic
}
