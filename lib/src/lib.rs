//! Butane configs to Ignition and MachineConfigs.
