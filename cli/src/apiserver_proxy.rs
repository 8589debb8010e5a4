//! `butane-rs apiserver-proxy`.

use std::net::SocketAddr;
use std::path::PathBuf;

use butane_rs::proxy::{self, ApiServerProxy};

use crate::args::DiagnosticArgs;
use crate::deliver::BuiltOutputArgs;
use crate::reporter::{Outcome, Reporter};
use crate::target::TargetArgs;
use crate::{input, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An API server; repeat for each
    #[arg(long = "upstream", value_name = "HOST:PORT", required = true)]
    upstreams: Vec<String>,

    /// The image of the engine
    #[arg(long, value_name = "REF")]
    image: String,

    /// The program that relays
    #[arg(long, default_value = "relay")]
    engine: Engine,

    /// Where clients connect; a unit puts the address on `lo`
    #[arg(long, value_name = "ADDR:PORT", default_value_t = ApiServerProxy::DEFAULT_LISTEN, value_parser = address)]
    listen: SocketAddr,

    /// The loopback address of the liveness probe and the metrics
    #[arg(long, value_name = "ADDR:PORT", default_value_t = ApiServerProxy::DEFAULT_ADMIN, value_parser = address)]
    admin: SocketAddr,

    /// Add the policy under which a change of upstream needs no reboot (4.17 and later)
    #[arg(long, conflicts_with_all = ["raw", "butane", "config_map"])]
    node_disruption_policy: bool,

    #[command(flatten)]
    health: HealthArgs,
    #[command(flatten)]
    route: RouteArgs,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    output: BuiltOutputArgs,
    #[command(flatten)]
    diagnostics: DiagnosticArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Health checks")]
struct HealthArgs {
    /// How to tell whether an upstream is healthy
    #[arg(long, value_name = "KIND", default_value = "https")]
    health_check: HealthCheck,

    /// Ask for this path, not /readyz
    #[arg(long, value_name = "PATH")]
    health_path: Option<String>,

    /// Verify upstreams against these PEM certificates
    #[arg(long, value_name = "FILE")]
    health_ca: Option<PathBuf>,

    /// Send and verify this name, not each upstream's host
    #[arg(long, value_name = "NAME")]
    health_server_name: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Route to the upstreams (relay only)")]
struct RouteArgs {
    /// Tunnel through this proxy, given as http://HOST:PORT
    #[arg(long, value_name = "URL")]
    #[allow(rustdoc::bare_urls)]
    http_proxy: Option<String>,

    /// Embed the line user:password from this file, or `-` for standard input
    #[arg(long, value_name = "FILE")]
    http_proxy_credentials: Option<PathBuf>,

    /// Upstreams that bypass the HTTP proxy, as in NO_PROXY
    #[arg(long, value_name = "LIST")]
    no_proxy: Option<String>,

    /// Send a PROXY v2 header with this ID, for a shared ingress
    #[arg(long, value_name = "ID")]
    cluster_id: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    /// This project's kube-apiserver-proxy
    Relay,
    /// HAProxy, from the release's haproxy-router image
    Haproxy,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum HealthCheck {
    /// An anonymous GET over TLS
    Https,
    /// A connection
    Tcp,
    /// No check
    None,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.parse().or(Err("expected an IP address and a port, such as 127.0.0.1:6443 or [::1]:6443"))
}

pub(crate) fn run(args: &Args) -> Outcome {
    Reporter::run(&args.diagnostics, |reporter| {
        let (proxy, spec) = (args.proxy(reporter)?, args.target.spec()?);
        let config = reporter.accept(proxy.config(spec));
        let mut beside = Vec::new();
        if args.node_disruption_policy {
            beside.push(("node-disruption-policy.yaml", reporter.accept(proxy.node_disruption_policy(spec))?));
        }
        if args.route.http_proxy_credentials.is_some() {
            output::keep_new_files_private();
        }
        args.output.deliver_with(&config?, beside, reporter)
    })
}

impl Args {
    fn proxy(&self, reporter: &mut Reporter<'_>) -> Option<ApiServerProxy> {
        let (health, route) = (&self.health, &self.route);
        let [ca, credentials] = [&health.health_ca, &route.http_proxy_credentials]
            .map(|path| reporter.ok(path.as_deref().map(|path| input::read(Some(path))).transpose()));
        let engine = match self.engine {
            Engine::Relay => proxy::Engine::Relay,
            Engine::Haproxy => proxy::Engine::HaProxy,
        };
        let check = match health.health_check {
            HealthCheck::Https => proxy::HealthCheck::Https,
            HealthCheck::Tcp => proxy::HealthCheck::Tcp,
            HealthCheck::None => proxy::HealthCheck::None,
        };
        let mut proxy = ApiServerProxy::new(&self.image, &self.upstreams);
        proxy = proxy.engine(engine).listen(self.listen).admin(self.admin).health_check(check);
        proxy = health.health_path.iter().fold(proxy, ApiServerProxy::health_path);
        proxy = ca?.into_iter().fold(proxy, ApiServerProxy::health_ca);
        proxy = health.health_server_name.iter().fold(proxy, ApiServerProxy::health_server_name);
        proxy = route.http_proxy.iter().fold(proxy, ApiServerProxy::http_proxy);
        proxy = credentials?.into_iter().fold(proxy, ApiServerProxy::http_proxy_credentials);
        proxy = route.no_proxy.iter().fold(proxy, ApiServerProxy::no_proxy);
        Some(route.cluster_id.iter().fold(proxy, ApiServerProxy::cluster_id))
    }
}
