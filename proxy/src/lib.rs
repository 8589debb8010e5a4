//! The inside of the `kube-apiserver-proxy` program, exposed for its fuzz targets. Nothing here is a stable API.
#![doc(hidden)]
#![deny(unsafe_code)]

#[cfg(not(target_os = "linux"))]
compile_error!("kube-apiserver-proxy runs on Linux only");

mod admin;
mod cli;
pub mod config;
mod connection;
mod descriptors;
mod listener;
mod logger;
mod metrics;
mod relay;
mod reload;
pub mod reply;
mod server;
mod state;
mod upstream;

pub use cli::run;
