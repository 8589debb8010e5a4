//! Files in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::{Entry, Files};
use crate::go;

/// Files held in memory. Directories exist by having something in them.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    entries: BTreeMap<PathBuf, (Entry, Vec<u8>)>,
}

impl Memory {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file.
    #[must_use]
    pub fn file(self, path: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.with(path, Entry::File, contents.into())
    }

    /// Adds a file that a tree embeds with mode 0755.
    #[must_use]
    pub fn executable(self, path: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.with(path, Entry::Executable, contents.into())
    }

    /// Adds a symbolic link for a tree to embed. It is never followed.
    #[must_use]
    pub fn link(self, path: &str, target: &str) -> Self {
        self.with(path, Entry::Link(target.into()), Vec::new())
    }

    fn with(mut self, path: &str, entry: Entry, contents: Vec<u8>) -> Self {
        self.entries.insert(go::path::join("/", path).trim_start_matches('/').into(), (entry, contents));
        self
    }

    fn names_under<'a>(&'a self, directory: &'a Path) -> impl Iterator<Item = OsString> {
        let below =
            self.entries.range(directory.to_owned()..).map_while(move |(path, _)| path.strip_prefix(directory).ok());
        below.filter_map(|path| path.iter().next().map(OsString::from))
    }
}

impl Files for Memory {
    fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read + '_>> {
        match (self.entry(path)?, self.entries.get(path)) {
            (Entry::File | Entry::Executable, Some((_, contents))) => Ok(Box::new(contents.as_slice())),
            _ => Err(io::Error::other("it is not a regular file")),
        }
    }

    fn list(&self, path: &Path) -> io::Result<Vec<OsString>> {
        match self.entry(path)? {
            Entry::Directory => Ok(self.names_under(path).collect::<BTreeSet<_>>().into_iter().collect()),
            _ => Err(io::ErrorKind::NotADirectory.into()),
        }
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        match self.entries.get(path) {
            Some((entry, _)) => Ok(entry.clone()),
            None if path.as_os_str().is_empty() || self.names_under(path).next().is_some() => Ok(Entry::Directory),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }
}
