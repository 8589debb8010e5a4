//! The config that gives each node a fixed local address for remote API servers.
//!
//! ```
//! use butane_rs::proxy::ApiServerProxy;
//! use butane_rs::{Options, Spec};
//!
//! let proxy = ApiServerProxy::new("registry.example.com/kube-apiserver-proxy:0.1.0", ["api.example.com:6443"]);
//! let config = proxy.config(Spec::openshift(4, 18)?)?.strict()?;
//! let machine_config = config.translate(&Options::new())?.strict()?.to_string();
//! assert!(machine_config.contains("name: 99-worker-kube-apiserver-proxy"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod haproxy;
mod node;
mod pem;
mod relay;
mod settings;

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use settings::Settings;

use crate::diagnostic::{Code, Path, Report, Severity};
use crate::pod::StaticPod;
use crate::spec::Feature;
use crate::{Checked, Config, Error, Input, Spec};

const NAME: &str = "kube-apiserver-proxy";
/// The proxy's files, on the node and in the container. SELinux labels them `etc_t`, which a confined container may
/// read. Under /etc/kubernetes they would be `kubernetes_file_t`, which it may not, and no hostPath is relabelled.
const DIRECTORY: &str = "/etc/kube-apiserver-proxy";
const CA_FILE: &str = "ca.pem";
const CREDENTIALS_FILE: &str = "credentials";

/// The program that relays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// This project's `kube-apiserver-proxy`.
    #[default]
    Relay,
    /// HAProxy, as in a release's `haproxy-router` image. It takes no HTTP proxy and no cluster ID, and does not
    /// follow changes to its config.
    HaProxy,
}

/// How the proxy tells whether an upstream is healthy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HealthCheck {
    /// An anonymous GET over TLS.
    #[default]
    Https,
    /// A connection.
    Tcp,
    /// No check.
    None,
}

/// The settings of a node's proxy. [`config`](Self::config) checks them all.
#[derive(Clone, Debug)]
#[must_use]
pub struct ApiServerProxy {
    image: String,
    upstreams: Vec<String>,
    engine: Engine,
    listen: SocketAddr,
    admin: SocketAddr,
    health_check: HealthCheck,
    health_path: Option<String>,
    health_ca: Option<Input>,
    health_server_name: Option<String>,
    http_proxy: Option<Secret<String>>,
    no_proxy: Option<String>,
    credentials: Option<Secret<Input>>,
    cluster_id: Option<String>,
}

