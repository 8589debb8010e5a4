//! Slash-separated paths, handled as text.

/// The shortest path that means the same, without looking at any filesystem.
pub(crate) fn clean(path: &str) -> String {
    let absolute = path.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            ".." if absolute => {}
            _ => parts.push(part),
        }
    }
    match (absolute, parts.join("/")) {
        (true, joined) => format!("/{joined}"),
        (false, joined) if joined.is_empty() => ".".to_owned(),
        (false, joined) => joined,
    }
}

pub(crate) fn join(directory: &str, name: &str) -> String {
    if directory.is_empty() { clean(name) } else { clean(&format!("{directory}/{name}")) }
}

/// The last element's suffix, from its last dot on.
pub(crate) fn extension(path: &str) -> &str {
    path.rfind(['.', '/']).map(|at| &path[at..]).filter(|suffix| suffix.starts_with('.')).unwrap_or("")
}
