//! The rules of Go's standard library that decide what Butane and Ignition accept and write.

pub(crate) mod path;
mod text;
pub(crate) mod url;

use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

pub(crate) use text::Repairs;

/// Padded base64 that, like Go's, ignores stray bits in the last character.
pub(crate) const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));
