//! Where `local` contents and trees come from: the library's only input besides its arguments.
//!
//! ```
//! use butane_rs::{Options, files::Memory};
//!
//! let options = Options::new().files(Memory::new().file("motd", "Welcome\n"));
//! let yaml = "{variant: fcos, version: 1.6.0, storage: {files: [{path: /etc/motd, contents: {local: motd}}]}}";
//! let output = butane_rs::translate(yaml, &options)?.strict()?;
//! assert!(output.to_string().contains("data:,Welcome%0A"));
//! # Ok::<(), butane_rs::Error>(())
//! ```

mod directory;
mod memory;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub use directory::Directory;
pub use memory::Memory;

/// A set of files that a config may embed.
///
/// Every path given to it is relative and free of `..`; the empty path is its root.
pub trait Files: Send + Sync {
    /// Opens a file, following symbolic links.
    fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read + '_>>;

    /// The names in a directory, in any order, following symbolic links.
    fn list(&self, path: &Path) -> io::Result<Vec<OsString>>;

    /// What is at `path`, without following a symbolic link there.
    fn entry(&self, path: &Path) -> io::Result<Entry>;

    /// The root's absolute path, if a config may leave it with `..` and come back in by name, as Butane allows.
    fn absolute_root(&self) -> Option<PathBuf> {
        None
    }
}

/// What is at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// A regular file that no one may execute.
    File,
    /// A regular file that someone may execute.
    Executable,
    /// A directory.
    Directory,
    /// A symbolic link, and its target.
    Link(PathBuf),
    /// A device, pipe or socket.
    Other,
}
