//! The keys of the config file, their defaults and their ranges.

use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};

use super::address::{parse_bind_address, parse_proxy_url};
use super::{Host, HostPort, NoProxy};

const DEFAULT_MAX_CONNECTIONS: u32 = 7000;

/// A valid config file.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// Checked before the rest is read.
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(deserialize_with = "bind_address")]
    pub(crate) listen: SocketAddr,
    pub(crate) upstreams: Vec<HostPort>,
    #[serde(default, deserialize_with = "optional_bind_address")]
    pub(crate) admin: Option<SocketAddr>,
    #[serde(default = "default_max_connections", deserialize_with = "count")]
    pub(crate) max_connections: u32,
    #[serde(default)]
    pub(crate) health: Health,
    #[serde(default)]
    pub(crate) dns: Dns,
    #[serde(default)]
    pub(crate) timeouts: Timeouts,
    pub(crate) http_proxy: Option<HttpProxy>,
    pub(crate) proxy_protocol: Option<ProxyProtocol>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Check {
    /// GET /readyz over TLS
    Https,
    /// Open a connection
    Tcp,
    /// Do not check
    None,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [health] table")]
pub(crate) struct Health {
    pub(crate) check: Check,
    #[serde(deserialize_with = "request_path")]
    pub(crate) path: String,
    pub(crate) ca_file: Option<PathBuf>,
    pub(crate) server_name: Option<Host>,
    #[serde(deserialize_with = "duration")]
    pub(crate) interval: Duration,
    #[serde(deserialize_with = "duration")]
    pub(crate) timeout: Duration,
    #[serde(deserialize_with = "count")]
    pub(crate) rise: u32,
    #[serde(deserialize_with = "count")]
    pub(crate) fall: u32,
    #[serde(deserialize_with = "duration")]
    pub(crate) unready_grace: Duration,
}

impl Default for Health {
    fn default() -> Self {
        Self {
            check: Check::Https,
            path: "/readyz".into(),
            ca_file: None,
            server_name: None,
            interval: Duration::from_secs(5),
            timeout: Duration::from_secs(4),
            rise: 2,
            fall: 3,
            // Long enough for an API server's shutdown delay and then its 60 s for requests in flight.
            unready_grace: Duration::from_mins(3),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [dns] table")]
pub(crate) struct Dns {
    #[serde(deserialize_with = "duration")]
    pub(crate) interval: Duration,
    #[serde(deserialize_with = "duration")]
    pub(crate) retry: Duration,
}

impl Default for Dns {
    fn default() -> Self {
        Self { interval: Duration::from_secs(10), retry: Duration::from_secs(2) }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [timeouts] table")]
pub(crate) struct Timeouts {
    #[serde(deserialize_with = "duration")]
    pub(crate) connect: Duration,
    #[serde(deserialize_with = "duration")]
    pub(crate) failover: Duration,
    #[serde(deserialize_with = "duration")]
    pub(crate) lost_peer: Duration,
    #[serde(deserialize_with = "duration")]
    pub(crate) shutdown: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            connect: Duration::from_secs(3),
            failover: Duration::from_secs(10),
            lost_peer: Duration::from_secs(25),
            shutdown: Duration::from_secs(3),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [http_proxy] table")]
pub(crate) struct HttpProxy {
    #[serde(deserialize_with = "proxy_url")]
    pub(crate) url: HostPort,
    pub(crate) credentials_file: Option<PathBuf>,
    #[serde(default)]
    pub(crate) no_proxy: NoProxy,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [proxy_protocol] table")]
pub(crate) struct ProxyProtocol {
    #[serde(deserialize_with = "cluster_id")]
    pub(crate) cluster_id: String,
}

impl Config {
    pub(crate) fn new(listen: SocketAddr, upstreams: Vec<HostPort>) -> Self {
        Self {
            _version: IgnoredAny,
            listen,
            upstreams,
            admin: None,
            max_connections: DEFAULT_MAX_CONNECTIONS,
            health: Health::default(),
            dns: Dns::default(),
            timeouts: Timeouts::default(),
            http_proxy: None,
            proxy_protocol: None,
        }
    }

    /// Checks what the type of a single value cannot express.
    pub(crate) fn validate(&self) -> Result<(), String> {
        let Timeouts { connect, failover, lost_peer, shutdown } = self.timeouts;
        let rules = [
            (!self.upstreams.is_empty(), "upstreams is empty; name at least one API server"),
            (self.admin != Some(self.listen) || self.listen.port() == 0, "admin and listen are the same address"),
            (connect <= failover, "timeouts.failover must be at least timeouts.connect"),
            // The kernel times keepalive probes in whole seconds.
            (lost_peer >= Duration::from_secs(3), "timeouts.lost_peer must be at least 3s"),
            (lost_peer <= Duration::from_hours(1), "timeouts.lost_peer must be at most 1h"),
            (shutdown <= Duration::from_secs(4), "timeouts.shutdown must be at most 4s, to end within 5s of SIGTERM"),
        ];
        if let Some((_, broken)) = rules.into_iter().find(|(holds, _)| !holds) {
            return Err(broken.into());
        }
        for upstream in &self.upstreams {
            if matches!(upstream.host, Host::Ip(ip) if self.listens_on(SocketAddr::new(ip, upstream.port))) {
                return Err(format!("upstream {upstream} is the listen address, so the proxy would call itself"));
            }
        }
        Ok(())
    }

    /// Whether `address` plainly leads back to this proxy.
    pub(crate) fn listens_on(&self, address: SocketAddr) -> bool {
        let by_wildcard = self.listen.ip().is_unspecified() && address.ip().is_loopback();
        address == self.listen || (by_wildcard && address.port() == self.listen.port())
    }

    /// The HTTP proxy through which `upstream` is reached, if any.
    pub(crate) fn tunnel_for(&self, upstream: &HostPort) -> Option<&HostPort> {
        self.http_proxy.as_ref().filter(|proxy| !proxy.no_proxy.matches(upstream)).map(|proxy| &proxy.url)
    }
}

fn default_max_connections() -> u32 {
    DEFAULT_MAX_CONNECTIONS
}

fn parsed<'de, D: Deserializer<'de>, T>(input: D, parse: fn(&str) -> Result<T, String>) -> Result<T, D::Error> {
    parse(&String::deserialize(input)?).map_err(D::Error::custom)
}

fn bind_address<'de, D: Deserializer<'de>>(input: D) -> Result<SocketAddr, D::Error> {
    parsed(input, parse_bind_address)
}

fn optional_bind_address<'de, D: Deserializer<'de>>(input: D) -> Result<Option<SocketAddr>, D::Error> {
    bind_address(input).map(Some)
}

fn proxy_url<'de, D: Deserializer<'de>>(input: D) -> Result<HostPort, D::Error> {
    parsed(input, parse_proxy_url)
}

fn count<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    let count = NonZeroU32::deserialize(input).map(NonZeroU32::get);
    count.map_err(|_| D::Error::custom(format!("expected a whole number from 1 to {}, without quotes", u32::MAX)))
}

fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    (String::deserialize(input).ok())
        .and_then(|text| humantime::parse_duration(&text).ok())
        .filter(|duration| (Duration::from_millis(1)..=Duration::from_hours(24)).contains(duration))
        .ok_or_else(|| D::Error::custom(r#"expected a duration from "1ms" to "24h", such as "10s""#))
}

fn request_path<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    parsed(input, |path| {
        let valid = path.starts_with('/') && path.bytes().all(|byte| byte.is_ascii_graphic());
        valid.then(|| path.into()).ok_or_else(|| "expected a path that begins with /, in ASCII without spaces".into())
    })
}

fn cluster_id<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    parsed(input, |id| {
        let valid = (1..=255).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic());
        valid.then(|| id.into()).ok_or_else(|| "expected an ID of 1 to 255 ASCII characters without spaces".into())
    })
}
