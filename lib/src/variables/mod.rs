//! Values for placeholders, from calls and from files.

mod fill;
mod marker;

use std::collections::BTreeMap;
use std::fmt;

use marker::Marker;
#[cfg(feature = "lint")]
pub(crate) use marker::markers;

use crate::diagnostic::{At, Code, Diagnostic, Path, Report, Severity, quoted};
use crate::yaml::{Dialect, Reader, Source, UnknownKey};
use crate::{Error, Input, Limits};

/// Values for a config's placeholders, `${{ NAME }}` and `REPLACE_WITH_NAME`.
///
/// ```
/// use butane_rs::{Options, Variables};
///
/// let yaml = "{variant: fcos, version: 1.6.0, storage: {files: [{path: '/etc/${{ NAME }}'}]}}";
/// let options = Options::new().variables(Variables::new().with("NAME", "a: b"));
/// assert!(butane_rs::translate(yaml, &options)?.strict()?.to_string().contains(r#""path":"/etc/a: b""#));
/// # Ok::<(), butane_rs::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Variables(BTreeMap<String, Variable>);

#[derive(Clone)]
struct Variable {
    value: String,
    /// The warning to give if nothing uses it.
    unused: Diagnostic,
}

/// Values may be secrets.
impl fmt::Debug for Variables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

impl Variables {
    /// No values.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one value, in place of any earlier one.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let name = name.into();
        let unused =
            Diagnostic::new(Severity::Warning, Code::UnusedValue, format!("no placeholder is named {}", quoted(&name)));
        self.0.insert(name, Variable { value: value.into(), unused });
        self
    }

    /// Sets the values of a YAML or JSON mapping from names to scalars, each spelt as it is there.
    ///
    /// # Errors
    /// If `file` is anything else.
    pub fn with_file(mut self, file: &Input) -> Result<Self, Error> {
        let mut report = Report::default();
        let source = Source::yaml(file.name.as_deref(), &file.bytes, &Limits::default(), &mut report);
        for (source, document) in
            source.iter().flat_map(|source| source.documents.iter().map(move |node| (source, node)))
        {
            let mut found = Report::default();
            let values: Option<BTreeMap<String, Option<String>>> =
                Reader::new(Dialect::Typed, &mut |_: UnknownKey, _| (), &mut found).read(document, At::Root);
            for (name, value) in values.into_iter().flatten() {
                let path = Path::default().key(name.clone());
                let Some(value) = value else {
                    found
                        .error(Code::Missing, path, format!("{} has no value", quoted(&name)))
                        .help("write `\"\"` for an empty one");
                    continue;
                };
                self = self.with(&name, value);
                if let Some(Variable { unused, .. }) = self.0.get_mut(&name) {
                    unused.path = path;
                    source.place(Some(document), unused);
                    unused.hide_excerpt();
                }
            }
            report.absorb(found, |diagnostic| {
                if document.text().is_some() {
                    diagnostic.message = "a values file is a mapping".to_owned();
                    diagnostic.help("write each line as `NAME: value`");
                }
                source.place(Some(document), diagnostic);
            });
        }
        Ok(report.finish(Some(self))?.ignore_warnings())
    }

    /// The value for a placeholder, with its name. `REPLACE_WITH_SITE-motd` may mean `SITE`, then `-motd`.
    fn find(&self, marker: &Marker<'_>) -> Option<(&String, &Variable)> {
        let Marker::Word(word) = marker else { return self.0.get_key_value(marker.name()?) };
        let starts_suffix = |(at, _): &(usize, &str)| word[at + 1..].starts_with(|c: char| c.is_ascii_lowercase());
        let shorter = word.rmatch_indices('-').filter(starts_suffix).map(|(at, _)| &word[..at]);
        std::iter::once(*word).chain(shorter).find_map(|name| self.0.get_key_value(name))
    }
}
