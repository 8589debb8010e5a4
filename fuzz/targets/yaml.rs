//! Any bytes translate or are refused, and a config that parses survives being written.

#![no_main]

use butane_rs::files::Memory;
use butane_rs::{Config, Options};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let options = Options::new().files(Memory::new().file("a", "a").link("tree/b", "a"));
    _ = butane_rs::translate(input, &options).map(|output| output.ignore_warnings().to_string());
    if let Ok(config) = Config::parse(input) {
        let written = config.ignore_warnings().to_yaml();
        assert_eq!(Config::parse(&written).unwrap().strict().unwrap().to_yaml(), written);
    }
});
