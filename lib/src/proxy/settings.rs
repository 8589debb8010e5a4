//! Checking what the caller gave.

use std::collections::HashSet;
use std::net::{IpAddr, SocketAddr};

use super::address::{self, Endpoint, Host, Parsed};
use super::{ApiServerProxy, Engine, HealthCheck, Secret, pem};
use crate::diagnostic::{Code, Path, Report, Severity, quoted};
use crate::{Input, kubernetes, yaml};

/// Half of what the relay reads, since text can grow when it is written as UTF-8.
const LARGEST_FILE: usize = 512 << 10;

/// Values that are safe to write into any of the node's files, unless an error was reported.
pub(super) struct Settings {
    pub(super) image: String,
    pub(super) engine: Engine,
    pub(super) listen: SocketAddr,
    pub(super) admin: SocketAddr,
    pub(super) upstreams: Vec<Endpoint>,
    pub(super) health_check: HealthCheck,
    pub(super) health_path: Option<String>,
    pub(super) health_ca: Option<String>,
    pub(super) health_server_name: Option<String>,
    pub(super) http_proxy: Option<Endpoint>,
    pub(super) no_proxy: Vec<String>,
    pub(super) credentials: Option<String>,
    pub(super) cluster_id: Option<String>,
}

impl Settings {
    pub(super) fn check(given: &ApiServerProxy, report: &mut Report) -> Self {
        if let Err(rule) = kubernetes::image_reference(&given.image) {
            let message = format!("{} is not an image reference", shown(&given.image));
            report.error(Code::InvalidName, Path::of("image"), message).help(rule);
        }
        check_own_addresses(given, report);
        check_combination(given, report);
        // A list with `@` is refused whole, since a comma may cut a password from the mark that would hide it.
        let no_proxy = (given.no_proxy.iter())
            .flat_map(|list| list.splitn(if list.contains('@') { 1 } else { usize::MAX }, ',').map(str::trim));
        Self {
            image: given.image.clone(),
            engine: given.engine,
            listen: SocketAddr::new(given.listen.ip(), given.listen.port()),
            admin: SocketAddr::new(given.admin.ip(), given.admin.port()),
            upstreams: upstreams(given, report),
            health_check: given.health_check,
            health_path: (given.health_path.as_ref())
                .and_then(|path| value(report, "health_path", "health check path", path, request_path)),
            health_ca: (given.health_ca.as_ref())
                .and_then(|input| file(report, "health_ca", "health check CA", input, pem::certificates)),
            health_server_name: (given.health_server_name.as_ref())
                .and_then(|name| value(report, "health_server_name", "server name", name, address::dns_name)),
            http_proxy: (given.http_proxy.as_ref())
                .and_then(|Secret(url)| value(report, "http_proxy", "HTTP proxy", url, address::http_proxy)),
            no_proxy: (no_proxy.filter(|entry| !entry.is_empty()))
                .filter_map(|entry| value(report, "no_proxy", "NO_PROXY entry", entry, address::no_proxy_entry))
                .collect(),
            credentials: given.credentials.as_ref().and_then(|Secret(input)| credentials(input, report)),
            cluster_id: given
                .cluster_id
                .as_ref()
                .and_then(|id| value(report, "cluster_id", "cluster ID", id, cluster_id)),
        }
    }
}

/// Text with `@` may be a pasted URL with a password before it.
fn shown(text: &str) -> String {
    text.rsplit_once('@').map_or_else(|| quoted(text), |(_, rest)| quoted(&format!("…@{rest}")))
}

fn value<T>(report: &mut Report, key: &'static str, what: &str, text: &str, parse: fn(&str) -> Parsed<T>) -> Option<T> {
    let invalid = |rule| {
        report.error(Code::InvalidValue, Path::of(key), format!("the {what} {} is not valid", shown(text))).help(rule);
    };
    parse(text).map_err(invalid).ok()
}

fn file(
    report: &mut Report,
    key: &'static str,
    what: &str,
    input: &Input,
    parse: fn(&str) -> Parsed<String>,
) -> Option<String> {
    let parsed = match yaml::text(&input.bytes) {
        _ if input.bytes.len() > LARGEST_FILE => Err("it is larger than 512 KiB"),
        Some(text) => parse(&text),
        None => Err("it is not text"),
    };
    let invalid = |cause| {
        let message = format!("the {what} cannot be used: {cause}");
        report.error(Code::InvalidValue, Path::of(key), message).file.clone_from(&input.name);
    };
    parsed.map_err(invalid).ok()
}

