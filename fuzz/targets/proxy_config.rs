//! Any bytes are read or refused as the proxy's config, and as each of the values in it.

#![no_main]

use kube_apiserver_proxy::config::{self, Credentials, HostPort, NoProxy};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = config::parse(input);
    let text = String::from_utf8_lossy(input);
    _ = (text.parse::<HostPort>(), text.parse::<NoProxy>(), text.parse::<Credentials>());
});
