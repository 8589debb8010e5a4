//! Finding `${{ NAME }}` and `REPLACE_WITH_NAME` in text.

use std::ops::Range;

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
