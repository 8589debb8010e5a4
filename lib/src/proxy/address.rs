//! Hosts, ports and lists of them. What is parsed here is written from its parts, never copied.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU16;

use url::Url;

use crate::kubernetes::dns_label;

/// The error is the rule that the text breaks.
pub(super) type Parsed<T> = Result<T, &'static str>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Host {
    Ip(IpAddr),
    Name(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Endpoint {
    pub(super) host: Host,
    pub(super) port: u16,
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.host {
            Host::Ip(ip) => SocketAddr::new(*ip, self.port).fmt(f),
            Host::Name(name) => write!(f, "{name}:{}", self.port),
        }
    }
}

pub(super) fn dns_name(text: &str) -> Parsed<String> {
    let labels = text.strip_suffix('.').unwrap_or(text);
    // Resolvers take `_`, which Kubernetes does not. They read a name that ends in a number as an address.
    let valid = text.len() <= 253
        && labels.split('.').all(|label| dns_label(&label.to_ascii_lowercase().replace('_', "x")).is_ok())
        && labels.rsplit('.').next().is_some_and(|last| !last.bytes().all(|byte| byte.is_ascii_digit()));
    valid.then(|| text.to_ascii_lowercase()).ok_or("write a DNS name, in ASCII")
}

fn host(text: &str) -> Parsed<Host> {
    let ip = match text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(bracketed) => bracketed.parse::<Ipv6Addr>().map(IpAddr::V6),
        None => text.parse(),
    };
    match ip {
        Ok(ip) => Ok(Host::Ip(ip.to_canonical())),
        Err(_) => dns_name(text).map(Host::Name).or(Err("the host must be an IP address, or a DNS name in ASCII")),
    }
}

/// The colons of a bare IPv6 address do not mark a port.
fn split_port(text: &str) -> Parsed<(&str, Option<u16>)> {
    match text.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => {
            let port = port.parse::<NonZeroU16>().or(Err("the port must be a number from 1 to 65535"))?;
            Ok((host, Some(port.get())))
        }
        _ => Ok((text, None)),
    }
}

/// Whether `ip` names one machine, without the help of an interface's name.
pub(super) fn is_unicast(ip: IpAddr) -> bool {
    let special = match ip {
        IpAddr::V4(ip) => ip.is_broadcast(),
        IpAddr::V6(ip) => ip.is_unicast_link_local() || ip.to_ipv4_mapped().is_some(),
    };
    !(special || ip.is_unspecified() || ip.is_multicast())
}

pub(super) fn endpoint(text: &str) -> Parsed<Endpoint> {
    if text.contains('/') {
        return Err("write HOST:PORT, not a URL");
    }
    if text.contains(',') {
        return Err("give each upstream by itself");
    }
    let (name, port) = split_port(text)?;
    let port = port.ok_or("write HOST:PORT, or [ADDRESS]:PORT for IPv6")?;
    match host(name)? {
        Host::Ip(ip) if !is_unicast(ip) => Err("the address must be that of one machine"),
        host => Ok(Endpoint { host, port }),
    }
}

pub(super) fn http_proxy(text: &str) -> Parsed<Endpoint> {
    const FORM: &str = "write http://HOST:PORT, with nothing after the port";
    if text.contains('@') {
        return Err("give the user and password as a credentials file, which only the proxy can read on the node");
    }
    let url = Url::parse(text).ok().filter(Url::has_host).ok_or(FORM)?;
    if url.scheme() != "http" {
        return Err("write http://HOST:PORT; TLS to the proxy itself and SOCKS are not supported");
    }
    if url.path() != "/" || url.query().is_some() || url.fragment().is_some() {
        return Err(FORM);
    }
    endpoint(&format!("{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(80)))
}

pub(super) fn no_proxy_entry(text: &str) -> Parsed<String> {
    if text == "*" {
        return Ok(text.to_owned());
    }
    if let Some((ip, bits)) = text.split_once('/') {
        return match (ip.parse::<IpAddr>(), bits.parse::<u8>()) {
            (Ok(ip), Ok(bits)) if bits <= if ip.is_ipv4() { 32 } else { 128 } => Ok(format!("{ip}/{bits}")),
            _ => Err("write a network like 10.0.0.0/8"),
        };
    }
    let (name, port) = split_port(text)?;
    let host = match name.strip_prefix("*.").or_else(|| name.strip_prefix('.')) {
        Some(parent) => Host::Name(format!(".{}", dns_name(parent)?)),
        None => host(name)?,
    };
    Ok(match (host, port) {
        (host, Some(port)) => Endpoint { host, port }.to_string(),
        (Host::Ip(ip), None) => ip.to_string(),
        (Host::Name(name), None) => name,
    })
}
