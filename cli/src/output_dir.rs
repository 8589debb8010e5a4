//! `--output-dir`: one file for each output, all of them or none.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use butane_rs::Code;

use crate::output;
use crate::reporter::{Reporter, io_error};

/// One output, and the input that it comes from.
pub(crate) struct Document<'a> {
    pub(crate) source: &'a Path,
    pub(crate) file_name: String,
    pub(crate) text: String,
}

/// Brings `directory` up to date, or with `check` only says where it is not.
pub(crate) fn update(
    directory: &Path,
    documents: &[Document<'_>],
    check: bool,
    reporter: &mut Reporter<'_>,
) -> Option<()> {
    check_names(directory, documents, reporter)?;
    let files = documents.iter().map(|document| (directory.join(&document.file_name), document.text.as_bytes()));
    let outdated: Vec<(PathBuf, &[u8])> =
        files.filter(|(path, bytes)| !path.is_file() || fs::read(path).ok().as_deref() != Some(bytes)).collect();

    let mut passed = true;
    for path in leftovers(directory, documents) {
        let message = format!("{} was generated, but not from these inputs; it is left as it is", path.display());
        passed &= reporter.warn(Code::OutOfDate, &path, message).is_some();
    }
    for (path, _) in outdated.iter().filter(|_| check) {
        let state = if path.exists() { "out of date" } else { "missing" };
        passed &= reporter.fail::<()>(Code::OutOfDate, Some(path), format!("{} is {state}", path.display())).is_some();
    }
    if check || !passed {
        return passed.then_some(());
    }
    reporter
        .ok(fs::create_dir_all(directory).map_err(|error| io_error("create", &directory.to_string_lossy(), &error)))?;
    reporter.ok(output::write_files(&outdated.iter().map(|(path, bytes)| (path.as_path(), *bytes)).collect::<Vec<_>>()))
}

fn check_names(directory: &Path, documents: &[Document<'_>], reporter: &mut Reporter<'_>) -> Option<()> {
    let sources: HashSet<PathBuf> =
        documents.iter().filter_map(|document| document.source.canonicalize().ok()).collect();
    let (mut claimed, mut verdict) = (HashMap::new(), Some(()));
    for Document { source, file_name, .. } in documents {
        // The directory may end up on a filesystem that ignores case.
        let fault = match claimed.insert(file_name.to_lowercase(), source) {
            Some(earlier) => format!("and so does {}", earlier.display()),
            None if file_name.contains(['/', '\\', '\0']) => "which is no file name".to_owned(),
            None if directory.join(file_name).canonicalize().is_ok_and(|path| sources.contains(&path)) => {
                "which is an input".to_owned()
            }
            None => continue,
        };
        verdict = reporter.fail(
            Code::PathConflict,
            Some(source),
            format!("{} gives `{file_name}`, {fault}", source.display()),
        );
    }
    verdict
}

/// The MachineConfigs in `directory` that a translator wrote and that are not among `documents`.
fn leftovers(directory: &Path, documents: &[Document<'_>]) -> Vec<PathBuf> {
    let Some(banner) =
        documents.iter().find_map(|document| document.text.lines().next().filter(|line| line.starts_with('#')))
    else {
        return Vec::new();
    };
    let starts_with_banner = |file: File| {
        BufReader::new(file.take(100)).lines().next().is_some_and(|line| line.is_ok_and(|line| line == banner))
    };
    let written: HashSet<PathBuf> = documents.iter().map(|document| directory.join(&document.file_name)).collect();
    let present = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = present
        .filter(|path| !written.contains(path) && path.is_file() && File::open(path).is_ok_and(starts_with_banner))
        .collect();
    paths.sort();
    paths
}
