//! SSH keys and password hashes that let no one in. Messages never repeat them.

use base64::Engine;

use super::Subject;
use super::contents::saved_wrongly;
use super::findings::Findings;
use super::placeholders::looks_templated;
use super::secrets::has_private_key;
use crate::diagnostic::{At, Code, Report, Severity};
use crate::go::BASE64;
use crate::load::Root;

/// The length of the last field in the hashes of each scheme that has a fixed one.
const DIGEST_LENGTHS: [(&str, usize); 6] = [("1", 22), ("2b", 53), ("2y", 53), ("5", 43), ("6", 86), ("y", 43)];

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings<'_>) {
    let (passwd, at, mut found) = (&subject.config.passwd, At::Root.key("passwd"), Report::unbounded());
    for (at, user) in at.key("users").each(&passwd.users) {
        ssh_keys(&user.ssh_authorized_keys, at.key("ssh_authorized_keys"), &mut found);
        password(user.password_hash.as_deref(), at, &mut found);
    }
    for (at, group) in at.key("groups").each(&passwd.groups) {
        password(group.password_hash.as_deref(), at, &mut found);
    }
    findings.add(subject.loaded, Root::Ignition, found);

    let Some(written) = subject.loaded.written() else { return };
    let mut found = Report::unbounded();
    for (at, user) in At::Root.key("grub").key("users").each(&written.config.grub.users) {
        if let Some(hash) = user.password_hash.as_ref().filter(|hash| !hash.starts_with("grub.pbkdf2.")) {
            not_a_hash(hash, at, "make one with `grub2-mkpasswd-pbkdf2`", &mut found);
        }
    }
    findings.add(subject.loaded, Root::Butane, found);
}

fn ssh_keys(keys: &[String], at: At<'_>, report: &mut Report) {
    // A key that comes from a file has an entry for each line.
    let mut in_private_key = false;
    for (at, key) in at.each(keys) {
        if in_private_key {
            in_private_key = !key.contains("-----END");
        } else if has_private_key(key) {
            in_private_key = !key.contains("-----END");
            let diagnostic = report.error(Code::PrivateKey, at, "this is a private key, which lets no one in");
            diagnostic.help("give the public key, from the `.pub` file, and replace the key pair if this was shared");
        } else if !key
            .lines()
            .map(str::trim)
            .all(|line| line.is_empty() || line.starts_with('#') || is_public_key(line))
        {
            let (code, help) = match looks_templated(key) {
                true => (Code::Template, "this looks like an unrendered template"),
                false => (Code::InvalidSshKey, "paste the whole line of the `.pub` file, like `ssh-ed25519 AAAAC3Nz…`"),
            };
            report
                .warning(code, at, "this is not an SSH public key, so sshd will skip it")
                .help(saved_wrongly(key.as_bytes()).unwrap_or(help));
        }
    }
}

/// Whether a type's name is followed by the base64 of fields that each start with their length, that name first.
fn is_public_key(line: &str) -> bool {
    let words: Vec<&str> = line.split_ascii_whitespace().collect();
    words.array_windows().any(|[kind, encoded]| {
        let blob = BASE64.decode(encoded).unwrap_or_default();
        let (mut rest, mut fields) = (blob.as_slice(), Vec::new());
        while let Some((length, after)) = rest.split_first_chunk()
            && let Some((field, after)) = after.split_at_checked(u32::from_be_bytes(*length) as usize)
        {
            fields.push(field);
            rest = after;
        }
        // A certificate has numbers among its fields.
        fields.len() > 1 && fields[0] == kind.as_bytes() && (rest.is_empty() || kind.contains("-cert-"))
    })
}

fn password(hash: Option<&str>, at: At<'_>, report: &mut Report) {
    const HELP: &str = "make one with `mkpasswd --method=yescrypt` or `openssl passwd -6`";
    const DAMAGED: &str = "this hash is cut short or damaged, so no password will match it";
    // These lock the account.
    let Some(hash) = hash.filter(|hash| !matches!(*hash, "" | "x") && !hash.starts_with(['!', '*'])) else { return };
    let is_digest = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./".contains(&byte));
    let message = match hash.split('$').collect::<Vec<_>>()[..] {
        _ if looks_templated(hash) => return not_a_hash(hash, at, HELP, report),
        ["", scheme, .., digest] => {
            let length = DIGEST_LENGTHS.iter().find(|(name, _)| *name == scheme).map(|(_, length)| *length);
            if is_digest(digest) && length.is_none_or(|length| digest.len() == length) {
                return;
            }
            DAMAGED
        }
        [_] if hash.ends_with("...") => DAMAGED,
        [_] if hash.len() == 13 && is_digest(hash) => "this is a plain-text password, or else an obsolete DES hash",
        _ => return not_a_hash(hash, at, HELP, report),
    };
    report.warning(Code::PasswordHash, at.key("password_hash"), message).help(HELP);
}

fn not_a_hash(value: &str, at: At<'_>, help: &str, report: &mut Report) {
    let (severity, code, message) = match looks_templated(value) {
        true => (Severity::Warning, Code::Template, "this looks like an unrendered template, not a password hash"),
        false => (Severity::Error, Code::PasswordHash, "this is plain text, not a hash, so no password will match it"),
    };
    report.add(severity, code, at.key("password_hash"), message).help(help);
}
