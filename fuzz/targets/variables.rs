//! The bytes up to the first NUL are a values file and a value, and the rest is a config with markers.

#![no_main]

use butane_rs::{Input, Options, Variables};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (values, config) = input.split_at(input.iter().position(|byte| *byte == 0).unwrap_or(0));
    let variables = Variables::new().with_file(&Input::new("values", values)).unwrap_or_default();
    let options = Options::new().variables(variables.with("A", String::from_utf8_lossy(values)));
    let fragment = Input::new("fragment", config.strip_prefix(&[0]).unwrap_or(config));
    let base = Input::new("base", "{variant: fcos, version: 1.6.0, storage: {files: [{path: /a, mode: 0}]}}");
    _ = base.with_fragment(fragment).translate(&options);
});
