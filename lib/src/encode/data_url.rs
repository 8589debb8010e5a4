//! Bytes to `data:` URLs as Butane writes them, and back as Ignition reads them.

use base64::Engine;

use super::gzip;
use crate::go::{BASE64, url};

const PERCENT_PREFIX: &str = "data:,";
const BASE64_PREFIX: &str = "data:;base64,";

fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'!' | b'~' | b'*' | b'\'' | b'(' | b')')
}

pub(crate) fn percent_encoded(bytes: &[u8]) -> String {
    let hex = |digit: u8| char::from(b"0123456789ABCDEF"[usize::from(digit)]);
    let mut url = PERCENT_PREFIX.to_owned();
    for &byte in bytes {
        if is_unreserved(byte) {
            url.push(char::from(byte));
        } else {
            url.extend(['%', hex(byte >> 4), hex(byte & 15)]);
        }
    }
    url
}

fn base64_encoded(bytes: &[u8]) -> String {
    let mut url = BASE64_PREFIX.to_owned();
    BASE64.encode_string(bytes, &mut url);
    url
}

/// The shortest URL for `bytes`, and whether it holds them gzipped. A later form must be strictly shorter.
pub(crate) fn shortest(bytes: &[u8], gzip: Option<&mut gzip::Encoder>) -> (String, bool) {
    let base64_length = |length: usize| BASE64_PREFIX.len() + length.div_ceil(3) * 4;
    let percent_length = PERCENT_PREFIX.len() + bytes.len() + 2 * bytes.iter().filter(|b| !is_unreserved(**b)).count();
    let plain_length = percent_length.min(base64_length(bytes.len()));
    let pays = |zipped: usize| base64_length(zipped) + "gzip".len() < plain_length;
    let zipped = gzip.filter(|_| pays(gzip::OVERHEAD)).map(|encoder| encoder.compress(bytes));
    match zipped {
        Some(zipped) if pays(zipped.len()) => (base64_encoded(&zipped), true),
        _ if plain_length < percent_length => (base64_encoded(bytes), false),
        _ => (percent_encoded(bytes), false),
    }
}

/// The bytes in a data URL, or why Ignition refuses it.
pub(crate) fn decode(text: &str) -> Result<Vec<u8>, &'static str> {
    let mut rest = skip_media_type(text.strip_prefix("data:").ok_or("it must start with `data:` in lower case")?)?;
    while let Some(parameter) = rest.strip_prefix(';') {
        if let Some(data) = parameter.strip_prefix("base64,") {
            return BASE64.decode(data).map_err(|_| "what follows the comma is not padded base64");
        }
        rest = skip_parameter(parameter).ok_or("a parameter is neither `name=value` nor a final `base64,`")?;
    }
    let data = rest.strip_prefix(',').ok_or("it has no comma before the data")?;
    let must_be_escaped =
        |b: u8| !b.is_ascii_graphic() || matches!(b, b'<' | b'>' | b'#' | b'"' | b'{'..=b'}' | b'['..=b'^' | b'`');
    if data.bytes().any(must_be_escaped) {
        return Err("the data holds a space or another character that must be percent-encoded");
    }
    url::unescape(data).ok_or("`%` must be followed by two hex digits")
}

fn split_token(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|b| b.is_ascii_graphic() && !b"()<>@,;:\\\"/[]?=".contains(b)).count())
}

fn skip_media_type(text: &str) -> Result<&str, &'static str> {
    const TYPES: [&str; 9] = ["text", "image", "audio", "video", "application", "message", "multipart", "x-", "X-"];
    match split_token(text) {
        ("", rest) => Ok(rest),
        (name, rest) => match rest.strip_prefix('/') {
            Some(subtype) if TYPES.iter().any(|known| name.starts_with(known)) => Ok(split_token(subtype).1),
            _ => Err("a media type such as `text/plain`, or a comma, must follow `data:`"),
        },
    }
}

fn skip_parameter(text: &str) -> Option<&str> {
    let (name, rest) = split_token(text);
    let value = rest.strip_prefix('=').filter(|_| !name.is_empty())?;
    let Some(mut rest) = value.strip_prefix('"') else {
        let (value, rest) = split_token(value);
        return url::unescape(value).filter(|value| !value.is_empty()).map(|_| rest);
    };
    loop {
        let (text, end) = rest.split_at(rest.find(['"', '\\'])?);
        let (mark, after) = text.is_ascii().then(|| end.split_at(1))?;
        if mark == "\"" {
            return Some(after);
        }
        rest = skip_escape(after)?;
    }
}

/// Skips what follows a backslash in a Go string literal.
fn skip_escape(text: &str) -> Option<&str> {
    let (start, end, radix) = match text.bytes().next()? {
        b'a' | b'b' | b'f' | b'n' | b'r' | b't' | b'v' | b'\\' | b'"' => return Some(&text[1..]),
        b'0'..=b'3' => (0, 3, 8),
        b'x' => (1, 3, 16),
        b'u' => (1, 5, 16),
        b'U' => (1, 9, 16),
        _ => return None,
    };
    let digits = text.get(start..end).filter(|digits| !digits.starts_with('+'))?;
    char::from_u32(u32::from_str_radix(digits, radix).ok()?).map(|_| &text[end..])
}
