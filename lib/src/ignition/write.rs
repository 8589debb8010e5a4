//! An Ignition config as Butane's JSON.

use std::fmt;

use super::Config;
use crate::encode::json;
use crate::spec::Feature;
use crate::yaml::{Node, Tag, Value, to_node};

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut node = to_node(self);
        if !self.ignition.version.has(Feature::UniformResources) {
            for list in ["merge", "replace"] {
                add_null_sources(&mut node, &["ignition", "config", list]);
            }
        }
        f.write_str(&json::write(&node, f.alternate(), &self.repairs))
    }
}

/// In Ignition 3.0, a child config without a source has `"source":null`.
fn add_null_sources(node: &mut Node, path: &[&str]) {
    let has_source = node.get("source").is_some();
    match (&mut node.value, path) {
        (Value::Mapping(entries), [key, rest @ ..]) => {
            let entry = std::sync::Arc::make_mut(entries).iter_mut().find(|(name, _)| name.text() == Some(key));
            entry.into_iter().for_each(|(_, value)| add_null_sources(value, rest));
        }
        (Value::Sequence(items), []) => {
            std::sync::Arc::make_mut(items).iter_mut().for_each(|item| add_null_sources(item, &[]))
        }
        (Value::Mapping(entries), []) if !has_source => {
            let source = (Node::scalar("source", Tag::Text), Node::scalar("null", Tag::Plain));
            *entries = std::iter::once(source).chain(entries.iter().cloned()).collect();
        }
        _ => {}
    }
}
