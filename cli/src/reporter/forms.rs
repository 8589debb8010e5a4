//! The forms that a diagnostic is shown in. In each, what the user wrote stays text.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use butane_rs::{Diagnostic, Position, Severity};
use serde::Serialize;

/// A fault further along its line gets no excerpt.
const WIDEST_LINE: usize = 10_000;

/// Whether a terminal would act on `c`, or reorder the line for it.
fn acts(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out every character that [`acts`].
pub(crate) fn inert(text: &str) -> String {
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The same JSON value, with escapes for the characters that [`acts`] and that serde_json leaves as they are.
pub(crate) fn inert_json(json: &str) -> String {
    json.chars()
        .map(|c| if acts(c) && c != '\n' { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() })
        .collect()
}

pub(super) fn one_line(diagnostic: &Diagnostic, name_file: bool) -> String {
    let file = diagnostic.file.as_ref().filter(|_| name_file).map(|file| format!(" (in {file})")).unwrap_or_default();
    inert(&format!("{diagnostic}{file}")) + "\n"
}

pub(super) fn excerpt(diagnostic: &Diagnostic, color: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(inert(&diagnostic.message)).id(diagnostic.code.name()));
    let file = inert(diagnostic.file.as_deref().unwrap_or("<generated>"));
    let path = Some(inert(&diagnostic.path())).filter(|path| path != "$");
    if let Some(position) = &diagnostic.position {
        // The renderer works out the column from the line, so what a long line's excerpt lacks is made up in spaces.
        let Position { line, column, excerpt, highlight, .. } = position;
        let lacking = column.saturating_sub(1 + excerpt.get(..highlight.start).unwrap_or_default().chars().count());
        group = if excerpt.is_empty() || lacking > WIDEST_LINE {
            group.element(Origin::path(file).line(*line).char_column(*column))
        } else {
            // It shows control characters as symbols, but not those of the C1 range.
            let text = " ".repeat(lacking) + &excerpt.replace(|c| ('\u{80}'..'\u{a0}').contains(&c), "¿");
            let annotation =
                AnnotationKind::Primary.span(lacking + highlight.start..lacking + highlight.end).label(path);
            group.element(Snippet::source(text).path(file).line_start(*line).annotation(annotation))
        };
    } else if let Some(path) = path {
        group = group.element(Origin::path(format!("{file} at {path}")));
    }
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(inert(help)));
    }
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n\n"
}

pub(super) fn json(diagnostics: &[Diagnostic]) -> String {
    #[derive(Serialize)]
    struct Entry<'a> {
        severity: String,
        code: &'a str,
        message: &'a str,
        help: Option<&'a str>,
        file: Option<&'a str>,
        line: Option<usize>,
        column: Option<usize>,
        path: String,
    }
    let entries = diagnostics.iter().map(|diagnostic| Entry {
        severity: diagnostic.severity.to_string(),
        code: diagnostic.code.name(),
        message: &diagnostic.message,
        help: diagnostic.help.as_deref(),
        file: diagnostic.file.as_deref(),
        line: diagnostic.position.as_ref().map(|position| position.line),
        column: diagnostic.position.as_ref().map(|position| position.column),
        path: diagnostic.path(),
    });
    inert_json(&serde_json::to_string(&entries.collect::<Vec<_>>()).unwrap_or_default()) + "\n"
}

pub(super) fn github(diagnostic: &Diagnostic) -> String {
    let data = |text: &str| inert(text).replace('%', "%25");
    let command = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let file =
        diagnostic.file.iter().map(|file| format!("file={},", data(file).replace(':', "%3A").replace(',', "%2C")));
    let position =
        diagnostic.position.iter().map(|position| format!("line={},col={},", position.line, position.column));
    let help: String = diagnostic.help.iter().map(|help| format!("%0Ahelp: {}", data(help))).collect();
    let place: String = file.chain(position).collect();
    format!("::{command} {place}title={}::{}{help}\n", diagnostic.code, data(&diagnostic.message))
}
