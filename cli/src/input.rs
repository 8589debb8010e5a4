//! Reading files, directories and standard input, and the flags that say how Butane in them is read.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use butane_rs::files::Directory;
use butane_rs::{Error, Input, Limits, Options, Variables};

use crate::args::{any_path, given, pair};
use crate::reporter::{Reporter, io_error, io_fault};

/// The files that a directory is searched for, when any kind of config will do.
const CONFIG_EXTENSIONS: [&str; 7] = ["bu", "butane", "fcc", "yaml", "yml", "json", "ign"];

/// How Butane inputs are read.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct SourceArgs {
    /// Embed `local` files and trees from this directory
    #[arg(short = 'd', long, value_name = "DIR", value_parser = any_path())]
    files_dir: Option<PathBuf>,

    /// Fill `${{ NAME }}` and `REPLACE_WITH_NAME`; wins over --values
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    set: Vec<(String, String)>,

    /// Fill placeholders from a YAML mapping; a later file wins
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,

    /// Merge all the files into one config, even those that name a variant and version
    #[arg(long)]
    pub(crate) fragments: bool,
}

impl SourceArgs {
    pub(crate) fn files_dir(&self) -> Option<&Path> {
        given(&self.files_dir)
    }

    /// These flags, with `directory`, if there is one, in place of `--files-dir`.
    pub(crate) fn with_files_dir(&self, directory: Option<&Path>) -> Self {
        Self { files_dir: directory.or(self.files_dir()).map(Path::to_owned), ..self.clone() }
    }

    pub(crate) fn apply(&self, mut options: Options) -> Result<Options, Error> {
        if let Some(directory) = self.files_dir() {
            options = options.files(Directory::new(directory));
        }
        if self.set.is_empty() && self.values.is_empty() {
            return Ok(options);
        }
        let from_files =
            self.values.iter().try_fold(Variables::new(), |all, path| all.with_file(&read(Some(path))?))?;
        Ok(options.variables(self.set.iter().fold(from_files, |all, (name, value)| all.with(name, value))))
    }

    /// The configs of any kind at `paths`, which are files, directories or `-`. With none, standard input.
    pub(crate) fn read_configs(&self, paths: &[PathBuf], reporter: &mut Reporter<'_>) -> Option<Vec<Input>> {
        let files = reporter.ok(self.expand(paths, &CONFIG_EXTENSIONS))?;
        let mut inputs: Vec<Input> = Vec::new();
        for (path, input) in files.iter().zip(read_each(&files, reporter)?) {
            // In a directory, order is an accident, so a fragment there must be asked for.
            let is_fragment = self.fragments || paths.len() > 1 && paths.contains(path) && input.is_fragment();
            let earlier = inputs.pop_if(|_| is_fragment);
            inputs.extend(earlier.into_iter().chain([input]).reduce(Input::with_fragment));
        }
        Some(inputs)
    }

    /// `paths`, with each directory replaced by the files under it that have one of the `extensions`, by name.
    pub(crate) fn expand(&self, paths: &[PathBuf], extensions: &[&str]) -> Result<Vec<PathBuf>, Error> {
        let mut files = Vec::new();
        let files_dir = self.files_dir().and_then(|directory| directory.canonicalize().ok());
        for root in paths {
            if !root.is_dir() {
                files.push(root.clone());
                continue;
            }
            let (mut pending, mut visited) = (vec![root.clone()], HashSet::new());
            while let Some(path) = pending.pop() {
                if let Some(real) = path.canonicalize().ok().filter(|real| real.is_dir()) {
                    // What a config embeds is no config of its own, and links may lead in a circle.
                    if (path == *root || Some(&real) != files_dir.as_ref()) && visited.insert(real) {
                        pending.extend(
                            children(&path).map_err(|error| io_error("read", &path.to_string_lossy(), &error))?,
                        );
                    }
                } else if path.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted)) {
                    files.push(path);
                }
            }
        }
        Ok(if paths.is_empty() { vec!["-".into()] } else { files })
    }
}

/// Last name first. Hidden names are left out.
fn children(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory)? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        if !name.as_encoded_bytes().starts_with(b".") {
            paths.push(path);
        }
    }
    paths.sort_by(|a, b| b.cmp(a));
    Ok(paths)
}

/// Reads every file, and reports each that cannot be read.
pub(crate) fn read_each(paths: &[PathBuf], reporter: &mut Reporter<'_>) -> Option<Vec<Input>> {
    reporter.inputs += paths.len();
    let inputs: Vec<Option<Input>> = paths.iter().map(|path| reporter.ok(read(Some(path)))).collect();
    inputs.into_iter().collect()
}

/// Reads a file, or standard input for `None` and `-`.
pub(crate) fn read(path: Option<&Path>) -> Result<Input, Error> {
    let path = path.filter(|path| path.as_os_str() != "-" && !path.as_os_str().is_empty());
    let name = path.map_or("<stdin>".into(), Path::to_string_lossy);
    // One byte past the limit is enough for the library to refuse an endless input.
    let most = Limits::default().input_bytes as u64 + 1;
    let mut bytes = Vec::new();
    let read = match path {
        Some(path) => File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)),
        None => io::stdin().take(most).read_to_end(&mut bytes),
    };
    read.map_err(|error| {
        let is_word = error.kind() == io::ErrorKind::NotFound && !name.contains(['.', '/']);
        let help = "a command comes before all flags, and `--color` and `--config-map` take a value only after `=`";
        let mut diagnostic = io_fault("read", &name, &error);
        diagnostic.help = is_word.then(|| help.to_owned());
        diagnostic
    })?;
    Ok(Input::new(name, bytes))
}
