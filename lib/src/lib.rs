//! Butane configs to Ignition configs and OpenShift MachineConfigs, with the same bytes as Butane 0.29.
//!
//! ```
//! let yaml = "
//! variant: fcos
//! version: 1.6.0
//! storage:
//!   files:
//!     - path: /etc/hostname
//!       contents:
//!         inline: node-1
//! ";
//! let output = butane_rs::translate(yaml, &butane_rs::Options::new())?.strict()?;
//! assert!(output.to_string().contains(r#""source":"data:,node-1""#));
//! # Ok::<(), butane_rs::Error>(())
//! ```
//!
//! The library never prints, exits or panics on input, and reads files only through [`files::Files`].

#![forbid(unsafe_code)]

pub mod config;
mod config_map;
mod diagnostic;
mod encode;
pub mod files;
mod go;
pub mod ignition;
mod input;
mod kubernetes;
mod limits;
#[cfg(feature = "lint")]
pub mod lint;
mod load;
mod lower;
pub mod machine_config;
mod model;
mod options;
mod output;
mod parallel;
#[cfg(feature = "pod")]
pub mod pod;
#[cfg(feature = "pod")]
pub mod proxy;
#[cfg(feature = "rollout")]
pub mod rollout;
pub mod schema;
mod spec;
mod translate;
mod variables;
mod yaml;

pub use config::Config;
pub use config_map::ConfigMap;
pub use diagnostic::{Checked, Code, Diagnostic, Error, Position, Severity, UnknownCode};
pub use input::Input;
pub use limits::Limits;
pub use machine_config::MachineConfig;
pub use model::Mode;
pub use options::Options;
pub use output::Output;
pub use spec::{IgnitionVersion, Spec, SpecError, Variant, Version};
pub use translate::{translate, translate_each};
pub use variables::Variables;
