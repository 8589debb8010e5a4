//! Go's strings may hold any bytes; ours may not.

use std::collections::{BTreeMap, BTreeSet};

/// Remembers which U+FFFD in a string stand for bytes that were not UTF-8.
///
/// Go's JSON writes those as an escape and a real U+FFFD as it is, so a Latin-1 unit file needs this to come
/// out the same.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Repairs(BTreeMap<String, BTreeSet<usize>>);

impl Repairs {
    /// `bytes` as text, with U+FFFD for each byte that is not UTF-8.
    pub(crate) fn text(&mut self, bytes: Vec<u8>) -> String {
        String::from_utf8(bytes).unwrap_or_else(|error| {
            let (mut text, mut offsets) = (String::new(), BTreeSet::new());
            for chunk in error.as_bytes().utf8_chunks() {
                text.push_str(chunk.valid());
                for _ in chunk.invalid() {
                    offsets.insert(text.len());
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
            self.0.insert(text.clone(), offsets);
            text
        })
    }

    pub(crate) fn offsets_in(&self, text: &str) -> Option<&BTreeSet<usize>> {
        self.0.get(text)
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}