fn check_own_addresses(given: &ApiServerProxy, report: &mut Report) {
    let ApiServerProxy { listen, admin, .. } = given;
    if !address::is_unicast(listen.ip()) || listen.port() == 0 {
        (report.error(Code::InvalidValue, Path::of("listen"), format!("the proxy cannot listen on {listen}")))
            .help("give the one address and port that clients dial, such as 172.20.0.1:6443 or [fd00::1]:6443");
    }
    if !admin.ip().is_loopback() || admin.port() == 0 {
        (report.error(Code::InvalidValue, Path::of("admin"), format!("the admin address cannot be {admin}")))
            .help("give a fixed port on 127.0.0.1 or [::1], since its routes have no authentication");
    } else if (admin.ip(), admin.port()) == (listen.ip(), listen.port()) {
        report.error(Code::Conflict, Path::of("admin"), format!("{admin} is both the admin and the listen address"));
    }
}

fn check_combination(given: &ApiServerProxy, report: &mut Report) {
    let https = (given.health_check == HealthCheck::Https, "HTTPS health checks");
    let http_proxy = (given.http_proxy.is_some(), "an HTTP proxy");
    let relay = (given.engine == Engine::Relay, "the relay engine, not HAProxy");
    let needs = [
        ("health_path", given.health_path.is_some(), "a health check path needs", https),
        ("health_ca", given.health_ca.is_some(), "a health check CA needs", https),
        ("health_server_name", given.health_server_name.is_some(), "a server name needs", https),
        ("no_proxy", given.no_proxy.is_some(), "a NO_PROXY list needs", http_proxy),
        ("http_proxy_credentials", given.credentials.is_some(), "credentials need", http_proxy),
        ("http_proxy", given.http_proxy.is_some(), "an HTTP proxy needs", relay),
        ("cluster_id", given.cluster_id.is_some(), "a cluster ID needs", relay),
    ];
    for (key, is_set, setting, (is_met, need)) in needs {
        if is_set && !is_met {
            report.error(Code::Conflict, Path::of(key), format!("{setting} {need}"));
        }
    }
}

fn upstreams(given: &ApiServerProxy, report: &mut Report) -> Vec<Endpoint> {
    if given.upstreams.is_empty() {
        report.error(Code::Missing, Path::of("upstreams"), "there is no upstream; name at least one API server");
    }
    let parse = |text: &String| value(report, "upstreams", "upstream", text, address::endpoint);
    let upstreams: Vec<Endpoint> = given.upstreams.iter().filter_map(parse).collect();
    let mut seen = HashSet::new();
    for upstream in &upstreams {
        let is_at = |ip: IpAddr| upstream.host == Host::Ip(ip);
        let (code, fault) = if !seen.insert(upstream) {
            (Code::Duplicate, "is given twice")
        } else if [given.listen, given.admin].iter().any(|own| is_at(own.ip()) && upstream.port == own.port()) {
            (Code::Conflict, "is the proxy's own address, so it would call itself")
        } else if is_at(given.listen.ip()) && !given.listen.ip().is_loopback() {
            (Code::Conflict, "has the listen address's IP, which will lead to the node itself")
        } else {
            continue;
        };
        report.error(code, Path::of("upstreams"), format!("the upstream {upstream} {fault}"));
    }
    upstreams
}

fn credentials(input: &Input, report: &mut Report) -> Option<String> {
    const KEY: &str = "http_proxy_credentials";
    let line = file(report, KEY, "credentials", input, |text| {
        let mut lines = text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
        let line = lines.next().filter(|line| line.contains(':') && !line.contains(char::is_control));
        let only_line = line.filter(|_| lines.next().is_none());
        only_line.map(str::to_owned).ok_or("they must be one line of the form user:password")
    })?;
    if line.trim() != line {
        let message = "the credentials begin or end with a space, which will be sent as part of them";
        report.warning(Code::InvalidValue, Path::of(KEY), message).file.clone_from(&input.name);
    }
    let message =
        "the output holds the HTTP proxy's password, for anyone who can read it or the cluster's MachineConfigs";
    report.add(Severity::Note, Code::EmbeddedSecret, Path::of(KEY), message);
    Some(line + "\n")
}

/// The characters of a URL's path and query, but for the quote that HAProxy's config puts around them.
fn request_path(path: &str) -> Parsed<String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~!$&()*+,;=:@/?%".contains(&byte);
    (path.starts_with('/') && path.len() <= 1024 && path.bytes().all(is_plain))
        .then(|| path.to_owned())
        .ok_or("begin with `/`, percent-encode spaces, quotes and the like, and use up to 1024 characters")
}

fn cluster_id(id: &str) -> Parsed<String> {
    ((1..=255).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic()))
        .then(|| id.to_owned())
        .ok_or("use 1 to 255 ASCII characters without spaces")
}
