//! Reading what a config embeds, within the files directory and the limits.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::diagnostic::{At, Code, Report, quoted};
use crate::files::Files;
use crate::{Limits, Options, go};

pub(super) struct LocalFiles<'a> {
    files: Option<&'a dyn Files>,
    limits: &'a Limits,
    embedded_bytes: usize,
    tree_entries: usize,
}

impl<'a> LocalFiles<'a> {
    pub(super) fn new(options: &'a Options) -> Self {
        Self { files: options.files.as_deref(), limits: &options.limits, embedded_bytes: 0, tree_entries: 0 }
    }

    /// The files, and the path within them that a config means by `name`.
    pub(super) fn resolve(&self, name: &str, at: At<'_>, report: &mut Report) -> Option<(&'a dyn Files, PathBuf)> {
        let Some(files) = self.files else {
            let message = format!("{} is a local path, but no files directory was given", quoted(name));
            report
                .error(Code::LocalFile, at, message)
                .help("name the directory that it is relative to with `--files-dir`");
            return None;
        };
        let relative = match go::path::join(".", name) {
            path if path == "." => Some(PathBuf::new()),
            path if path.split('/').next() == Some("..") => files.absolute_root().and_then(|root| {
                let root = go::path::clean(root.to_str()?);
                Path::new(&go::path::join(&root, &path)).strip_prefix(root).ok().map(Path::to_owned)
            }),
            path => Some(path.into()),
        };
        // On Windows a name can also hold a drive or `..\`.
        let relative =
            relative.filter(|path| path.components().all(|part| matches!(part, std::path::Component::Normal(_))));
        if relative.is_none() {
            report.error(Code::LocalFile, at, format!("{} lies outside the files directory", quoted(name)));
        }
        Some((files, relative?))
    }

    pub(super) fn read(&mut self, name: &str, at: At<'_>, report: &mut Report) -> Option<Vec<u8>> {
        let (files, path) = self.resolve(name, at, report)?;
        self.read_path(files, &path, at, report)
    }

    pub(super) fn read_path(
        &mut self,
        files: &dyn Files,
        path: &Path,
        at: At<'_>,
        report: &mut Report,
    ) -> Option<Vec<u8>> {
        let room = self.limits.embedded_bytes.checked_sub(self.embedded_bytes)?;
        let mut contents = Vec::new();
        if let Err(error) =
            files.open(path).and_then(|file| file.take((room as u64).saturating_add(1)).read_to_end(&mut contents))
        {
            unreadable(path, &error, at, report);
            return None;
        }
        contents.shrink_to_fit();
        self.count_bytes(contents.len(), at, report).then_some(contents)
    }

    /// Returns whether `bytes` more are within the limit, and reports the first time that they are not.
    pub(super) fn count_bytes(&mut self, bytes: usize, at: At<'_>, report: &mut Report) -> bool {
        count(
            &mut self.embedded_bytes,
            bytes,
            self.limits.embedded_bytes,
            "embedded bytes (`embedded_bytes`)",
            at,
            report,
        )
    }

    pub(super) fn count_tree_entry(&mut self, at: At<'_>, report: &mut Report) -> bool {
        count(&mut self.tree_entries, 1, self.limits.nodes, "entries in trees (`nodes`)", at, report)
    }
}

fn count(total: &mut usize, more: usize, limit: usize, what: &str, at: At<'_>, report: &mut Report) -> bool {
    let was_within = *total <= limit;
    *total = total.saturating_add(more);
    if was_within && *total > limit {
        report.error(Code::Limit, at, format!("the config is past the limit of {limit} {what}"));
    }
    *total <= limit
}

pub(super) fn unreadable(path: &Path, error: &std::io::Error, at: At<'_>, report: &mut Report) {
    report.error(Code::LocalFile, at, format!("cannot read {}: {error}", quoted(&path.to_string_lossy())));
}
