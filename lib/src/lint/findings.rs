//! Placing what the rules find in the user's files, so that one fault gives one diagnostic.

use std::collections::HashSet;

use super::contents::{Text, saved_wrongly};
use super::{placeholders, secrets};
use crate::diagnostic::{Code, Diagnostic, Path, Report, Severity, Span, Step};
use crate::load::{Loaded, Root};
use crate::rollout::refusals::Refusal;
use crate::yaml::{Node, Source};

/// A file, a line and a path. Not the column, which reading moves to the cause of a fault.
type Place = (Option<String>, Option<usize>, Path);

fn place_of(diagnostic: &Diagnostic) -> Place {
    (diagnostic.file.clone(), diagnostic.position.as_ref().map(|position| position.line), diagnostic.path.clone())
}

pub(super) struct Findings<'a> {
    allowed: &'a [Code],
    /// What reading and translating reported.
    read: Report,
    /// The places of its errors. What a rule finds there follows from them.
    refused: HashSet<Place>,
    /// Values that hold a placeholder.
    unfilled: HashSet<Place>,
    /// Diagnostics of `read` whose cause a rule names better.
    replaced: HashSet<(Place, Code)>,
    /// Several roles or pools lead back to the same line.
    seen: HashSet<(Place, String)>,
    report: Report,
}

impl<'a> Findings<'a> {
    pub(super) fn new(read: Report, allowed: &'a [Code]) -> Self {
        let refused = read.iter().filter(|found| found.severity == Severity::Error).map(place_of).collect();
        let (unfilled, replaced, seen, report) = Default::default();
        Self { allowed, read, refused, unfilled, replaced, seen, report }
    }

    /// Adds what was `found` in `config`, with paths that start at `root`.
    pub(super) fn add(&mut self, config: &Loaded, root: Root, found: Report) {
        for mut diagnostic in found {
            if self.wants(&diagnostic) {
                config.place(root, &mut diagnostic);
                self.push(diagnostic);
            }
        }
    }

    /// Adds what was `found` inside `text`, each with a span or position there, or with neither for the whole.
    pub(super) fn add_within(&mut self, config: &Loaded, text: &Text<'_>, found: Report) {
        if !found.iter().any(|diagnostic| self.wants(diagnostic)) {
            return;
        }
        let holder = Holder::of(config, text);
        // Contents that could not be read have a stand-in, and Butane has checked inline units and children.
        if self.refused.contains(&place_of(&holder.key)) {
            return;
        }
        let contents = String::from_utf8_lossy(&text.bytes);
        let line_starts: Vec<usize> =
            std::iter::once(0).chain(contents.match_indices('\n').map(|(end, _)| end + 1)).collect();
        let is_private = secrets::is_private(text, &contents);
        for mut diagnostic in found {
            if !self.wants(&diagnostic) {
                continue;
            }
            let mut place = text.name.clone();
            let mut exact = None;
            if let Some(line) = Line::of(&mut diagnostic, &contents, &line_starts) {
                if diagnostic.code != Code::Placeholder && placeholders::any_in(line.text) {
                    continue;
                }
                exact = holder.inline.and_then(|(source, scalar)| Some((source, line.span_in(source, scalar)?)));
                if exact.is_none() {
                    place = format!("line {} of {place}", line.number);
                }
                if is_private || secrets::may_be_in(line.text) {
                    secrets::leave_value_out(&mut diagnostic);
                }
            }
            diagnostic.help = saved_wrongly(&text.bytes).map(str::to_owned).or(diagnostic.help);
            let field = if diagnostic.path.0.is_empty() { String::new() } else { format!(" at {}", diagnostic.path) };
            diagnostic.message = format!("in {place}{field}: {}", diagnostic.message);
            let Diagnostic { file, position, path, .. } = holder.key.clone();
            (diagnostic.file, diagnostic.position, diagnostic.path) = (file, position, path);
            if let Some((source, span)) = exact {
                diagnostic.position = Some(source.position(span.start as usize, span.end as usize));
            }
            if is_private {
                diagnostic.hide_excerpt();
            }
            self.push(diagnostic);
        }
    }

    /// Adds a refusal of the operator's: as an error if one with its code `is_certain`, else as a warning.
    pub(super) fn refuse(&mut self, refusal: Refusal<'_>, is_certain: impl FnOnce(Code) -> bool) {
        if !self.report.is_full(Severity::Error) {
            let found = refusal.into_diagnostic();
            self.push(Diagnostic {
                severity: if is_certain(found.code) { Severity::Error } else { Severity::Warning },
                ..found
            });
        }
    }

    /// The files that have an error so far.
    pub(super) fn failed_files(&self) -> HashSet<Option<String>> {
        let errors = self.read.iter().chain(self.report.iter()).filter(|found| found.severity == Severity::Error);
        errors.map(|found| found.file.clone()).collect()
    }

