//! Keeping secrets out of diagnostics, which end up in the logs of pull requests.

use super::contents::{Kind, Text};
use crate::diagnostic::{Code, Diagnostic};
use crate::rollout::secrets::{before_secret, is_secret_path, is_secret_text};

const TELLING_WORDS: [&str; 10] = [
    "password",
    "passphrase",
    "secret",
    "token",
    "psk",
    "privatekey",
    "credential",
    "authorization",
    "apikey",
    "\"auth",
];
const SECRET_FIELDS: [&str; 8] = [
    "password_hash",
    "passwordHash",
    "key_file",
    "keyFile",
    "http_headers",
    "httpHeaders",
    "ssh_authorized_keys",
    "sshAuthorizedKeys",
];

/// Whether `line` names a secret, or has encoded data or a login that could be one.
pub(super) fn may_be_in(line: &str) -> bool {
    let letters = line.to_lowercase().replace([' ', '_', '-'], "");
    let is_encoded = |run: &str| run.len() >= 40 && run.contains(char::is_uppercase) && run.contains(char::is_numeric);
    TELLING_WORDS.iter().any(|word| letters.contains(word))
        || line.split("data:").skip(1).any(|rest| rest.split(' ').next().is_some_and(|url| url.contains(',')))
        || before_secret(line).is_some()
        || line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/%".contains(c)).any(is_encoded)
}

pub(super) fn has_private_key(text: &str) -> bool {
    text.contains("PRIVATE KEY") || text.contains("PuTTY-User-Key-File")
}

/// Whether no line of `text` may be shown.
pub(super) fn is_private(text: &Text<'_>, contents: &str) -> bool {
    let is_kept_from_others = match text.kind {
        Kind::File(file) | Kind::Part(file) => {
            is_secret_path(&file.path) || file.mode.is_some_and(|mode| mode.bits() & 0o004 == 0)
        }
        Kind::Key => true,
        _ => false,
    };
    is_kept_from_others || is_secret_text(contents)
}

pub(super) fn conceal(diagnostic: &mut Diagnostic) {
    if diagnostic.path.keys().any(|key| SECRET_FIELDS.contains(&key))
        || diagnostic.position.as_ref().is_some_and(|position| may_be_in(&position.excerpt))
        || has_private_key(&diagnostic.message)
    {
        diagnostic.hide_excerpt();
        leave_value_out(diagnostic);
    }
}

/// Rewords the two messages that repeat a value of any kind.
pub(super) fn leave_value_out(diagnostic: &mut Diagnostic) {
    let message = &mut diagnostic.message;
    match diagnostic.code {
        Code::WrongType if message.ends_with('`') => message.truncate(message.find(", found ").unwrap_or(usize::MAX)),
        Code::Duplicate if may_be_in(message) => *message = "this is listed twice".to_owned(),
        _ => {}
    }
}
