//! Hosts, ports and the URL of an HTTP proxy.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU16;
use std::str::FromStr;

use rustls::pki_types::DnsName;
use serde::Deserialize;

/// An IP address or a DNS name.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub enum Host {
    /// Needs no lookup.
    Ip(IpAddr),
    /// In lower case.
    Name(String),
}

/// `HOST:PORT`, with an IPv6 address in brackets.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct HostPort {
    pub(crate) host: Host,
    pub(crate) port: u16,
}

impl FromStr for Host {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        refuse_credentials(text)?;
        let ip = match text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(bracketed) => bracketed.parse::<Ipv6Addr>().map(IpAddr::V6),
            None => text.parse(),
        };
        match ip {
            Ok(ip) => Ok(Self::Ip(ip)),
            Err(_) if DnsName::try_from(text).is_ok() => Ok(Self::Name(text.to_ascii_lowercase())),
            Err(_) => Err(format!("{text:?} is neither an IP address nor a DNS name")),
        }
    }
}

impl FromStr for HostPort {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        refuse_credentials(text)?;
        if text.contains('/') {
            return Err(format!("{text:?} looks like a URL; write HOST:PORT alone"));
        }
        match split_port(text)? {
            (host, Some(port)) => Ok(Self { host: host.parse()?, port }),
            (_, None) => Err(format!("{text:?} has no port; write HOST:PORT, or [ADDRESS]:PORT for IPv6")),
        }
    }
}

impl TryFrom<String> for Host {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl TryFrom<String> for HostPort {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for HostPort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.host {
            Host::Ip(ip) => SocketAddr::new(*ip, self.port).fmt(f),
            Host::Name(name) => write!(f, "{name}:{}", self.port),
        }
    }
}

/// Splits off the port, if there is one. The colons of a bare IPv6 address do not mark one.
pub(super) fn split_port(text: &str) -> Result<(&str, Option<u16>), String> {
    match text.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => match port.parse::<NonZeroU16>() {
            Ok(number) if !port.starts_with('+') => Ok((host, Some(number.get()))),
            _ => Err("the port must be a number from 1 to 65535".into()),
        },
        _ => Ok((text, None)),
    }
}

pub(crate) fn parse_bind_address(text: &str) -> Result<SocketAddr, String> {
    text.parse().map_err(|_| "expected an IP address and a port, such as 127.0.0.1:6443 or [::1]:6443".into())
}

pub(super) fn parse_proxy_url(url: &str) -> Result<HostPort, String> {
    refuse_credentials(url)?;
    let authority = match url.split_once("://") {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => rest.strip_suffix('/').unwrap_or(rest),
        _ => return Err("expected http://HOST:PORT; TLS to the proxy itself and SOCKS are not supported".into()),
    };
    if authority.contains(['/', '?', '#']) {
        return Err("expected http://HOST:PORT, with nothing after the port".into());
    }
    let (host, port) = split_port(authority)?;
    Ok(HostPort { host: host.parse()?, port: port.unwrap_or(80) })
}

/// Must precede any error that quotes `text`.
pub(super) fn refuse_credentials(text: &str) -> Result<(), String> {
    if text.contains('@') {
        return Err("an address must not hold credentials; those of a proxy go in http_proxy.credentials_file".into());
    }
    Ok(())
}
