//! The translator through its public API.

#![cfg(test)]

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
