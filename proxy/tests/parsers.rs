//! The config file, `NO_PROXY` and HTTP replies: what they mean, and that no input makes them panic.

use kube_apiserver_proxy::config::{self, Credentials, HostPort, NoProxy};
use kube_apiserver_proxy::reply::Head;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const MINIMAL: &str = "version = 1\nlisten = '127.0.0.1:6443'\nupstreams = ['api.test:6443']\n";
const DEFAULTS: &str = r#"max_connections = 7000
[health]
check = "https"
path = "/readyz"
interval = "5s"
timeout = "4s"
rise = 2
fall = 3
unready_grace = "3m"
[dns]
interval = "10s"
retry = "2s"
[timeouts]
connect = "3s"
failover = "10s"
lost_peer = "25s"
shutdown = "3s"
"#;
const ROUTES: &str =
    "[http_proxy]\nurl = 'http://[::1]:3128'\nno_proxy = '.a,b:1'\n[proxy_protocol]\ncluster_id = 'c'\n";
const REPLY: &str = "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nVia: test\r\n\r\n";

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, message: &str) {
    let error = config::parse(file.as_ref()).err().map(|error| error.to_string()).unwrap_or_default();
    assert!(error.contains(message) && !error.contains("s3cret"), "{error:?} should say {message:?}");
}

#[test]
fn the_defaults_are_as_documented() {
    let spelled_out = config::parse(format!("{MINIMAL}{DEFAULTS}").as_bytes()).unwrap();
    assert_eq!(config::parse(MINIMAL.as_bytes()).unwrap(), spelled_out);
}

#[test]
fn files_are_read_as_editors_save_them() {
    let marked = format!("\u{feff}{}", MINIMAL.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(config::parse(&bytes).unwrap(), config::parse(MINIMAL.as_bytes()).unwrap());
    }
    assert_refused(&utf16(u16::to_le_bytes)[2..], "unmarked UTF-16");
    assert_refused(&utf16(u16::to_le_bytes)[..9], "damaged UTF-16");
    assert_refused(b"version = 1\n# caf\xe9", "line 2 is not UTF-8");
    assert_refused(MINIMAL.replace('\'', "\u{201c}"), "U+201C, a typographic quote");
    assert_refused(MINIMAL.replace(' ', "\u{a0}"), "U+00A0, a special space");
}

#[test]
fn a_bad_config_names_place_and_cause_but_no_password() {
    assert_refused("", "`version` is missing");
    assert_refused("version = 2\nnovelty = true", "version 2 is unknown");
    assert_refused("version = '1'", "line 1, column 11: expected a whole number, without quotes");
    assert_refused(format!("```toml\n{MINIMAL}```"), "Markdown code fence");
    assert_refused("version = 1", "missing field `listen`");
    assert_refused(MINIMAL.replace("127.0.0.1", "0.0.0.0").replace("api.test", "127.0.0.1"), "would call itself");
    for (upstream, message) in [
        ("", "upstreams is empty"),
        ("'https://api.test:6443'", "line 3, column 13: \"https://api.test:6443\" looks like a URL"),
        ("'fd00::1:6443'", "[ADDRESS]:PORT for IPv6"),
        ("'api.test:0'", "from 1 to 65535"),
        ("'10.0.0.256:1'", "neither an IP address nor a DNS name"),
        ("\"a\\r\\nb:1\"", "neither an IP address nor a DNS name"),
        ("'127.0.0.1:6443'", "would call itself"),
    ] {
        assert_refused(MINIMAL.replace("'api.test:6443'", upstream), message);
    }
    for (line, message) in [
        ("health.intervall = '1s'", "line 4, column 8: unknown field `intervall`"),
        ("health.interval = 10", "line 4, column 19: expected a duration"),
        ("health.interval = '10'", "expected a duration"),
        ("dns.retry = '0s'", "expected a duration"),
        ("dns.retry = '999999999y'", "expected a duration"),
        ("health.check = 'http'", "expected one of `https`, `tcp`, `none`"),
        ("health.path = '/a b'", "without spaces"),
        ("max_connections = 0", "whole number from 1"),
        ("admin = '127.0.0.1:6443'", "the same address"),
        ("timeouts.shutdown = '5s'", "at most 4s"),
        ("timeouts.lost_peer = '1s'", "at least 3s"),
        ("timeouts.connect = '11s'", "failover must be at least"),
        ("proxy_protocol.cluster_id = ''", "1 to 255"),
        ("http_proxy.url = 'https://gateway.test'", "TLS to the proxy itself"),
        ("http_proxy.url = 'http://me:s3cret@gateway.test'", "credentials_file"),
        ("http_proxy.url = 'http://me:s3cret'", "the port must be"),
        ("http_proxy.url = 'http://me:s3cret@gateway.test", "line 4"),
        ("http_proxy = 'http://me:s3cret@gateway.test'", "expected an [http_proxy] table"),
        ("http_proxy = { url = 'http://a', password = 's3cret' }", "unknown field `password`"),
        ("http_proxy = { url = 'http://a', no_proxy = 'b,10.0.0.0/33' }", "entry \"10.0.0.0/33\""),
    ] {
        assert_refused(format!("{MINIMAL}{line}"), message);
    }
}

