//! Describing how one field differs, without secrets and without cost.

use std::fmt::{Display, Write};

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::{Detail, Withheld};
use crate::rollout::secrets::{HIDDEN, before_secret, is_secret_text};

/// Contents past these are not compared line by line.
const LARGEST_TEXT: usize = 1 << 20;
const MOST_LINES: usize = 50_000;
const LARGEST_DIFF: usize = 128 << 10;

/// The fields that differ in one change. Each method adds nothing for equal sides.
pub(super) struct Details {
    pub(super) all: Vec<Detail>,
    show_secrets: bool,
}

impl Details {
    pub(super) fn new(show_secrets: bool) -> Self {
        Self { all: Vec::new(), show_secrets }
    }

    fn push(&mut self, field: &str, [old, new]: [Option<String>; 2], shown: Result<Option<String>, Withheld>) {
        let (withheld, diff) = (shown.as_ref().err().copied(), shown.ok().flatten());
        self.all.push(Detail { field: field.to_owned(), old, new, diff, withheld });
    }

    pub(super) fn value<T: Display + PartialEq>(&mut self, field: &str, sides: [Option<T>; 2]) {
        if sides[0] != sides[1] {
            let shown = sides.map(|side| side.map(|value| self.masked(&value.to_string(), before_secret)));
            self.push(field, shown, Ok(None));
        }
    }

    pub(super) fn secret(&mut self, field: &str, sides: [Option<&String>; 2]) {
        if self.show_secrets {
            self.value(field, sides);
        } else if sides[0] != sides[1] {
            self.push(field, sides.map(|side| side.map(|_| HIDDEN.to_owned())), Err(Withheld::Secret));
        }
    }

    /// Sides that are known to differ, though they may be described alike.
    pub(super) fn described(&mut self, field: &str, sides: [Option<String>; 2], withheld: Option<Withheld>) {
        let shown = sides.map(|side| side.map(|text| self.masked(&text, before_secret)));
        self.push(field, shown, withheld.map_or(Ok(None), Err));
    }

    pub(super) fn contents(&mut self, field: &str, sides: [Option<&[u8]>; 2], is_secret: bool) {
        if sides[0] == sides[1] {
            return;
        }
        let texts =
            sides.map(|side| std::str::from_utf8(side.unwrap_or_default()).ok().filter(|text| !text.contains('\0')));
        let shown = match texts {
            _ if is_secret && !self.show_secrets => Err(Withheld::Secret),
            [Some(old), Some(new)] => self.hunks([old, new], before_secret),
            _ => Err(Withheld::Binary),
        };
        self.push(field, sides.map(|side| side.map(|bytes| counted(bytes.len(), "byte"))), shown);
    }

    /// One item a line.
    pub(super) fn list<T: AsRef<str> + PartialEq>(&mut self, field: &str, sides: [&[T]; 2]) {
        if sides[0] != sides[1] {
            let lines = |items: &[T]| items.iter().map(|item| item.as_ref().replace('\n', "\\n") + "\n").collect();
            let texts: [String; 2] = sides.map(lines);
            let sizes = sides.map(|items| (!items.is_empty()).then(|| counted(items.len(), "item")));
            self.push(field, sizes, self.hunks(texts.each_ref().map(String::as_str), before_secret));
        }
    }

    /// Any part of an Ignition config, as JSON.
    pub(super) fn section<T: Serialize + PartialEq + Default>(&mut self, field: &str, sides: [&T; 2]) {
        if sides[0] == sides[1] {
            return;
        }
        let json = |side: &T| serde_json::to_string_pretty(side).ok().filter(|_| *side != T::default());
        let texts = sides.map(|side| json(side).map(|text| text + "\n"));
        // Keys and child configs are embedded here, and headers hold tokens.
        fn before_opaque(line: &str) -> Option<&str> {
            let opaque = ["\"source\": \"data:", "\"value\": ", "\"config\": \""]
                .into_iter()
                .any(|key| line.trim_start().starts_with(key));
            line.find(':').filter(|_| opaque).map(|colon| &line[..=colon]).or_else(|| before_secret(line))
        }
        let shown = self.hunks(texts.each_ref().map(|text| text.as_deref().unwrap_or_default()), before_opaque);
        self.push(field, texts.map(|text| text.map(|text| counted(text.lines().count(), "line"))), shown);
    }

    fn masked(&self, line: &str, before_secret: fn(&str) -> Option<&str>) -> String {
        before_secret(line)
            .filter(|_| !self.show_secrets)
            .map_or_else(|| line.to_owned(), |start| format!("{start}{HIDDEN}"))
    }

    fn hunks(&self, texts: [&str; 2], before_secret: fn(&str) -> Option<&str>) -> Result<Option<String>, Withheld> {
        if texts.iter().any(|text| text.len() > LARGEST_TEXT || text.lines().count() > MOST_LINES) {
            return Err(Withheld::Large);
        }
        if !self.show_secrets && texts.into_iter().any(is_secret_text) {
            return Err(Withheld::Secret);
        }
        // Only a line feed ends a line, so that a stray carriage return shows.
        let [old, new] = texts.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let (diff, mut out) = (TextDiff::from_slices(&old, &new), String::new());
        for hunk in diff.unified_diff().iter_hunks() {
            _ = writeln!(out, "{}", hunk.header());
            for change in hunk.iter_changes() {
                let line = change.value();
                let sign = match change.tag() {
                    ChangeTag::Equal => ' ',
                    ChangeTag::Delete => '-',
                    ChangeTag::Insert => '+',
                };
                _ = writeln!(out, "{sign}{}", self.masked(line.trim_end_matches('\n'), before_secret));
                if !line.ends_with('\n') {
                    out.push_str("\\ No newline at end of file\n");
                }
                if out.len() > LARGEST_DIFF {
                    return Err(Withheld::Large);
                }
            }
        }
        Ok(Some(out).filter(|out| !out.is_empty()))
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
