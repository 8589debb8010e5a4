//! A place in a manifest, and what is written there.
//!
//! Rules look at the tree and not at k8s-openapi's structs, whose fields depend on the version that the application
//! chose, and which keep no trace of a value of the wrong type.

use serde::de::DeserializeOwned;

use crate::diagnostic::{At, Path, Report};
use crate::yaml::{Dialect, Node, Reader, Value};

#[derive(Clone)]
pub(super) struct Field<'a> {
    /// Absent for a missing key and for null.
    pub(super) node: Option<&'a Node>,
    pub(super) path: Path,
}

impl<'a> Field<'a> {
    pub(super) fn root(node: &'a Node) -> Self {
        Self { node: Some(node), path: Path::default() }
    }

    /// The field below the dot-separated `keys`.
    pub(super) fn get(&self, keys: &'static str) -> Self {
        let node = keys.split('.').fold(self.node, |node, key| node?.get(key));
        Self { node, path: self.path.clone().join(&Path::of(keys).0) }
    }

    pub(super) fn items(&self) -> Vec<Self> {
        let items = self.node.into_iter().flat_map(Node::items).enumerate();
        items.map(|(index, item)| Self { node: Some(item), path: self.path.clone().index(index) }).collect()
    }

    pub(super) fn entries(&self) -> Vec<(&'a str, Self)> {
        let entries = self.node.into_iter().flat_map(|node| node.entries(&mut |_| ()));
        let field = |key: &str, value: &'a Node| Self {
            node: Some(value).filter(|value| !value.is_null()),
            path: self.path.clone().key(key.to_owned()),
        };
        entries.map(|(key, (_, value))| (key, field(key, value))).collect()
    }

    /// The fields that are set and match `pattern`: dot-separated keys, with `a|b` for either and `*` for each item.
    pub(super) fn select(&self, pattern: &'static str) -> Vec<Self> {
        pattern.split('.').fold(vec![self.clone()], |fields, step| {
            let below = |field: &Self| match step {
                "*" => field.items(),
                _ => step.split('|').map(|key| field.get(key)).filter(Self::is_set).collect(),
            };
            fields.iter().flat_map(below).collect()
        })
    }

    /// The value, if it has this type.
    pub(super) fn value<T: DeserializeOwned>(&self) -> Option<T> {
        let mut faults = Report::default();
        let value = Reader::new(Dialect::Kubernetes, &mut |_, _| (), &mut faults).read(self.node?, At::Root);
        value.filter(|_| !faults.has_errors())
    }

    /// The text, unless it is empty, which Kubernetes takes as unset.
    pub(super) fn text(&self) -> Option<&'a str> {
        self.node?.text().filter(|text| !text.is_empty() && self.value::<String>().is_some())
    }

    pub(super) fn integer(&self) -> Option<i64> {
        self.value()
    }

    pub(super) fn is_true(&self) -> bool {
        self.value() == Some(true)
    }

    pub(super) fn is_set(&self) -> bool {
        self.node.is_some()
    }

    /// Whether it is unset, or an empty text, list or mapping.
    pub(super) fn is_empty(&self) -> bool {
        self.node.is_none_or(|node| match &node.value {
            Value::Scalar(text, _) => text.is_empty(),
            Value::Sequence(items) => items.is_empty(),
            Value::Mapping(entries) => entries.is_empty(),
        })
    }

    /// The last key of its path.
    pub(super) fn key(&self) -> &str {
        self.path.keys().next_back().unwrap_or_default()
    }

    /// The containers of this pod spec, init containers first.
    pub(super) fn containers(&self) -> Vec<Self> {
        self.select("initContainers|containers.*")
    }

    /// This container's security setting `key`, or else that of the pod `spec`.
    pub(super) fn security(&self, spec: &Self, key: &'static str) -> Self {
        let own = self.get("securityContext").get(key);
        if own.is_set() { own } else { spec.get("securityContext").get(key) }
    }
}

impl From<&Field<'_>> for Path {
    fn from(field: &Field<'_>) -> Self {
        field.path.clone()
    }
}
