//! The config file of HAProxy, as close to the relay's behaviour as it allows.

use super::address::{Endpoint, Host};
use super::settings::Settings;
use super::{CA_FILE, DIRECTORY, HealthCheck};

pub(super) const CONFIG_FILE: &str = "haproxy.cfg";

const RESOLVERS: &str = "
resolvers node
  parse-resolv-conf
  timeout resolve 10s
  # Keep the last good answer.
  hold nx 24d
  hold other 24d
  hold refused 24d
  hold timeout 24d
";

pub(super) fn config(settings: &Settings) -> String {
    let Settings { listen, admin, upstreams, .. } = settings;
    let has_names = upstreams.iter().any(|upstream| matches!(upstream.host, Host::Name(_)));
    let resolvers = if has_names { RESOLVERS } else { "" };
    let backend = backend(settings).iter().map(|line| format!("  {line}\n")).collect::<String>();
    format!(
        "\
global
  # Above the frontend's, so that liveness does not depend on load.
  maxconn 7200
  # Start even if the limit on open files is lower than that needs.
  no strict-limits
  nbthread 1
  log stdout format raw daemon

defaults
  mode tcp
  log global
  timeout connect 3s
  timeout check 4s
  # About the longest that HAProxy takes. Keepalives find lost peers, so idle connections can stay.
  timeout client 24d
  timeout server 24d
  option tcpka
  clitcpka-idle 10s
  clitcpka-intvl 5s
  clitcpka-cnt 3
  srvtcpka-idle 10s
  srvtcpka-intvl 5s
  srvtcpka-cnt 3
{resolvers}
frontend admin
  mode http
  bind {admin}
  timeout client 10s
  no log
  monitor-uri /healthz

frontend local_apiserver
  bind {listen}
  option tcplog
  option dontlog-normal
  # Refuse and log what would otherwise wait unseen.
  maxconn 7100
  tcp-request content reject if {{ fe_conn gt 7000 }}
  default_backend remote_apiserver

backend remote_apiserver
{backend}"
    )
}

fn backend(settings: &Settings) -> Vec<String> {
    let servers = || (1..).zip(&settings.upstreams);
    let mut lines = vec![
        "balance roundrobin".to_owned(),
        format!("retries {}", settings.upstreams.len().saturating_sub(1)),
        "option redispatch 1".to_owned(),
        "default-server inter 5s fall 3 rise 2".to_owned(),
    ];
    if settings.health_check == HealthCheck::Https {
        lines.push(format!("option httpchk GET '{}'", settings.health_path.as_deref().unwrap_or("/readyz")));
    }
    lines.extend(servers().map(|(n, to)| format!("server api{n} {}{}", target(settings, to), check(settings, to))));
    if settings.health_check != HealthCheck::None {
        lines.push("# When every check fails, still try.".to_owned());
        lines.push("option allbackups".to_owned());
        lines.extend(servers().map(|(n, to)| format!("server api{n}-unchecked {} backup", target(settings, to))));
    }
    lines
}

/// HAProxy silently ignores `tcp-ut` unless it knows the address family as it reads the line. So the keyword cannot
/// go in `default-server`, and a name needs a prefix. Its resolvers still fall back to the other family.
fn target(settings: &Settings, upstream: &Endpoint) -> String {
    let family = if settings.listen.is_ipv4() { "ipv4" } else { "ipv6" };
    match upstream.host {
        Host::Ip(_) => format!("{upstream} tcp-ut 20s"),
        // With `none`, a name that does not resolve at start is no reason to exit.
        Host::Name(_) => format!(
            "{family}@{upstream} tcp-ut 20s resolvers node init-addr libc,none resolve-prefer {family} \
             resolve-opts allow-dup-ip"
        ),
    }
}

fn check(settings: &Settings, upstream: &Endpoint) -> String {
    match settings.health_check {
        HealthCheck::None => return String::new(),
        HealthCheck::Tcp => return " check".to_owned(),
        HealthCheck::Https => {}
    }
    let name = match (&settings.health_server_name, &upstream.host) {
        (Some(name), _) | (None, Host::Name(name)) => Some(name.trim_end_matches('.')),
        (None, Host::Ip(_)) => None,
    };
    let naming = |keyword| name.map(|name| format!(" {keyword} {name}")).unwrap_or_default();
    let verify = match settings.health_ca {
        Some(_) => format!("required ca-file {DIRECTORY}/{CA_FILE}{}", naming("verifyhost")),
        None => "none".to_owned(),
    };
    format!(" check check-ssl{} verify {verify}", naming("check-sni"))
}
