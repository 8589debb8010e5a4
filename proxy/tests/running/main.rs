//! The running program, tested on loopback.
#![allow(clippy::unwrap_used, clippy::panic, reason = "the helpers of tests fail by panicking too")]

#[path = "../support/mod.rs"]
mod support;

mod admin;
mod command_line;
mod health;
mod limits;
mod lost_peers;
mod reload;
mod routes;
mod shutdown;
mod streams;

const NO_CHECKS: &str = "health.check = 'none'";
const FAST_CHECKS: &str = "health.interval = '40ms'";
