//! Reading MachineConfigs and Ignition configs, alone or mixed with Butane.

mod ignition2;
#[cfg(feature = "rollout")]
mod loaded;
mod translated;

#[cfg(feature = "rollout")]
pub(crate) use loaded::*;
