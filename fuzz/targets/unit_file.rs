//! Any text is accepted or refused as a unit, by translation and by lint.

#![no_main]

use butane_rs::config::Unit;
use butane_rs::lint::Linter;
use butane_rs::{Config, Input, Options, Spec};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let unit = Unit::new("a.service").with_contents(text).with_enabled(true).with_dropin("a.conf", text);
    let config = Config::new(Spec::parse("fcos", "1.6.0").unwrap()).with_unit(unit);
    _ = Linter::new().check(&[Input::new("a.bu", config.to_yaml())], &Options::new());
});