#[test]
fn credentials_hide_from_debug() {
    assert_eq!(format!("{:?}", "me:s3cret".parse::<Credentials>().unwrap()), "Credentials(..)");
}

#[test]
fn no_proxy_entries_match_as_in_go() {
    for (list, exempt, tunnelled) in [
        ("*", "a.test:1 [::1]:1", ""),
        (" , ", "", "a.test:1"),
        ("Example.com", "example.com:1 api.EXAMPLE.com:1 example.com.:1", "badexample.com:1 example.com.au:1"),
        (".example.com", "api.example.com:1", "example.com:1"),
        ("*.example.com", "a.b.example.com:1", "example.com:1"),
        ("a.test:443, 10.0.0.1:443", "a.test:443 10.0.0.1:443", "a.test:6443 10.0.0.1:6443"),
        ("10.1.2.3/8", "10.200.0.1:1 [::ffff:10.0.0.1]:1", "11.0.0.1:1 a.test:1"),
        ("fd00::/8,::1,[::2]:443", "[fd00::5]:1 [0::1]:1 [::2]:443", "[fe00::5]:1 [::2]:1"),
    ] {
        let matches = |upstream: &str| list.parse::<NoProxy>().unwrap().matches(&upstream.parse().unwrap());
        assert!(exempt.split_whitespace().all(matches), "{list} should match {exempt}");
        assert!(!tunnelled.split_whitespace().any(matches), "{list} should not match {tunnelled}");
    }
}

#[test]
fn a_reply_is_complete_exactly_at_the_end_of_its_head() {
    let bytes = format!("{REPLY}body").into_bytes();
    for length in 0..=bytes.len() {
        let expected = (length >= REPLY.len()).then_some(Head { status: 200, length: REPLY.len() });
        assert_eq!(Head::parse(&bytes[..length]).unwrap(), expected);
    }
}

#[test]
fn endless_and_foreign_replies_are_refused() {
    for reply in ["HTTP/1.1 100 Continue\r\n\r\n".repeat(1000), format!("HTTP/1.1 200 {}", "a".repeat(20_000))] {
        assert!(Head::parse(reply.as_bytes()).unwrap_err().to_string().contains("exceeds 16 KiB"));
    }
    assert!(Head::parse(b"SSH-2.0-OpenSSH\r\n").unwrap_err().to_string().contains("not HTTP/1"));
}

/// `original` with a few stretches replaced, which gets deeper into a parser than noise does.
fn damaged(original: String) -> impl Strategy<Value = Vec<u8>> {
    let text = "[-0-9a-z.:,/*@'\"=\\[\\]\r\n \u{a0}\u{201c}]{0,6}".prop_map(String::into_bytes);
    let patch = prop_oneof![4 => text, 1 => prop::collection::vec(any::<u8>(), 0..4)];
    prop::collection::vec((any::<Index>(), 0..4usize, patch), 1..4).prop_map(move |edits| {
        let mut bytes = original.clone().into_bytes();
        for (place, length, patch) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..(start + length).min(bytes.len()), patch);
        }
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_config_is_read_or_explained(bytes in damaged(format!("{MINIMAL}{DEFAULTS}{ROUTES}"))) {
        if let Err(error) = config::parse(&bytes) {
            prop_assert!(!error.to_string().is_empty());
        }
    }

    #[test]
    fn a_damaged_reply_never_claims_more_than_arrived(bytes in damaged(REPLY.into())) {
        if let Ok(Some(head)) = Head::parse(&bytes) {
            prop_assert_eq!(Head::parse(&bytes[..head.length]).unwrap(), Some(head));
        }
    }

    #[test]
    fn a_list_matches_when_one_of_its_entries_does(bytes in damaged("*.a.test,b.test:1,10.0.0.0/8,[::1]:1".into())) {
        let (text, upstream) = (String::from_utf8_lossy(&bytes), "x.a.test:1".parse().unwrap());
        if let Ok(list) = text.parse::<NoProxy>() {
            let any_entry = text.split(',').any(|entry| entry.parse::<NoProxy>().unwrap().matches(&upstream));
            prop_assert_eq!(list.matches(&upstream), any_entry);
        }
    }

    #[test]
    fn an_accepted_address_prints_as_one_safe_word(
        bytes in prop_oneof![damaged("api.test:6443".into()), damaged("[fd00::1]:6443".into())],
    ) {
        if let Ok(address) = String::from_utf8_lossy(&bytes).parse::<HostPort>() {
            let printed = address.to_string();
            prop_assert!(printed.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:[]".contains(c)));
            prop_assert_eq!(printed.parse(), Ok(address));
        }
    }
}
