//! The usual causes behind a confusing fault, found in the text around it.

use crate::diagnostic::{Code, Diagnostic};

/// Bounds the search, so that many faults on one endless line stay cheap.
const REACH: usize = 2000;

/// Adds the likely cause of a fault at `offset` to `diagnostic`, and returns where that cause is.
pub(super) fn explain(text: &str, offset: usize, diagnostic: &mut Diagnostic) -> Option<usize> {
    // After a syntax error the parser stops some way past the cause; other faults are on the very line.
    let lines_back = match diagnostic.code {
        Code::Syntax => 3,
        Code::WrongType | Code::UnknownKey | Code::UnknownSpec | Code::WrongDocument => 0,
        _ => return None,
    };
    let from = text.ceil_char_boundary(offset.saturating_sub(REACH));
    let to = text.floor_char_boundary(offset + REACH);
    let mut end = text[offset..to].find('\n').map_or(to, |length| offset + length);
    // A tab that starts a line is reported where the unquoted value before it starts.
    if diagnostic.message.contains("plain scalar, found a tab") {
        let tab = offset
            + text[offset..to].find('\n').and_then(|newline| Some(newline + text[offset + newline..to].find('\t')?))?;
        end = tab + 1;
    }
    for _ in 0..=lines_back {
        let start = text[from..end].rfind('\n').map_or(from, |newline| from + newline + 1);
        if let Some((column, code, help)) = cause_in(&text[start..end], diagnostic) {
            diagnostic.code = code;
            diagnostic.help(help);
            return Some(start + column);
        }
        end = start.checked_sub(1).filter(|end| *end >= from)?;
    }
    None
}

fn cause_in(line: &str, diagnostic: &Diagnostic) -> Option<(usize, Code, &'static str)> {
    let code = diagnostic.code;
    let content = line.trim_start_matches([' ', '\t']);
    let indent = line.len() - content.len();
    let marker = ["{{", "{%", "<%", "%{"].iter().filter_map(|marker| line.find(marker)).min();
    if content.starts_with('#') {
        None
    } else if content.starts_with("```") || content.starts_with("~~~") {
        Some((indent, code, "this is a Markdown code fence; remove it and the one that closes it"))
    } else if let Some(column) = line.find(['\u{a0}', '\u{202f}', '\u{2007}']) {
        Some((column, code, "this is a non-breaking space, as pasted from a web page; use ordinary spaces"))
    } else if let Some(column) = line.find(['\u{200b}', '\u{2028}', '\u{2029}', '\u{2060}', '\u{feff}']) {
        Some((column, code, "there is an invisible character here; delete it"))
    } else if let Some(column) = line[..indent].find('\t').filter(|_| code == Code::Syntax) {
        Some((column, code, "YAML is indented with spaces, not tabs"))
    } else if let Some(column) = line.find("${{").filter(|_| code == Code::Syntax) {
        Some((column, code, "inside `[ ]` or `{ }`, a placeholder needs quotes around it"))
    } else if let Some(column) = line.find("${{") {
        let is_unfilled = diagnostic.message.contains("${{");
        is_unfilled.then_some((column, code, "this placeholder gets its value from `--set` or `--values`"))
    } else if let Some(column) = marker.filter(|_| code != Code::UnknownKey) {
        Some((column, Code::Template, "this is an unrendered template; render it first"))
    } else if content.starts_with(['–', '—', '•']) {
        Some((indent, code, "a list item starts with a plain `-`"))
    } else {
        line.find(['“', '”', '‘', '’']).map(|column| (column, code, "these are typographic quotes; use plain ones"))
    }
}
