//! Writing results, so that a failure loses nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use butane_rs::Error;
use tempfile::TempPath;

use crate::reporter::io_error;

/// For output that holds a secret. A file that already exists keeps its mode.
pub(crate) fn keep_new_files_private() {
    #[cfg(unix)]
    rustix::process::umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
}

/// Writes to a file, or to standard output for `None`.
pub(crate) fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Error> {
    let Some(path) = path else {
        let mut stdout = io::stdout().lock();
        return stdout
            .write_all(bytes)
            .and_then(|()| stdout.flush())
            .map_err(|error| io_error("write", "<stdout>", &error));
    };
    write_files(&[(path, bytes)])
}

/// Writes every file or, as far as a filesystem allows, none: each is written in full before any is replaced.
pub(crate) fn write_files(files: &[(&Path, &[u8])]) -> Result<(), Error> {
    let failure = |path: &Path, error| io_error("write", &path.to_string_lossy(), &error);
    let staged = files.iter().map(|(path, bytes)| stage(path, bytes).map_err(|error| failure(path, error)));
    for (staged, (path, bytes)) in staged.collect::<Result<Vec<_>, _>>()?.into_iter().zip(files) {
        match staged.map(|temporary| temporary.persist(path).map_err(|refused| refused.error)) {
            Some(Err(error)) if !cannot_rename(&error) => Err(error),
            Some(Ok(())) => Ok(()),
            _ => fs::write(path, bytes),
        }
        .map_err(|error| failure(path, error))?;
    }
    Ok(())
}

/// A file beside `path` that is ready to replace it, or `None` if `path` has to be written in place.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<TempPath>> {
    let existing = match fs::symlink_metadata(path) {
        Ok(_) if path.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(metadata) if !metadata.is_file() => return Ok(None),
        // Renaming would replace even a file that may not be written.
        Ok(metadata) => File::options().append(true).open(path).map(|_| Some(metadata))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    match write_beside(path, bytes, existing.as_ref()) {
        Err(error) if existing.is_some() && cannot_rename(&error) => Ok(None),
        result => result.map(Some),
    }
}

/// The file may be writable, and yet be a mount point or lie in a directory that is not.
fn cannot_rename(error: &io::Error) -> bool {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
}

fn write_beside(path: &Path, bytes: &[u8], existing: Option<&fs::Metadata>) -> io::Result<TempPath> {
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if existing.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
    }
    // The temporary name means nothing to the user, so errors leave it out.
    let mut file =
        builder.prefix(".butane-rs").tempfile_in(directory).map_err(|error| io::Error::from(error.kind()))?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(existing) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(file.as_file(), Some(existing.uid()), Some(existing.gid()))?;
        }
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}
