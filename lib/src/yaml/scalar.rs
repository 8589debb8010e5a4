//! What an unquoted scalar means. This is Go's mix of YAML 1.1 and 1.2.

use base64::Engine;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Timestamp,
    Text,
}

pub(super) fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// The spellings that are booleans only in YAML 1.1.
pub(super) fn old_bool(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

pub(super) fn meaning(text: &str) -> Meaning {
    match text {
        _ if is_null(text) => Meaning::Null,
        "true" | "True" | "TRUE" => Meaning::Bool(true),
        "false" | "False" | "FALSE" => Meaning::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Meaning::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Meaning::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Meaning::Float(f64::NEG_INFINITY),
        _ if text.starts_with('.') && !underscores_separate_digits(text) => Meaning::Text,
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) => Meaning::Text,
        _ if timestamp(text).is_some() => Meaning::Timestamp,
        _ => {
            let digits = text.replace('_', "");
            integer(&digits).map(Meaning::Int).or_else(|| float(&digits).map(Meaning::Float)).unwrap_or(Meaning::Text)
        }
    }
}

fn underscores_separate_digits(text: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    text.match_indices('_').all(|(at, _)| text[..at].ends_with(digit) && text[at + 1..].starts_with(digit))
}

fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.get(..2) {
        Some("0x" | "0X") => (16, &unsigned[2..]),
        Some("0o" | "0O") => (8, &unsigned[2..]),
        Some("0b" | "0B") => (2, &unsigned[2..]),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        // Go also takes the sign after these two prefixes.
        let allowed = text.starts_with("0o") || text.starts_with("0b");
        return i64::from_str_radix(digits, radix).ok().filter(|_| allowed).map(i128::from);
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    (unsigned == text || i64::try_from(value).is_ok()).then_some(value)
}

fn float(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Takes a number of one or two digits, at most `max`.
fn small_number(text: &str, max: u32) -> Option<(u32, &str)> {
    let length = text.bytes().take(2).take_while(u8::is_ascii_digit).count();
    text[..length].parse().ok().filter(|number| *number <= max).map(|number| (number, &text[length..]))
}

fn timestamp(text: &str) -> Option<()> {
    let (year, rest) = text.split_once('-')?;
    let year: u32 = year.parse().ok().filter(|_| year.len() == 4 && !year.starts_with('+'))?;
    let (month, rest) = small_number(rest, 12)?;
    let days = match month {
        0 => return None,
        2 if year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400)) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    let (_, rest) = small_number(rest.strip_prefix('-')?, days).filter(|(day, _)| *day > 0)?;
    if rest.is_empty() {
        return Some(());
    }
    let zoned = !rest.starts_with(' ');
    let time = if zoned { rest.strip_prefix(['T', 't'])? } else { rest.trim_start_matches(' ') };
    let (_, rest) = small_number(time, 23)?;
    let (_, rest) = small_number(rest.strip_prefix(':')?, 59)?;
    let (_, mut rest) = small_number(rest.strip_prefix(':')?, 59)?;
    let digit = |c: char| c.is_ascii_digit();
    if let Some(fraction) = rest.strip_prefix(['.', ',']).filter(|fraction| fraction.starts_with(digit)) {
        rest = fraction.trim_start_matches(digit);
    }
    if zoned && rest != "Z" {
        let (_, minutes) = small_number(rest.strip_prefix(['+', '-']).filter(|offset| offset.len() == 5)?, 24)?;
        return small_number(minutes.strip_prefix(':')?, 60)?.1.is_empty().then_some(());
    }
    (zoned || rest.is_empty()).then_some(())
}

/// Whether YAML 1.1 reads `text` as a number in base 60, like `12:30:45`.
pub(super) fn is_sexagesimal(text: &str) -> bool {
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let digits = |part: &str| part.bytes().all(|b| b.is_ascii_digit() || b == b'_');
    text.starts_with(|c: char| c.is_ascii_digit()) && {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        whole.split_once(':').is_some_and(|(first, rest)| {
            let place = |part| small_number(part, 59).is_some_and(|(_, rest)| rest.is_empty());
            digits(first) && digits(fraction) && rest.split(':').all(place)
        })
    }
}

pub(super) fn binary(text: &str) -> Option<Vec<u8>> {
    crate::go::BASE64.decode(text.replace(['\r', '\n'], "")).ok()
}
