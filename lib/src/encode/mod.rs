//! The frozen encoders. Their bytes equal Butane's, and no dependency update can change them.

pub(crate) mod data_url;
pub(crate) mod gzip;
pub(crate) mod json;
