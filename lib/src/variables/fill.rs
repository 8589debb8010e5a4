//! Filling placeholders inside scalars, after parsing, so that a value adds no structure.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::Variables;
use super::marker::{Marker, markers};
use crate::Options;
use crate::diagnostic::{At, Code, Report, Severity, nearest, quoted};
use crate::yaml::{Node, Source, Tag, Value};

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
