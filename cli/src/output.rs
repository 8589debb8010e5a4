//! Writing results, so that a failure loses nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use butane_rs::Error;

use crate::reporter::io_error;

/// Writes to a file, or to standard output for `None`.
pub(crate) fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Error> {
    let Some(path) = path else {
        let mut stdout = io::stdout().lock();
        return stdout
            .write_all(bytes)
            .and_then(|()| stdout.flush())
            .map_err(|error| io_error("write", "<stdout>", &error));
    };
    write_file(path, bytes).map_err(|error| io_error("write", &path.to_string_lossy(), &error))
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let in_place = || File::create(path)?.write_all(bytes);
    let existing = match fs::symlink_metadata(path) {
        Ok(metadata) if !metadata.is_file() => return in_place(),
        // Renaming would replace even a file that may not be written.
        Ok(metadata) => File::options().append(true).open(path).map(|_| Some(metadata))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    match replace(path, bytes, existing.as_ref()) {
        // The file is writable, but is a mount point or lies in a directory that is not.
        Err(error) if existing.is_some() && cannot_rename(&error) => in_place(),
        result => result,
    }
}

fn cannot_rename(error: &io::Error) -> bool {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
}

fn replace(path: &Path, bytes: &[u8], existing: Option<&fs::Metadata>) -> io::Result<()> {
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
    file.persist(path)?;
    Ok(())
}
