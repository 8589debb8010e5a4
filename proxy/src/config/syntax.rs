//! From the bytes of a config file to a [`Config`], or to an error that names the place.

use std::fmt;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Config, text};

/// Why a config was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub struct Invalid {
    line_and_column: Option<(usize, usize)>,
    cause: String,
}

impl From<String> for Invalid {
    fn from(cause: String) -> Self {
        Self { line_and_column: None, cause }
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.line_and_column {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.cause)
    }
}

/// Parses and validates a config file, without opening the files that it names.
pub fn parse(bytes: &[u8]) -> Result<Config, Invalid> {
    /// Read first, so that a newer file is refused for its version and not for its keys.
    #[derive(Deserialize)]
    struct Preamble {
        version: Option<i64>,
    }

    let text = text::decode(bytes)?;
    if text.trim_start().starts_with("```") {
        return Err(String::from("the file begins with a Markdown code fence; remove the ``` lines").into());
    }
    match deserialize::<Preamble>(&text)?.version {
        Some(1) => {}
        Some(other) => return Err(format!("version {other} is unknown; this program reads version 1").into()),
        None => return Err(String::from("`version` is missing; begin the file with `version = 1`").into()),
    }
    let config: Config = deserialize(&text)?;
    config.validate()?;
    Ok(config)
}

/// The `toml` crate's own rendering is avoided because it quotes the line, which may hold a password.
fn deserialize<T: DeserializeOwned>(text: &str) -> Result<T, Invalid> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let mut cause = without_quoted_string(error.message());
        let place = error.span().filter(|span| *span != (0..0)).and_then(|span| text.split_at_checked(span.start));
        let line_and_column = place.map(|(before, after)| {
            let line_start = before.rsplit('\n').next().unwrap_or_default();
            let mut line = line_start.chars().chain(after.chars().take_while(|&c| c != '\n'));
            if let Some((found, name)) = line.find_map(|c| Some((c, lookalike(c)?))) {
                cause = format!("{cause} (the line holds U+{:04X}, {name})", u32::from(found));
            }
            (before.matches('\n').count() + 1, line_start.chars().count() + 1)
        });
        Invalid { line_and_column, cause }
    })
}

/// Serde repeats a string that stands where a table or number belongs, such as `http_proxy = "http://me:pw@host"`.
fn without_quoted_string(message: &str) -> String {
    match message.strip_prefix("invalid type: string ").and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((_, "i64")) => "expected a whole number, without quotes".to_owned(),
        Some((_, expected)) => format!("invalid type: string, expected {expected}"),
        None => message.to_owned(),
    }
}

/// Names the characters that come with text pasted from a web page and look like ASCII, or like nothing.
fn lookalike(character: char) -> Option<&'static str> {
    match character {
        '\u{2018}'..='\u{201f}' => Some("a typographic quote"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some("a typographic dash"),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => Some("an invisible character"),
        _ if character.is_whitespace() && !character.is_ascii() => Some("a special space"),
        _ => None,
    }
}
