//! Files on disk.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Entry, Files};

/// The files under a directory on disk.
#[derive(Clone, Debug)]
pub struct Directory {
    root: PathBuf,
    confined: bool,
}

impl Directory {
    /// As Butane's `--files-dir`: a path may not lead out with `..`, but symbolic links are followed anywhere.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        // Without a trailing slash, a root that is a symbolic link is seen as one.
        Self { root: root.into().components().collect(), confined: false }
    }

    /// For other people's configs: symbolic links may not lead out either, and only regular files are read.
    ///
    /// Links are checked before each use, so the directory must not change during a translation.
    pub fn confined(root: impl Into<PathBuf>) -> Self {
        Self { confined: true, ..Self::new(root) }
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let joined: PathBuf = self.root.components().chain(path.components()).collect();
        if !self.confined {
            return Ok(joined);
        }
        let root = self.root.canonicalize()?;
        // A missing target gets the same answer as one outside, so that a config cannot probe what exists there.
        let inside = joined.canonicalize().ok().filter(|real| real.starts_with(root));
        inside.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it does not exist inside the files directory"))
    }
}

impl Files for Directory {
    fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read + '_>> {
        let path = self.resolve(path)?;
        if self.confined && !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Box::new(fs::File::open(path)?))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(self.resolve(path)?)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let path = match path.parent().zip(path.file_name()) {
            Some((parent, name)) => self.resolve(parent)?.join(name),
            None => self.resolve(path)?,
        };
        let metadata = fs::symlink_metadata(&path)?;
        Ok(match metadata.file_type() {
            kind if kind.is_dir() => Entry::Directory,
            kind if kind.is_symlink() => Entry::Link(fs::read_link(path)?),
            kind if !kind.is_file() => Entry::Other,
            _ if is_executable(&metadata) => Entry::Executable,
            _ => Entry::File,
        })
    }

    fn absolute_root(&self) -> Option<PathBuf> {
        std::path::absolute(&self.root).ok().filter(|_| !self.confined)
    }
}

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    false
}
