//! The API server's rules for names. Each check gives the rule that the text breaks.

use crate::diagnostic::{Code, Path, Report, quoted};

pub(crate) type Verdict = Result<(), &'static str>;

/// Reports `text`, which was given apart from any file, if it breaks the `rule` for `what`.
pub(crate) fn check(text: &str, what: &str, rule: fn(&str) -> Verdict, report: &mut Report) {
    if let Err(rule) = rule(text) {
        report.error(Code::InvalidName, Path::default(), format!("{} cannot be {what}", quoted(text))).help(rule);
    }
}

fn is_word(text: &str, is_end: fn(u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.first().zip(bytes.last()).is_some_and(|(first, last)| is_end(*first) && is_end(*last))
        && bytes.iter().all(|byte| is_end(*byte) || inner.contains(byte))
}

pub(crate) fn is_lower_word(text: &str) -> bool {
    is_word(text, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), b"-")
}

/// The name of a namespace, container or volume.
pub(crate) fn dns_label(text: &str) -> Verdict {
    (text.len() <= 63 && is_lower_word(text))
        .then_some(())
        .ok_or("use up to 63 lower-case letters, digits and `-`, with a letter or digit at each end")
}

/// The name of most objects, MachineConfigs and pods among them.
pub(crate) fn object_name(text: &str) -> Verdict {
    (text.len() <= 253 && text.split('.').all(is_lower_word))
        .then_some(())
        .ok_or("use up to 253 lower-case letters, digits, `-` and `.`, with a letter or digit at each end")
}

pub(crate) fn label_value(text: &str) -> Verdict {
    (text.is_empty() || text.len() <= 63 && is_word(text, |byte| byte.is_ascii_alphanumeric(), b"-_."))
        .then_some(())
        .ok_or("use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end")
}

pub(crate) fn label_key(text: &str) -> Verdict {
    let (domain, name) = text.split_once('/').map_or((None, text), |(domain, name)| (Some(domain), name));
    if name.is_empty() || domain.is_some_and(|domain| object_name(domain).is_err()) {
        return Err("write `name` or `example.com/name`, with the domain in lower case");
    }
    label_value(name)
}

pub(crate) fn annotation_key(text: &str) -> Verdict {
    label_key(&text.to_ascii_lowercase())
}

/// A container image: `[host[:port]/]path[:tag][@algorithm:digest]`.
pub(crate) fn image_reference(text: &str) -> Verdict {
    let (rest, digest) = text.split_once('@').map_or((text, None), |(rest, digest)| (rest, Some(digest)));
    let tagged = rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (name, tag) = tagged.map_or((rest, None), |(name, tag)| (name, Some(tag)));
    let hosted =
        name.split_once('/').filter(|(host, _)| host.contains(['.', ':']) || host.contains(char::is_uppercase));
    let (host, path) = hosted.map_or((None, name), |(host, path)| (Some(host), path));

    let only =
        |text: &str, others: &[u8]| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte));
    let is_hex = |digits: &str| digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let valid = name.len() <= 255
        && host.is_none_or(|host| only(host, b".-:[]"))
        && path.split('/').all(|part| is_word(part, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), b"-_."))
        && tag.is_none_or(|tag| (1..=128).contains(&tag.len()) && only(tag, b"-_.") && !tag.starts_with(['-', '.']))
        && digest.is_none_or(|digest| {
            matches!(digest.split_once(':'), Some((name, digits)) if is_hex(digits) && [("sha256", 64), ("sha384", 96), ("sha512", 128)].contains(&(name, digits.len())))
        });
    valid
        .then_some(())
        .ok_or("write it like `registry.example.com/team/image:tag`, or with `@sha256:` and 64 hex digits")
}
