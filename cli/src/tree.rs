//! Writing files whose names come from a config: only under one directory, never through a link, over nothing.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use butane_rs::Error;
use butane_rs::rollout::PlainFile;

use crate::reporter::{Reporter, io_error};

/// Writes all of `files` under `root`, or none. One that is there already, with the same contents, is left alone.
/// Then calls `finish`. If that fails too, nothing is left behind.
pub(crate) fn write(
    root: &Path,
    files: &[PlainFile],
    reporter: &mut Reporter<'_>,
    finish: impl FnOnce() -> Result<(), Error>,
) -> Option<()> {
    let fail = |path: &Path, error| io_error("write", &path.to_string_lossy(), &error);
    let check = |file: &PlainFile| is_missing(root, file).map_err(|error| fail(&root.join(&file.path), error));
    let missing: Vec<Option<bool>> = files.iter().map(|file| reporter.ok(check(file))).collect();
    let missing: Vec<bool> = missing.into_iter().collect::<Option<_>>()?;

    let mut made = Vec::new();
    let result = make_directory(root, &mut made).map_err(|error| fail(root, error)).and_then(|()| {
        files.iter().zip(missing).filter(|(_, is_missing)| *is_missing).try_for_each(|(file, _)| {
            let path = root.join(&file.path);
            create(&path, file, &mut made).map_err(|error| fail(&path, error))
        })
    });
    let result = result.and_then(|()| finish());
    if result.is_err() {
        made.iter().rev().for_each(|path| _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path)));
    }
    reporter.ok(result)
}

fn is_missing(root: &Path, file: &PlainFile) -> io::Result<bool> {
    let mut path = root.to_owned();
    for part in Path::new(&file.path).components() {
        // Some systems see a drive or a separator where a node does not.
        let Component::Normal(name) = part else { return Err(io::Error::other("it leads out of the directory")) };
        path.push(name);
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_symlink() => return Err(io::Error::other(format!("{} is a link", path.display()))),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
            Err(error) => return Err(error),
            Ok(_) => {}
        }
    }
    let found = fs::symlink_metadata(&path)?;
    if found.is_file() && found.len() == file.contents.len() as u64 && fs::read(&path)? == file.contents {
        return Ok(false);
    }
    Err(io::Error::other("something else is there already; remove it, or use a new directory"))
}

fn make_directory(path: &Path, made: &mut Vec<PathBuf>) -> io::Result<()> {
    let absent: Vec<&Path> =
        path.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.is_dir()).collect();
    absent.into_iter().rev().try_for_each(|path| fs::create_dir(path).map(|()| made.push(path.to_owned())))
}

fn create(path: &Path, file: &PlainFile, made: &mut Vec<PathBuf>) -> io::Result<()> {
    path.parent().into_iter().try_for_each(|parent| make_directory(parent, made))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut new = options.write(true).create_new(true).open(path)?;
    made.push(path.to_owned());
    new.write_all(&file.contents)?;
    // Without setuid and setgid, which here would be those of whoever extracts.
    #[cfg(unix)]
    new.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(file.mode.bits() & 0o777))?;
    Ok(())
}
