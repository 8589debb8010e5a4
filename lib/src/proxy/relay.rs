//! The config file of `kube-apiserver-proxy`.

use serde_json::json;

use super::settings::Settings;
use super::{CA_FILE, CREDENTIALS_FILE, HealthCheck};

pub(super) const CONFIG_FILE: &str = "config.toml";

/// Every value is printable ASCII, for which JSON's strings and arrays are also TOML's.
pub(super) fn config(settings: &Settings) -> String {
    let upstreams: Vec<String> = settings.upstreams.iter().map(ToString::to_string).collect();
    let check = match settings.health_check {
        HealthCheck::Https => "https",
        HealthCheck::Tcp => "tcp",
        HealthCheck::None => "none",
    };
    let keys = [
        ("version", json!(1)),
        ("listen", json!(settings.listen.to_string())),
        ("admin", json!(settings.admin.to_string())),
        ("upstreams", json!(upstreams)),
        ("health.check", json!(check)),
        ("health.path", json!(settings.health_path)),
        ("health.ca_file", json!(settings.health_ca.as_ref().map(|_| CA_FILE))),
        ("health.server_name", json!(settings.health_server_name)),
        ("http_proxy.url", json!(settings.http_proxy.as_ref().map(|endpoint| format!("http://{endpoint}")))),
        ("http_proxy.no_proxy", json!(Some(settings.no_proxy.join(",")).filter(|list| !list.is_empty()))),
        ("http_proxy.credentials_file", json!(settings.credentials.as_ref().map(|_| CREDENTIALS_FILE))),
        ("proxy_protocol.cluster_id", json!(settings.cluster_id)),
    ];
    keys.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| format!("{key} = {value}\n")).collect()
}