/// Holds a password, or may by mistake.
#[derive(Clone)]
struct Secret<T>(T);

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl ApiServerProxy {
    /// 172.20.0.1:6443, where the pods of a hosted cluster look for the API.
    pub const DEFAULT_LISTEN: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(172, 20, 0, 1)), 6443);
    /// 127.0.0.1:6444.
    pub const DEFAULT_ADMIN: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 6444);

    /// A proxy that runs from `image` and relays to `upstreams`, each `HOST:PORT` with an IPv6 address in brackets.
    pub fn new(image: impl Into<String>, upstreams: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            image: image.into(),
            upstreams: upstreams.into_iter().map(Into::into).collect(),
            engine: Engine::default(),
            listen: Self::DEFAULT_LISTEN,
            admin: Self::DEFAULT_ADMIN,
            health_check: HealthCheck::default(),
            health_path: None,
            health_ca: None,
            health_server_name: None,
            http_proxy: None,
            no_proxy: None,
            credentials: None,
            cluster_id: None,
        }
    }

    /// Sets the program that the image holds.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Sets where clients connect. A unit puts the address on `lo`, unless it is a loopback address.
    pub fn listen(self, listen: SocketAddr) -> Self {
        Self { listen, ..self }
    }

    /// Sets the loopback address of the liveness probe and the metrics.
    pub fn admin(self, admin: SocketAddr) -> Self {
        Self { admin, ..self }
    }

    /// Sets the kind of health check.
    pub fn health_check(self, health_check: HealthCheck) -> Self {
        Self { health_check, ..self }
    }

    /// Sets what HTTPS checks ask for, in place of `/readyz`.
    pub fn health_path(self, path: impl Into<String>) -> Self {
        Self { health_path: Some(path.into()), ..self }
    }

    /// Sets the PEM certificates that HTTPS checks verify against. Without them, checks accept any certificate.
    pub fn health_ca(self, pem: Input) -> Self {
        Self { health_ca: Some(pem), ..self }
    }

    /// Sets the DNS name that HTTPS checks send and verify, in place of each upstream's host.
    pub fn health_server_name(self, name: impl Into<String>) -> Self {
        Self { health_server_name: Some(name.into()), ..self }
    }

    /// Reaches the upstreams by CONNECT through `http://HOST[:PORT]`.
    pub fn http_proxy(self, url: impl Into<String>) -> Self {
        Self { http_proxy: Some(Secret(url.into())), ..self }
    }

    /// Sets the upstreams that bypass the HTTP proxy, in the form of `NO_PROXY`.
    pub fn no_proxy(self, list: impl Into<String>) -> Self {
        Self { no_proxy: Some(list.into()), ..self }
    }

    /// Sets one line of `user:password` for the HTTP proxy. On the node, only root and the proxy can read it.
    pub fn http_proxy_credentials(self, line: Input) -> Self {
        Self { credentials: Some(Secret(line)), ..self }
    }

    /// Sends a PROXY v2 header with this ID, for an ingress that many clusters share.
    pub fn cluster_id(self, id: impl Into<String>) -> Self {
        Self { cluster_id: Some(id.into()), ..self }
    }

    /// The proxy's files, static pod and address unit. For OpenShift, the config is named
    /// `99-worker-kube-apiserver-proxy` and has the role `worker`.
    ///
    /// # Errors
    /// Every value that is invalid, and every setting that another excludes.
    pub fn config(&self, spec: Spec) -> Result<Checked<Config>, Error> {
        let mut report = Report::default();
        let settings = Settings::check(self, &mut report);
        let (settings, notes) = report.finish(Some(settings))?.into_parts();
        let (pod, findings) = StaticPod::new(node::pod(&settings))?.into_parts();
        let pod = node::files(&settings).into_iter().fold(pod, StaticPod::with_file);

        let mut config = Config::new(spec).with_static_pod(pod);
        config.systemd.units.extend(node::address_unit(settings.listen.ip()));
        if spec.has(Feature::MachineConfig) {
            config = config.with_name(format!("99-worker-{NAME}")).with_role("worker");
        }
        let mut report = Report::default();
        notes.into_iter().chain(findings).for_each(|diagnostic| _ = report.push(diagnostic));
        report.finish(Some(config))
    }

    /// The YAML of a `MachineConfiguration` under which nodes take new upstreams, health checks and routes with no
    /// drain and no reboot. Apply it server-side, or it replaces the cluster's other policies for files.
    ///
    /// # Errors
    /// If `spec` is not OpenShift 4.17 or later, or the engine is HAProxy.
    pub fn node_disruption_policy(&self, spec: Spec) -> Result<Checked<String>, Error> {
        let mut report = Report::default();
        if !spec.has(Feature::NodeDisruptionPolicy) {
            let message = "node disruption policies exist only in OpenShift 4.17 and later";
            report.error(Code::Unsupported, Path::default(), message);
        }
        if self.engine == Engine::HaProxy {
            let message = "HAProxy reads its config only at start, so under this policy a change would have no effect";
            report.error(Code::Conflict, Path::of("engine"), message).help("leave the policy out, or use the relay");
        }
        if !report.has_errors() {
            let message = "a plain `oc apply` would replace the cluster's other node disruption policies for files";
            report.add(Severity::Note, Code::Conflict, Path::default(), message).help("use `oc apply --server-side`");
        }
        report.finish(Some(node::disruption_policy()))
    }
}
