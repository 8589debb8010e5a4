//! Recognising what must not end up in a pull request's comments. A miss is worse than a false match.

use crate::diagnostic::{Code, Diagnostic};

pub(super) const HIDDEN: &str = "(hidden)";

/// Signs, in lower case, that a whole text is secret: private keys, pull secrets and kubeconfigs, and the start of
/// a PEM key or a pull secret in base64.
const WHOLE: &[&str] = &[
    "private key-----",
    "private key block",
    "putty-user-key-file",
    "age-secret-key-",
    "\"auths\"",
    "\\\"auths\\\"",
    "\"auth\"",
    "dockerconfigjson",
    "client-key-data",
    "ls0tls1crudjtibquklwqvrf",
    "ls0tls1crudjtibsu0egufjj",
    "ls0tls1crudjtibfqybquklw",
    "ls0tls1crudjtibpuevou1ni",
    "eyjhdxrocy",
];

/// Signs that one line is: the prefixes of password hashes.
const HASHES: &[&str] = &["$apr1$", "$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$argon2", "grub.pbkdf2."];

/// The ends of names that a secret is assigned to.
const NAMES: &[&str] = &[
    "authorization",
    "credential",
    "credentials",
    "password",
    "passwd",
    "passphrase",
    "passwordhash",
    "psk",
    "secret",
    "token",
    "_key",
    "-key",
    "presharedkey",
    "apikey",
    "accesskey",
    "privatekey",
];

const SECRET_PATHS: [&str; 4] =
    ["/var/lib/kubelet/config.json", "/etc/mco/internal-registry-pull-secret.json", "/etc/shadow", "/etc/gshadow"];

const SECRET_ENDINGS: &[&str] = &["/auth.json", "/credentials", ".key", ".keys", ".secrets", "htpasswd"];

pub(crate) fn is_secret_path(path: &str) -> bool {
    SECRET_PATHS.contains(&path) || SECRET_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

pub(crate) fn is_secret_text(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    // The lines of a YAML block have nothing that marks them.
    let opens_secret_block =
        |line: &str| line.trim_end_matches(['-', '+', ' ']).ends_with(['|', '>']) && before_secret(line).is_some();
    WHOLE.iter().any(|sign| text.contains(sign)) || text.lines().any(opens_secret_block)
}

/// The start of `line` that can be shown, if the rest is secret.
pub(crate) fn before_secret(line: &str) -> Option<&str> {
    let lower = line.to_ascii_lowercase();
    let hash = HASHES
        .iter()
        .filter_map(|prefix| lower.match_indices(prefix).map(|(at, _)| at).find(|at| is_hash(&lower[*at..])));
    let assigned = lower.match_indices(['=', ':']).map(|(at, _)| at).find(|at| {
        let name = lower[..*at].trim_end_matches([' ', '\t', '"', '\'']);
        let value = || lower[at + 1..].trim_start_matches([' ', '\t', '"', '\'']);
        // A variable or a path only says where the secret is.
        NAMES.iter().any(|end| name.ends_with(end))
            && value().starts_with(|c: char| !c.is_whitespace() && !"$/".contains(c))
    });
    let credentials = lower
        .match_indices("://")
        .map(|(at, _)| at + 3)
        .find(|at| lower[*at..].split(['/', ' ']).next().is_some_and(|authority| authority.contains('@')));
    Some(&line[..hash.chain(assigned.map(|at| at + 1)).chain(credentials).min()?])
}

/// Any source line may hold a secret, and so may a value that a message quotes.
pub(super) fn hide_in(diagnostic: &mut Diagnostic) {
    diagnostic.hide_excerpt();
    let Diagnostic { code, message, .. } = diagnostic;
    let may_be_secret = *code == Code::WrongType || is_secret_text(message) || before_secret(message).is_some();
    if let Some(quote) = message.find('`').filter(|_| may_be_secret) {
        message.replace_range(quote.., HIDDEN);
    }
}

/// Tells `$6$salt$digest` from a shell script's `$1$2`.
fn is_hash(text: &str) -> bool {
    text.bytes().take(12).take_while(|byte| byte.is_ascii_alphanumeric() || b"$./=,".contains(byte)).count() == 12
}
