//! The Ignition config: one model for versions 3.0 to 3.7.
//!
//! Fields are in the order that Butane writes them. Each means what its namesake in [`crate::config`] does.

mod contents;
mod model;
pub(crate) mod read;
pub(crate) mod unit_file;
pub(crate) mod validate;
mod write;

pub use contents::DecodeError;
pub use model::*;

pub use crate::model::{Cex, HttpHeader, Owner, Raid, Tang, Verification};
