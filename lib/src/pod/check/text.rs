//! Rules for names and paths. Each gives the rule that the text breaks.

use crate::kubernetes::{Verdict, is_lower_word};

pub(super) fn unless(is_valid: bool, rule: &'static str) -> Verdict {
    is_valid.then_some(()).ok_or(rule)
}

pub(super) fn port_name(text: &str) -> Verdict {
    if text.parse::<u16>().is_ok() {
        return Err("a name needs a letter, and a number goes without quotes");
    }
    let is_valid =
        text.len() <= 15 && is_lower_word(text) && !text.contains("--") && text.contains(char::is_alphabetic);
    unless(is_valid, "use up to 15 lower-case letters, digits and single `-` between them, with at least one letter")
}

pub(super) fn header_name(text: &str) -> Verdict {
    unless(text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'), "use letters, digits and `-`")
}

pub(super) fn sysctl_name(text: &str) -> Verdict {
    unless(
        text.split(['.', '/']).all(|part| is_lower_word(&part.replace('_', "-"))),
        "write it like `net.core.somaxconn`",
    )
}

pub(super) fn ip_address(text: &str) -> Verdict {
    // Kubernetes still takes leading zeros, which Rust's parser does not.
    let is_v4 = text.split('.').count() == 4 && text.split('.').all(|part| part.parse::<u8>().is_ok());
    unless(is_v4 || text.parse::<std::net::Ipv6Addr>().is_ok(), "write an IPv4 or IPv6 address")
}

pub(super) fn env_name(text: &str) -> Verdict {
    unless(text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='), "use printable ASCII other than `=`")
}

/// The older rule for variables, which the kubelet kept for longer than the API server.
pub(in crate::pod) fn portable_env_name(text: &str) -> bool {
    key_name(text).is_ok() && !text.starts_with(|c: char| c.is_ascii_digit())
}

/// A key of a ConfigMap or Secret.
pub(in crate::pod) fn key_name(text: &str) -> Verdict {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let is_valid = is_plain && (1..=253).contains(&text.len()) && text != "." && !text.starts_with("..");
    unless(is_valid, "use up to 253 letters, digits, `-`, `_` and `.`, other than `.` alone or `..` at the start")
}

pub(super) fn metadata_field(text: &str) -> Verdict {
    let (field, key) = text.strip_suffix("']").and_then(|text| text.split_once("['")).unzip();
    let is_valid = match field.unwrap_or(text) {
        "metadata.labels" | "metadata.annotations" => true,
        "metadata.name" | "metadata.namespace" | "metadata.uid" => key.is_none(),
        _ => false,
    };
    unless(is_valid, "use the `name`, `namespace`, `uid`, `labels` or `annotations` of `metadata`")
}

pub(super) fn env_field(text: &str) -> Verdict {
    let is_valid = match text {
        "spec.nodeName" | "spec.host" | "spec.serviceAccountName" => true,
        "status.hostIP" | "status.hostIPs" | "status.podIP" | "status.podIPs" => true,
        "metadata.labels" | "metadata.annotations" => false,
        _ => metadata_field(text).is_ok(),
    };
    unless(is_valid, "use a field such as `metadata.name`, `metadata.labels['KEY']`, `spec.nodeName` or `status.podIP`")
}

pub(super) fn resource_field(text: &str) -> Verdict {
    let resource = text.strip_prefix("limits.").or_else(|| text.strip_prefix("requests."));
    unless(resource.is_some_and(super::resources::is_standard), "write it like `limits.cpu` or `requests.memory`")
}

pub(super) fn no_backsteps(text: &str) -> Verdict {
    unless(!text.split('/').any(|part| part == ".."), "write the path without `..`")
}

pub(super) fn descending_path(text: &str) -> Verdict {
    unless(!text.starts_with('/'), "write a path relative to the volume").and_then(|()| no_backsteps(text))
}

pub(in crate::pod) fn absolute_path(text: &str) -> Verdict {
    unless(text.starts_with('/'), "write an absolute path").and_then(|()| no_backsteps(text))
}

/// The path of a file that the kubelet writes in a volume.
pub(super) fn file_path(text: &str) -> Verdict {
    descending_path(text)?;
    unless(!text.starts_with(".."), "names that start with `..` are the kubelet's own")?;
    let can_exist = text.len() <= 4096 && !text.contains('\0') && text.split('/').all(|part| part.len() <= 255);
    unless(can_exist && crate::go::path::clean(text) != ".", "no file can have this path")
}
