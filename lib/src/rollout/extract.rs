//! The files and units of a merged config, as a node would have them.

use super::Rendered;
use crate::diagnostic::{Code, Path, Report, Severity, quoted};
use crate::ignition::{DecodeError, Resource, Unit};
use crate::{Checked, Error, Mode};

pub(super) const DEFAULT_MODE: Mode = Mode::new(0o644);

/// A file to write under some directory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlainFile {
    /// A relative path, with `/` between its names. None of them is empty, `.` or `..`.
    pub path: String,
    /// Its permissions.
    pub mode: Mode,
    /// Its decoded contents.
    pub contents: Vec<u8>,
}

pub(super) fn stays_inside(path: &str) -> bool {
    path.split('/').all(|name| !matches!(name, "" | "." | "..") && !name.contains('\0'))
}

/// Decodes many resources under one limit, so that small inputs cannot unzip without end.
pub(super) struct Decoder {
    limit: usize,
    left: usize,
}

impl Decoder {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, left: limit }
    }

    pub(super) fn decode(&mut self, resource: &Resource) -> Result<Vec<u8>, DecodeError> {
        let decoded = resource.decode(self.left);
        match &decoded {
            Ok(bytes) => self.left = self.left.saturating_sub(bytes.len()),
            Err(DecodeError::TooLarge(_)) => {
                self.left = 0;
                return Err(DecodeError::TooLarge(self.limit));
            }
            Err(_) => {}
        }
        decoded
    }
}

impl Rendered {
    /// Every file, unit and drop-in that has embedded contents, by its path from the node's root.
    ///
    /// Fetched files, links and masked units are left out, each with a diagnostic.
    ///
    /// # Errors
    /// If contents do not decode or pass the limit on embedded bytes, or a unit's name leads out of its directory.
    pub fn extract(&self) -> Result<Checked<Vec<PlainFile>>, Error> {
        let (mut files, mut report) = (Vec::new(), Report::default());
        let Some(config) = self.ignition() else { return report.finish(Some(files)) };
        let mut decoder = Decoder::new(self.embedded_bytes);
        for file in &config.storage.files {
            let parts = std::iter::once(&file.contents).chain(&file.append).map(|part| decoder.decode(part));
            match parts.collect::<Result<Vec<_>, _>>() {
                Ok(parts) => {
                    let path = file.path.strip_prefix('/').unwrap_or(&file.path).to_owned();
                    files.push(PlainFile { path, mode: file.mode.unwrap_or(DEFAULT_MODE), contents: parts.concat() });
                }
                Err(error) => {
                    let (severity, code) = match error {
                        DecodeError::NotEmbedded => (Severity::Warning, Code::Skipped),
                        DecodeError::TooLarge(_) => (Severity::Error, Code::Limit),
                        _ => (Severity::Error, Code::InvalidValue),
                    };
                    let message = format!("{} cannot be extracted: {error}", quoted(&file.path));
                    report.add(severity, code, Path::default(), message);
                }
            }
        }
        let masked = config.systemd.units.iter().filter(|unit| unit.mask == Some(true)).map(|unit| &unit.name);
        for name in config.storage.links.iter().map(|link| &link.path).chain(masked) {
            let message = format!("{} is a link on the node, and links are not extracted", quoted(name));
            report.add(Severity::Note, Code::Skipped, Path::default(), message);
        }
        files.extend(config.systemd.units.iter().flat_map(unit_files));
        for file in files.iter().filter(|file| !stays_inside(&file.path)) {
            let message = format!("{} is not the plain path of a file", quoted(&format!("/{}", file.path)));
            report.error(Code::InvalidPath, Path::default(), message);
        }
        report.finish(Some(files))
    }
}

fn unit_files(unit: &Unit) -> impl Iterator<Item = PlainFile> {
    let path = format!("etc/systemd/system/{}", unit.name);
    let own = (unit.mask != Some(true)).then(|| (path.clone(), &unit.contents));
    let dropins = unit.dropins.iter().map(move |dropin| (format!("{path}.d/{}", dropin.name), &dropin.contents));
    own.into_iter().chain(dropins).filter_map(|(path, text)| {
        let contents = text.clone().filter(|text| !text.is_empty())?.into_bytes();
        Some(PlainFile { path, mode: DEFAULT_MODE, contents })
    })
}
