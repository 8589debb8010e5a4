//! What will fail on a node, found before the rollout.
//!
//! ```
//! use butane_rs::lint::Linter;
//! use butane_rs::{Code, Input, Options};
//!
//! let yaml = "{variant: fcos, version: 1.6.0, storage: {files: [{path: /usr/bin/tool}]}}";
//! let inputs = [Input::new("node.bu", yaml)];
//! let error = Linter::new().check(&inputs, &Options::new()).unwrap_err();
//! assert_eq!(error.diagnostics()[0].code, Code::ReadOnlyPath);
//!
//! Linter::new().allow(Code::ReadOnlyPath).check(&inputs, &Options::new())?.strict()?;
//! # Ok::<(), butane_rs::Error>(())
//! ```

mod accounts;
mod contents;
mod credentials;
mod encryption;
mod findings;
mod metadata;
mod operator;
mod os;
mod paths;
mod placeholders;
mod pools;
mod secrets;
mod syntax;
mod units;

use std::collections::HashSet;

use findings::Findings;
use os::Os;

use crate::diagnostic::{Path, Report};
use crate::load::{Loaded, Root, load};
use crate::rollout::Release;
use crate::{Checked, Code, Error, Input, Options, Output, Severity, ignition, translate_each};

/// Finds what translation accepts and a node or cluster will not.
///
/// An error is a certain failure, and a warning a likely one.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Linter {
    release: Option<Release>,
    allowed: Vec<Code>,
}

/// One config, and where it will run.
struct Subject<'a> {
    loaded: &'a Loaded,
    /// Empty for a MachineConfig that has none.
    config: &'a ignition::Config,
    os: &'static Os,
    /// Only a MachineConfig has one.
    release: Option<Release>,
}

impl Linter {
    /// Every rule. A MachineConfig is checked for the release of its Butane spec, or else for the newest.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks MachineConfigs for this release.
    pub fn release(self, release: Release) -> Self {
        Self { release: Some(release), ..self }
    }

    /// Leaves out the diagnostics with this code.
    pub fn allow(mut self, code: Code) -> Self {
        self.allowed.push(code);
        self
    }

    /// Checks Butane configs, MachineConfigs and Ignition configs: each alone, and those of one pool together.
    ///
    /// `options` say how Butane is translated, and the diagnostics include those of the translation.
    ///
    /// # Errors
    /// If any diagnostic is an error.
    pub fn check(&self, inputs: &[Input], options: &Options) -> Result<Checked<()>, Error> {
        self.run(inputs, options).finish(Some(()))
    }

    /// As [`translate_each`], with the diagnostics of [`Self::check`].
    ///
    /// # Errors
    /// As [`Self::check`]. An error of the translation itself cannot be allowed, since it leaves no output.
    pub fn translate_each(&self, inputs: &[Input], options: &Options) -> Result<Checked<Vec<Output>>, Error> {
        let translated = translate_each(inputs, options).map(Checked::ignore_warnings);
        let mut report = self.run(inputs, options);
        let errors = report.iter().filter(|found| found.severity == Severity::Error);
        let reported: HashSet<_> = errors.map(|found| (found.file.clone(), found.code)).collect();
        for refusal in translated.as_ref().err().into_iter().flat_map(Error::diagnostics) {
            // A placeholder stands for the errors that it causes.
            let is_reported = |code| reported.contains(&(refusal.file.clone(), code));
            if refusal.severity == Severity::Error && !is_reported(refusal.code) && !is_reported(Code::Placeholder) {
                secrets::conceal(report.push(refusal.clone()));
            }
        }
        report.finish(translated.ok())
    }

    fn run(&self, inputs: &[Input], options: &Options) -> Report {
        let mut read = Report::unbounded();
        let configs = load(inputs, options, Severity::Error, &mut read);
        // A failed `oc get` or build step leaves one, and must not pass for a clean config.
        for input in inputs.iter().filter(|input| input.bytes.trim_ascii().is_empty()) {
            let severity = if configs.is_empty() { Severity::Error } else { Severity::Warning };
            read.add(severity, Code::UnknownSpec, Path::default(), "the input is empty").file.clone_from(&input.name);
        }
        let mut findings = Findings::new(read, &self.allowed);
        let empty = ignition::Config::default();
        let subject = |loaded| Subject {
            loaded,
            config: loaded.ignition().unwrap_or(&empty),
            os: Os::of(loaded),
            release: loaded.machine_config().map(|_| Release::choose(self.release, [loaded])),
        };
        let subjects: Vec<Subject<'_>> = configs.iter().map(subject).collect();
        let mut declared = accounts::Declared::default();
        for subject in &subjects {
            let mut found = Report::unbounded();
            let texts = contents::decode(subject, &options.limits, &mut found);
            // First, since a placeholder explains whatever else is wrong with its value.
            placeholders::check(subject, &texts, options, &mut findings);
            for text in &texts {
                declared.add_text(text);
                syntax::check(subject, text, &options.limits, &mut findings);
                units::check(subject, text, &mut findings);
            }
            declared.add(subject.config);
            paths::check(subject, &mut found);
            findings.add(subject.loaded, Root::Ignition, found);
            credentials::check(subject, &mut findings);
            encryption::check(subject, &mut findings);
            metadata::check(subject, &mut findings);
            operator::check(subject, &mut findings);
        }
        subjects.iter().for_each(|subject| accounts::check(subject, &declared, &mut findings));
        pools::check(&configs, self.release, &options.limits, &mut findings);
        findings.into_report()
    }
}
