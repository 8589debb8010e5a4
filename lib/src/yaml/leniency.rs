//! Spellings that Go's parser takes and YAML 1.2 does not. Each is respelt in as many bytes, so that places stay true.

use granit_parser::ErrorKind;

/// `text` without the fault that the parser found at `offset`, if Go takes it.
pub(super) fn respell(text: &str, fault: &ErrorKind, offset: usize) -> Option<String> {
    let (before, rest) = text.split_at_checked(offset)?;
    let new = match fault {
        // `"a"# comment`
        ErrorKind::CommentNotSeparated if rest.starts_with('#') => {
            " ".repeat(rest.find(['\r', '\n']).unwrap_or(rest.len()))
        }
        // `[cat, -]`. The caller reads a scalar of one byte from the text as it was.
        ErrorKind::PlainScalarStartsWithDashFlowIndicator if rest.starts_with('-') => "_".to_owned(),
        // `"it\'s"`
        ErrorKind::UnknownQuotedScalarEscape => with_bare_apostrophes(rest)?,
        _ => return None,
    };
    Some([before, &new, &rest[new.len()..]].concat())
}

/// The double-quoted scalar that `text` starts with, and a space after it for each backslash that is dropped.
fn with_bare_apostrophes(text: &str) -> Option<String> {
    let (mut chars, mut scalar, mut dropped) = (text.strip_prefix('"')?.chars(), String::from('"'), 0);
    loop {
        match chars.next()? {
            '"' => return (dropped > 0).then(|| format!("{scalar}\"{}", " ".repeat(dropped))),
            '\\' => match chars.next()? {
                '\'' => {
                    scalar.push('\'');
                    dropped += 1;
                }
                escaped => scalar.extend(['\\', escaped]),
            },
            other => scalar.push(other),
        }
    }
}
