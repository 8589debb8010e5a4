//! What our encoder zips, flate2 unzips to the same bytes.

#![no_main]

use butane_rs::config::{File, Resource};
use butane_rs::{Config, Options, Output, Spec};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&repeats, run)) = input.split_first() else { return };
    // Varied repeats reach the window slides and block limits from a short input, and the zeros make gzip pay.
    let varied = |round: u8| run.iter().map(move |byte| byte.wrapping_mul(round | 1).wrapping_add(round / 4));
    let mut contents: Vec<u8> = (0..=repeats % 64).flat_map(varied).collect();
    contents.extend([0; 2000]);

    let file = File::new("/a", Resource::inline(contents.clone()));
    let output = Config::new(Spec::parse("fcos", "1.6.0").unwrap()).with_file(file).translate(&Options::new());
    let Output::Ignition(output) = output.unwrap().ignore_warnings() else { unreachable!() };
    assert_eq!(output.storage.files[0].contents.compression.as_deref(), Some("gzip"));
    assert_eq!(output.storage.files[0].contents.decode(usize::MAX).unwrap(), contents);
});
