//! Reading MachineConfigs and Ignition configs, alone or mixed with Butane.

mod ignition2;
#[cfg(feature = "rollout")]
mod inputs;
#[cfg(any(feature = "pod", feature = "rollout"))]
mod list;
#[cfg(feature = "rollout")]
mod loaded;
mod translated;

#[cfg(any(feature = "pod", feature = "rollout"))]
pub(crate) use list::items;
#[cfg(feature = "rollout")]
pub(crate) use {inputs::load, loaded::*};
