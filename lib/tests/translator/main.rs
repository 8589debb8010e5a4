//! The translator through its public API.

#![allow(clippy::panic, clippy::unwrap_used)]

mod conformance;
mod diagnostics;
mod differences;
mod files;
mod fragments;
mod generated;
mod limits;
mod properties;
mod reading;
mod support;
mod typed;
mod variables;
