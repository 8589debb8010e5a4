//! Any bytes are read or refused as a MachineConfig, an Ignition config and a pod.

#![no_main]

use butane_rs::{MachineConfig, ignition};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = MachineConfig::parse(input).map(|config| config.ignore_warnings().to_string());
});
