//! Slash-separated paths, handled as text.

use std::collections::HashSet;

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

/// Whether `path` is `directory` or lies under it.
pub(crate) fn is_within(path: &str, directory: &str) -> bool {
    path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A set of paths that finds the one that another path lies under. Every absolute path lies under the empty one.
pub(crate) struct Parents<'a> {
    paths: HashSet<&'a str>,
    /// Spares hashing every prefix of a deep path.
    lengths: HashSet<usize>,
}

impl<'a> Parents<'a> {
    pub(crate) fn new(paths: impl Iterator<Item = &'a str>) -> Self {
        let paths: HashSet<&str> = paths.collect();
        Self { lengths: paths.iter().map(|path| path.len()).collect(), paths }
    }

    pub(crate) fn of(&self, path: &str) -> Option<&'a str> {
        let mut ends = path.match_indices('/').map(|(end, _)| end).filter(|end| self.lengths.contains(end));
        ends.find_map(|end| self.paths.get(&path[..end]).copied())
    }
}
