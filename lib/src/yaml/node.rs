//! A YAML tree whose scalars keep their spelling, since the field's type decides how one is read.

use std::collections::HashSet;
use std::sync::Arc;

use crate::diagnostic::{Path, Span, Step};

/// Children are shared, so an alias costs one pointer until it is read.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) value: Value,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Scalar(Arc<str>, Tag),
    Sequence(Arc<[Node]>),
    Mapping(Arc<[Entry]>),
}

impl Value {
    /// The mapping of keys and values that alternate in `children`.
    pub(super) fn pairs(children: Vec<Node>) -> Self {
        let mut children = children.into_iter();
        Self::Mapping(std::iter::from_fn(|| children.next().zip(children.next())).collect())
    }
}

pub(crate) type Entry = (Node, Node);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    /// Unquoted and untagged: its spelling gives its type.
    Plain,
    /// Quoted, a block, or tagged as a string.
    Text,
    /// Base64 of any bytes.
    Binary,
    /// A decimal integer that people read best in octal.
    Octal,
    /// Tagged with a type that its spelling does not have.
    Mistagged,
}

/// What is wrong with a mapping's keys.
pub(crate) enum KeyFault<'a> {
    Repeated(&'a Node),
    NotScalar(&'a Node),
    MergesNoMapping(&'a Node),
}

impl Node {
    pub(crate) fn new(value: Value) -> Self {
        Self { value, span: Span::default() }
    }

    pub(crate) fn scalar(text: impl Into<Arc<str>>, tag: Tag) -> Self {
        Self::new(Value::Scalar(text.into(), tag))
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(&self.value, Value::Scalar(text, Tag::Plain) if super::scalar::is_null(text))
    }

    /// A scalar's spelling.
    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    /// A mapping's entries with `<<` resolved: own keys win, then the earlier source. Of a repeated key, the last.
    pub(crate) fn entries<'a>(&'a self, on_fault: &mut dyn FnMut(KeyFault<'a>)) -> Vec<(&'a str, &'a Entry)> {
        let Value::Mapping(own) = &self.value else { return Vec::new() };
        let mut entries = Vec::with_capacity(own.len());
        let mut merged = None;
        let mut seen = HashSet::new();
        for (index, entry @ (key, value)) in own.iter().enumerate().rev() {
            let Some(name) = key.text() else {
                on_fault(KeyFault::NotScalar(key));
                continue;
            };
            let later = || own[index + 1..].iter().map(|(key, _)| key).find(|key| key.text() == Some(name));
            // Hashing pays only for mappings far larger than any struct.
            let may_repeat = own.len() < 32 || !seen.insert(name);
            match if may_repeat { later() } else { None } {
                Some(repeat) => on_fault(KeyFault::Repeated(repeat)),
                None if name == "<<" && matches!(key.value, Value::Scalar(_, Tag::Plain)) => merged = Some(value),
                None => entries.push((name, entry)),
            }
        }
        entries.reverse();

        let Some(merged) = merged else { return entries };
        let sources = if let Value::Sequence(sources) = &merged.value { sources } else { std::slice::from_ref(merged) };
        let mut seen: HashSet<&str> = entries.iter().map(|(name, _)| *name).collect();
        for source in sources {
            if !matches!(source.value, Value::Mapping(_)) {
                on_fault(KeyFault::MergesNoMapping(source));
            }
            entries.extend(source.entries(on_fault).into_iter().filter(|(name, _)| seen.insert(name)));
        }
        entries
    }

    fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries(&mut |_| ()).into_iter().find(|(name, _)| *name == key).map(|(_, entry)| entry)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// A sequence's items. Null ones are dropped, and do not count in paths.
    pub(crate) fn items(&self) -> impl Iterator<Item = &Self> {
        let items = if let Value::Sequence(items) = &self.value { &items[..] } else { &[] };
        items.iter().filter(|item| !item.is_null())
    }

    /// The text that best stands for `path`, and how many of its steps exist.
    pub(crate) fn locate(&self, path: &Path) -> (Span, usize) {
        let (mut node, mut span, mut depth) = (self, self.span, 0);
        for step in &path.0 {
            let found = match step {
                Step::Index(index) => node.items().nth(*index).map(|item| (item, item.span)),
                Step::Key(key) => node.entry(key).map(|(key, value)| {
                    let on_one_line = value.text().is_some_and(|text| !text.contains('\n')) && !value.is_null();
                    (value, if on_one_line { value.span } else { key.span })
                }),
            };
            let Some(found) = found else { break };
            (node, span) = found;
            depth += 1;
        }
        (span, depth)
    }
}
