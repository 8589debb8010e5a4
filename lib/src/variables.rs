//! Filling `${{ NAME }}` and `REPLACE_WITH_NAME` inside scalars, after parsing, so that a value adds no structure.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::ops::Range;

use crate::diagnostic::{At, Code, Diagnostic, Path, Report, Severity, nearest, quoted};
use crate::yaml::{Dialect, Node, Reader, Source, Tag, UnknownKey, Value};
use crate::{Error, Input, Limits, Options};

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

const WORD_PREFIX: &str = "REPLACE_WITH_";

pub(crate) enum Marker<'a> {
    /// `${{ NAME }}`
    Braced(&'a str),
    /// `REPLACE_WITH_NAME`
    Word(&'a str),
    /// `$${{`, or `${{ 'text' }}`
    Literal(&'a str),
    /// `${{` and anything else.
    Malformed,
}

impl Marker<'_> {
    pub(crate) fn name(&self) -> Option<&str> {
        if let Self::Braced(name) | Self::Word(name) = self { Some(name) } else { None }
    }
}

/// The markers in `text`, each with its bytes.
pub(crate) fn markers(text: &str) -> impl Iterator<Item = (Range<usize>, Marker<'_>)> {
    let mut end = 0;
    text.match_indices(['$', 'R']).filter_map(move |(start, _)| {
        let (marker, rest) = marker_at(text.get(start..).filter(|_| start >= end)?)?;
        end = text.len() - rest.len();
        Some((start..end, marker))
    })
}

/// The marker that `text` starts with, and what follows it.
fn marker_at(text: &str) -> Option<(Marker<'_>, &str)> {
    fn split_name(text: &str) -> (&str, &str) {
        let length =
            text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')).count();
        text.split_at(text[..length].trim_end_matches('-').len())
    }
    if let Some(rest) = text.strip_prefix("$${{") {
        return Some((Marker::Literal("${{"), rest));
    }
    if let Some((name, rest)) = text.strip_prefix(WORD_PREFIX).map(split_name) {
        return (!name.is_empty()).then_some((Marker::Word(name), rest));
    }
    let opened = text.strip_prefix("${{")?;
    let inside = opened.trim_start_matches(' ');
    let (marker, rest) =
        match (inside.strip_prefix('\'').and_then(|quoted| quoted.split_once('\'')), split_name(inside)) {
            (Some((literal, rest)), _) => (Marker::Literal(literal), rest),
            (None, ("", _)) => return Some((Marker::Malformed, opened)),
            (None, (name, rest)) => (Marker::Braced(name), rest),
        };
    Some(rest.trim_start_matches(' ').strip_prefix("}}").map_or((Marker::Malformed, opened), |rest| (marker, rest)))
}

impl Options {
    /// `document` with its placeholders filled, if there are variables. Their names are added to `used`.
    pub(crate) fn fill_variables(
        &self,
        source: &Source,
        document: &Node,
        used: &mut BTreeSet<String>,
        report: &mut Report,
    ) -> Node {
        let Some(variables) = &self.variables else { return document.clone() };
        let room = Some(self.limits.embedded_bytes);
        Filler { variables, source, used, report, room, reported: HashSet::new() }.node(document, At::Root)
    }

    pub(crate) fn report_unused_variables(&self, used: &BTreeSet<String>, report: &mut Report) {
        // A file that could not be read may be the one that uses them.
        if !report
            .iter()
            .any(|found| matches!(found.code, Code::Syntax | Code::Encoding | Code::Template | Code::UnknownSpec))
        {
            let unused =
                self.variables.iter().flat_map(|variables| &variables.0).filter(|(name, _)| !used.contains(*name));
            unused.for_each(|(_, variable)| _ = report.push(variable.unused.clone()));
        }
    }
}

struct Filler<'a> {
    variables: &'a Variables,
    source: &'a Source,
    used: &'a mut BTreeSet<String>,
    report: &'a mut Report,
    /// The bytes that values may still add.
    room: Option<usize>,
    /// The starts of scalars with faults, which aliases repeat.
    reported: HashSet<u32>,
}

impl Filler<'_> {
    fn node(&mut self, node: &Node, at: At<'_>) -> Node {
        let value = match &node.value {
            Value::Scalar(..) => return self.scalar(node, at, true),
            Value::Sequence(_) => {
                Value::Sequence(at.each(node.items()).map(|(at, item)| self.node(item, at)).collect())
            }
            Value::Mapping(entries) => {
                let fill_entry = |(key, value): &(Node, Node)| {
                    let at = at.key(key.text().unwrap_or_default());
                    (self.scalar(key, at, false), self.node(value, at))
                };
                Value::Mapping(entries.iter().map(fill_entry).collect())
            }
        };
        Node { value, span: node.span }
    }

    fn scalar(&mut self, node: &Node, at: At<'_>, may_have_type: bool) -> Node {
        let Value::Scalar(text, tag) = &node.value else { return node.clone() };
        let (mut filled, mut copied, mut unfilled) = (String::new(), 0, Vec::new());
        for (range, marker) in markers(text) {
            let (value, end) = match (&marker, self.variables.find(&marker)) {
                (Marker::Literal(literal), _) => (*literal, range.end),
                (_, Some((name, variable))) => {
                    self.used.insert(name.clone());
                    (variable.value.as_str(), range.end - marker.name().map_or(0, |word| word.len() - name.len()))
                }
                (_, None) => {
                    unfilled.push((range, marker));
                    continue;
                }
            };
            if !self.has_room(value.len(), at) {
                return node.clone();
            }
            filled.extend([&text[copied..range.start], value]);
            copied = end;
        }
        if !unfilled.is_empty() && self.reported.insert(node.span.start) {
            unfilled.into_iter().for_each(|(range, marker)| self.refuse(node, range, &marker, at));
        }
        if copied == 0 {
            return node.clone();
        }
        let mut filled = Node { value: Value::Scalar((filled + &text[copied..]).into(), *tag), span: node.span };
        // A value can be a mode or a boolean, but cannot make its key absent or merge another mapping in.
        if let (true, Value::Scalar(_, tag @ Tag::Plain)) = (filled.is_null() || !may_have_type, &mut filled.value) {
            *tag = Tag::Text;
        }
        filled
    }

    fn has_room(&mut self, bytes: usize, at: At<'_>) -> bool {
        if self.room.is_some_and(|room| room < bytes) {
            self.report.error(
                Code::Limit,
                at,
                "the values fill in more than the limit on embedded bytes (`embedded_bytes`)",
            );
        }
        self.room = self.room.and_then(|room| room.checked_sub(bytes));
        self.room.is_some()
    }

    fn refuse(&mut self, scalar: &Node, range: Range<usize>, marker: &Marker<'_>, at: At<'_>) {
        if self.report.is_full(Severity::Error) {
            return;
        }
        let (message, help) = match marker.name() {
            None => (
                "this `${{` starts no placeholder".to_owned(),
                "write `${{ NAME }}`, or `$${{` for the text `${{`".to_owned(),
            ),
            Some(name) => (
                format!("the placeholder {} has no value", quoted(name)),
                match nearest(name, self.variables.0.keys().map(String::as_str)) {
                    Some(known) => format!("did you mean {}?", quoted(known)),
                    None => format!("give it one with `--set {name}=…`"),
                },
            ),
        };
        self.report.error(Code::Placeholder, at, message).span(self.source.span_within(scalar, range)).help(help);
    }
}
