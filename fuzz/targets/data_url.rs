//! Validation accepts a data URL only if it decodes.

#![no_main]

use butane_rs::config::{File, Resource};
use butane_rs::{Config, Options, Output, Spec};

libfuzzer_sys::fuzz_target!(|url: &str| {
    for url in [url.to_owned(), format!("data:{url}")] {
        let config = Config::new(Spec::parse("fcos", "1.6.0").unwrap()).with_file(File::new("/a", Resource::url(&url)));
        if let Ok(Output::Ignition(output)) = config.translate(&Options::new()).map(|output| output.ignore_warnings()) {
            let mut contents = output.storage.files[0].contents.clone();
            assert!(contents.decode(0).is_ok() || !url.starts_with("data:"));
            contents.compression = Some("gzip".to_owned());
            assert!(contents.decode(1000).unwrap_or_default().len() <= 1000);
        }
    }
});
