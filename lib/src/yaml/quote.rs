//! Choosing how a string is written. Frozen: for MachineConfigs these are Butane's choices.

use std::fmt::Write;

use super::Style;
use super::scalar::{self, Meaning};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Plain,
    Single,
    Double,
    Literal,
}

pub(super) fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Go's emitter leaves out everything past U+FFFF, so emoji are escaped.
fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

pub(super) fn choose(text: &str, style: Style) -> Quoting {
    let all_printable = || text.chars().all(|c| c == '\t' || is_printable(c));
    let breaks = || text.match_indices(is_break);
    let space_ends_line = || breaks().any(|(at, _)| text[..at].ends_with(' '));
    if style == Style::Lossless {
        let odd_break = breaks().any(|(_, found)| found != "\n");
        if odd_break || text.trim().is_empty() || matches!(text, "<<" | "=") {
            return Quoting::Double;
        }
        if text.contains('\n') && text.chars().all(|c| c == '\t' || c > '\u{ffff}' || is_printable(c)) {
            return Quoting::Literal;
        }
    }
    if text.contains('\n') {
        let fits_block = all_printable() && !text.ends_with(' ') && !space_ends_line();
        return if fits_block { Quoting::Literal } else { Quoting::Double };
    }
    let reads_as_other_type =
        scalar::meaning(text) != Meaning::Text || scalar::old_bool(text).is_some() || scalar::is_sexagesimal(text);
    if reads_as_other_type || text.contains('\t') || !all_printable() {
        return Quoting::Double;
    }
    if !text.is_ascii() && breaks().next().is_some() {
        let space_starts_line = breaks().any(|(at, found)| text[at + found.len()..].starts_with(' '));
        return if space_starts_line || space_ends_line() { Quoting::Double } else { Quoting::Single };
    }
    let has_indicator = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["---", "...", "- ", "? "].iter().any(|start| text.starts_with(start))
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #");
    if has_indicator { Quoting::Single } else { Quoting::Plain }
}

pub(super) fn write_double_quoted(out: &mut String, text: &str) {
    // Go looks for a byte order mark at the start of the string when it means to look at the current character.
    let escape_all = text.starts_with('\u{feff}');
    out.push('"');
    for c in text.chars() {
        if !escape_all && is_printable(c) && !is_break(c) && !matches!(c, '"' | '\\') {
            out.push(c);
            continue;
        }
        const NAMED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{a0}\u{2028}\u{2029}";
        const NAMES: &str = "0abtnvfre\"\\N_LP";
        _ = match (NAMED.chars().zip(NAMES.chars()).find(|(named, _)| *named == c), u32::from(c)) {
            (Some((_, name)), _) => write!(out, "\\{name}"),
            (None, code @ ..=0xff) => write!(out, "\\x{code:02X}"),
            (None, code @ ..=0xffff) => write!(out, "\\u{code:04X}"),
            (None, code) => write!(out, "\\U{code:08X}"),
        };
    }
    out.push('"');
}
