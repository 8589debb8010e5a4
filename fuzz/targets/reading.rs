//! Any bytes are read or refused by everything that takes MachineConfigs, Ignition configs or pods.

#![no_main]

use butane_rs::lint::Linter;
use butane_rs::pod::{Conversion, StaticPod};
use butane_rs::rollout::{self, DecompileOptions, DiffOptions, Policy};
use butane_rs::{Config, Input, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (inputs, options) = ([Input::new("input", bytes)], Options::new());
    _ = Linter::new().check(&inputs, &options);
    _ = Policy::parse(&inputs[0]);
    _ = StaticPod::from_workload(&inputs, &Conversion::new().embed_secrets(true).drop_service_account(true));
    _ = rollout::diff(&[], &inputs, &options, &DiffOptions::new());
    if let Ok(rendered) = rollout::render(&inputs, None, None, &options).map(|rendered| rendered.ignore_warnings()) {
        _ = (rendered.to_string(), rendered.extract());
    }
    if let Ok(source) = rollout::decompile(&inputs, &options, &DecompileOptions::new()) {
        for config in source.ignore_warnings().configs {
            Config::parse(config.to_yaml()).unwrap().strict().unwrap();
        }
    }
});
