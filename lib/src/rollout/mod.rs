//! What OpenShift's Machine Config Operator does with configs, worked out before they are applied.

pub(crate) mod facts;
pub(crate) mod pool;
mod release;

pub use release::{Release, UnknownRelease};
