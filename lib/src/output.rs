//! What a translation gives.

use std::fmt;

use crate::{MachineConfig, ignition};

/// The result of a translation.
///
/// It displays as the bytes that Butane prints, final newline included. `{:#}` indents JSON, as `--pretty` does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// An Ignition config.
    Ignition(Box<ignition::Config>),
    /// One MachineConfig for each document of an OpenShift config.
    MachineConfigs(Vec<MachineConfig>),
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ignition(config) => config.fmt(f).and_then(|()| f.write_str("\n")),
            Self::MachineConfigs(configs) => configs
                .iter()
                .enumerate()
                .try_for_each(|(index, config)| write!(f, "{}{config}", if index > 0 { "---\n" } else { "" })),
        }
    }
}
