//! Which URLs `net/url` accepts. The `url` crate follows WHATWG, which accepts and refuses others.

use std::net::Ipv6Addr;

pub(crate) struct Url<'a> {
    /// In lower case; empty for a relative URL.
    pub(crate) scheme: String,
    /// What follows the scheme when that is no path, as in `arn:aws:…`.
    pub(crate) opaque: &'a str,
    query: &'a str,
}

const BAD_ESCAPE: &str = "`%` must be followed by two hex digits";

impl<'a> Url<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, &'static str> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        if text.bytes().any(|b| b.is_ascii_control()) {
            return Err("it holds a line break or another control character");
        }
        unescape(fragment).ok_or(BAD_ESCAPE)?;
        let scheme_length = text.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"+-.".contains(b)).count();
        let (scheme, rest) = match text[scheme_length..].strip_prefix(':') {
            Some(rest) if text.starts_with(|c: char| c.is_ascii_alphabetic()) => (&text[..scheme_length], rest),
            _ => ("", text),
        };
        let (mut path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Self { scheme: scheme.to_ascii_lowercase(), opaque: "", query };
        if !path.starts_with('/') && !scheme.is_empty() {
            url.opaque = path;
            return Ok(url);
        }
        if path.split('/').next().is_some_and(|first| first.contains(':')) {
            return Err("it has no valid scheme before the `:`");
        }
        if let Some(rest) = path.strip_prefix("//") {
            let authority;
            (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            check_authority(authority)?;
        }
        unescape(path).ok_or(BAD_ESCAPE)?;
        Ok(url)
    }

    /// The first value of a query parameter.
    pub(crate) fn parameter(&self, name: &str) -> Option<Vec<u8>> {
        self.query.split('&').filter(|pair| !pair.contains(';')).find_map(|pair| {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            unescape(value).filter(|_| unescape(key).is_some_and(|key| key == name.as_bytes()))
        })
    }
}

/// Decodes `%XX` escapes.
pub(crate) fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut bytes = text.bytes();
    let mut decoded = Vec::with_capacity(text.len());
    while let Some(byte) = bytes.next() {
        let mut digit = || char::from(bytes.next()?).to_digit(16);
        decoded.push(if byte == b'%' { u8::try_from(digit()? * 16 + digit()?).ok()? } else { byte });
    }
    Some(decoded)
}

fn check_authority(authority: &str) -> Result<(), &'static str> {
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    if !user.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._:~!$&'()*+,;=%@".contains(&b)) {
        return Err("the user name or password holds a character that must be percent-encoded");
    }
    unescape(user).ok_or(BAD_ESCAPE)?;

    let (name, port) = match host.strip_prefix('[') {
        Some(rest) => {
            let (literal, port) = rest.rsplit_once(']').ok_or("the host's `[` is not closed")?;
            let (address, zone) =
                literal.split_once("%25").map_or((literal, None), |(address, zone)| (address, Some(zone)));
            if address.parse::<Ipv6Addr>().is_err() || !zone.is_none_or(is_zone) {
                return Err("the host in brackets is no IPv6 address");
            }
            ("", port)
        }
        None => host.split_at(host.rfind(':').unwrap_or(host.len())),
    };
    if !port.is_empty() && !port.strip_prefix(':').is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_digit())) {
        return Err("the port is not a number");
    }
    // In a host name, only `%` itself and bytes outside ASCII may be escaped.
    if !is_host_text(name, |byte| byte == b'%' || !byte.is_ascii()) {
        return Err("the host holds a character that no host name has");
    }
    Ok(())
}

fn is_zone(zone: &str) -> bool {
    !zone.is_empty() && is_host_text(zone, |byte| is_host_byte(byte) || b"% [".contains(&byte))
}

fn is_host_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"!$&'()*+,;=:]<>\"-_.~".contains(&byte)
}

fn is_host_text(text: &str, may_be_escaped: impl Fn(u8) -> bool) -> bool {
    let escaped = |at: usize| text.get(at..at + 3).and_then(unescape).and_then(|bytes| bytes.first().copied());
    text.bytes().enumerate().all(|(at, byte)| match byte {
        b'%' => escaped(at).is_some_and(&may_be_escaped),
        _ => !byte.is_ascii() || is_host_byte(byte),
    })
}
