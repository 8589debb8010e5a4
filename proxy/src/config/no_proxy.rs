//! `NO_PROXY` lists, with the meaning that Go programs such as kubelet give their entries.

use std::str::FromStr;

use ipnet::IpNet;
use serde::Deserialize;

use super::address::{refuse_credentials, split_port};
use super::{Host, HostPort};

/// The upstreams that are dialled directly although an HTTP proxy is set.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct NoProxy(Vec<Entry>);

#[derive(Debug, Clone, PartialEq)]
struct Entry {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Debug, Clone, PartialEq)]
enum Hosts {
    All,
    Network(IpNet),
    Domain { name: String, subdomains_only: bool },
}

impl NoProxy {
    /// Whether `upstream` is exempt. Names are compared as written and never resolved.
    pub fn matches(&self, upstream: &HostPort) -> bool {
        self.0
            .iter()
            .any(|entry| entry.port.is_none_or(|port| port == upstream.port) && entry.hosts.has(&upstream.host))
    }
}

impl Hosts {
    fn has(&self, host: &Host) -> bool {
        match (self, host) {
            (Self::All, _) => true,
            (Self::Network(network), Host::Ip(ip)) => network.contains(&ip.to_canonical()),
            (Self::Domain { name, subdomains_only }, Host::Name(host)) => (host.trim_end_matches('.'))
                .strip_suffix(name.trim_end_matches('.'))
                .is_some_and(|front| front.ends_with('.') || (front.is_empty() && !subdomains_only)),
            _ => false,
        }
    }
}

impl Entry {
    fn parse(text: &str) -> Result<Self, String> {
        if text == "*" {
            return Ok(Self { hosts: Hosts::All, port: None });
        }
        if text.contains('/') {
            let network = text.parse().map_err(|_| "expected a network such as 10.0.0.0/8")?;
            return Ok(Self { hosts: Hosts::Network(network), port: None });
        }
        let (host, port) = split_port(text)?;
        let parent = host.strip_prefix("*.").or_else(|| host.strip_prefix('.'));
        let hosts = match parent.unwrap_or(host).parse()? {
            Host::Name(name) => Hosts::Domain { name, subdomains_only: parent.is_some() },
            Host::Ip(ip) if parent.is_none() => Hosts::Network(ip.to_canonical().into()),
            Host::Ip(_) => return Err("an IP address has no subdomains".into()),
        };
        Ok(Self { hosts, port })
    }
}

impl FromStr for NoProxy {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        refuse_credentials(list)?;
        (list.split(',').map(str::trim).filter(|text| !text.is_empty()))
            .map(|text| Entry::parse(text).map_err(|cause| format!("entry {text:?}: {cause}")))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl TryFrom<String> for NoProxy {
    type Error = String;

    fn try_from(list: String) -> Result<Self, String> {
        list.parse()
    }
}
