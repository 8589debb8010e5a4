//! Any bytes are read or refused as the head of an HTTP reply.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = kube_apiserver_proxy::reply::Head::parse(input);
});
