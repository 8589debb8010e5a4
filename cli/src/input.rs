//! Reading files and standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use butane_rs::{Error, Input, Limits};

use crate::reporter::io_error;

/// Reads a file, or standard input for `None` and `-`.
pub(crate) fn read(path: Option<&Path>) -> Result<Input, Error> {
    let path = path.filter(|path| path.as_os_str() != "-");
    let name = path.map_or("<stdin>".into(), Path::to_string_lossy);
    // One byte past the limit is enough for the library to refuse an endless input.
    let most = Limits::default().input_bytes as u64 + 1;
    let mut bytes = Vec::new();
    let read = match path {
        Some(path) => File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)),
        None => io::stdin().take(most).read_to_end(&mut bytes),
    };
    read.map_err(|error| io_error("read", &name, &error))?;
    Ok(Input::new(name, bytes))
}