    /// Adds a diagnostic that has its place.
    pub(super) fn push(&mut self, diagnostic: Diagnostic) {
        let place = place_of(&diagnostic);
        let follows = self.refused.contains(&place) || self.unfilled.contains(&place);
        // A decimal `644` has the sticky bit only by accident.
        if matches!(diagnostic.code, Code::DecimalMode | Code::Unsupported) {
            self.replaced.insert((place.clone(), Code::SpecialModeBits));
        }
        if self.wants(&diagnostic)
            && (!follows || diagnostic.code == Code::Placeholder)
            && self.seen.insert((place, diagnostic.message.clone()))
        {
            self.report.push(diagnostic);
        }
    }

    /// Drops any other diagnostic at the place of `value`, which holds a placeholder.
    pub(super) fn mark_unfilled(&mut self, value: &Diagnostic) {
        self.unfilled.insert(place_of(value));
    }

    /// Drops what reading reported with this `code` at this place of the Ignition config.
    pub(super) fn replace(&mut self, config: &Loaded, code: Code, at: impl Into<Path>) {
        if !self.report.is_full(Severity::Error) && !self.report.is_full(Severity::Warning) {
            let place = place_of(&placed(config, Root::Ignition, at.into()));
            self.refused.remove(&place);
            self.replaced.insert((place, code));
        }
    }

    fn wants(&self, diagnostic: &Diagnostic) -> bool {
        !self.allowed.contains(&diagnostic.code) && !self.report.is_full(diagnostic.severity)
    }

    pub(super) fn into_report(mut self) -> Report {
        self.read.retain(|found| {
            let place = place_of(found);
            (found.code == Code::Placeholder || !self.unfilled.contains(&place))
                && !self.replaced.contains(&(place, found.code))
                && !self.allowed.contains(&found.code)
        });
        let mut report = Report::default();
        report.absorb(self.read, secrets::conceal);
        report.absorb(self.report, secrets::conceal);
        report
    }
}

/// A diagnostic with no message, for its place alone.
fn placed(config: &Loaded, root: Root, path: Path) -> Diagnostic {
    let mut diagnostic = Diagnostic { path, ..Diagnostic::new(Severity::Note, Code::Skipped, "") };
    config.place(root, &mut diagnostic);
    diagnostic
}

pub(super) fn descend<'n>(node: &'n Node, path: &Path) -> Option<&'n Node> {
    path.0.iter().try_fold(node, |node, step| match step {
        Step::Key(key) => node.get(key),
        Step::Index(index) => node.items().nth(*index),
    })
}

/// Where the user gave some contents.
pub(super) struct Holder<'a> {
    key: Diagnostic,
    /// The value of that key, if it is the contents themselves.
    pub(super) inline: Option<(&'a Source, &'a Node)>,
}

impl<'a> Holder<'a> {
    pub(super) fn of(config: &'a Loaded, text: &Text<'_>) -> Self {
        let mut key = placed(config, Root::Ignition, text.at.clone());
        let found = config.documents().into_iter().find(|(source, ..)| source.name == key.file);
        let inline = found.and_then(|(source, document, _)| {
            let mut node = descend(document, &key.path)?;
            let keys = ["inline", "local", "source", "contents", "contents_local"];
            if let Some((name, value)) = keys.into_iter().find_map(|name| Some((name, node.get(name)?))) {
                (key.path, node) = (key.path.clone().key(name), value);
                source.place(Some(document), &mut key);
            }
            (node.text()?.as_bytes() == &*text.bytes).then_some((source, node))
        });
        Self { key, inline }
    }
}

/// The line of some contents that a fault is in.
struct Line<'a> {
    number: usize,
    /// Without its indentation, which in a YAML block is not all its own.
    text: &'a str,
    /// The offsets in the contents of `text` and of the fault.
    start: usize,
    fault: std::ops::Range<usize>,
}

impl<'a> Line<'a> {
    fn of(diagnostic: &mut Diagnostic, contents: &'a str, starts: &[usize]) -> Option<Self> {
        let (offset, length) = match (diagnostic.span.take(), diagnostic.position.take()) {
            (Some(span), _) => (span.start as usize, span.end.saturating_sub(span.start) as usize),
            (None, position) => {
                let position = position?;
                let start = starts.get(position.line - 1).copied().unwrap_or(contents.len());
                let column = contents[start..].char_indices().nth(position.column - 1);
                (column.map_or(contents.len(), |(at, _)| start + at), position.highlight.len())
            }
        };
        // A fault at the end belongs to the last line that has text.
        let offset = offset.min(contents.trim_end().len());
        let number = starts.partition_point(|start| *start <= offset);
        let whole = &contents[starts[number - 1]..starts.get(number).copied().unwrap_or(contents.len())];
        let start = starts[number - 1] + whole.len() - whole.trim_start().len();
        Some(Self { number, text: whole.trim(), start, fault: offset..offset + length })
    }

    /// The fault's bytes in `source`, unless escapes or folding disguise its line.
    fn span_in(&self, source: &Source, scalar: &Node) -> Option<Span> {
        let line = source.span_within(scalar, self.start..self.start + self.text.len());
        let shift = |offset: usize| line.start as usize + offset.saturating_sub(self.start).min(self.text.len());
        let is_found = !self.text.is_empty() && (line.end - line.start) as usize == self.text.len();
        is_found.then(|| Span::new(shift(self.fault.start), shift(self.fault.end)))
    }
}
