//! The bytes that an embedded file holds.

use std::io::Read;

use super::Resource;
use crate::encode::data_url;

/// Why a [`Resource`] gives no bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The node fetches the contents.
    #[error("the contents are not embedded")]
    NotEmbedded,
    /// Ignition would refuse the data URL, for this reason.
    #[error("the data URL is malformed: {0}")]
    DataUrl(&'static str),
    /// The compression is neither empty nor `gzip`.
    #[error("the compression is not `gzip`")]
    UnknownCompression,
    /// The contents are marked as gzip, and are not.
    #[error("the contents are marked as gzip, but do not unzip")]
    Gzip,
    /// The contents unzip to more than this many bytes.
    #[error("the contents unzip to more than the limit of {0} bytes")]
    TooLarge(usize),
}

impl Resource {
    /// The embedded contents, unzipped if they are marked so, up to `limit` bytes. Without a source they are empty.
    ///
    /// # Errors
    /// If they are not embedded, do not decode, or unzip to more than `limit`.
    pub fn decode(&self, limit: usize) -> Result<Vec<u8>, DecodeError> {
        let bytes = match self.source.as_deref() {
            None | Some("") => return Ok(Vec::new()),
            Some(url) if url.starts_with("data:") => data_url::decode(url).map_err(DecodeError::DataUrl)?,
            Some(_) => return Err(DecodeError::NotEmbedded),
        };
        match self.compression.as_deref() {
            None | Some("") => Ok(bytes),
            Some("gzip") => gunzip(&bytes, limit),
            Some(_) => Err(DecodeError::UnknownCompression),
        }
    }
}

fn gunzip(zipped: &[u8], limit: usize) -> Result<Vec<u8>, DecodeError> {
    let mut contents = Vec::new();
    let mut reader = flate2::read::MultiGzDecoder::new(zipped).take((limit as u64).saturating_add(1));
    reader.read_to_end(&mut contents).map_err(|_| DecodeError::Gzip)?;
    if contents.len() > limit { Err(DecodeError::TooLarge(limit)) } else { Ok(contents) }
}
