//! The command line.

use std::error::Error;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::config::{self, Check, Config, HostPort, Settings};
use crate::{logger, server};

const EXAMPLES: &str = "\
Examples:
  Relay to one API server:
    kube-apiserver-proxy --listen 172.20.0.1:6443 --upstream api.example.com:6443

  Spread over two, and serve metrics:
    kube-apiserver-proxy --listen '[fd00::1]:6443' --admin 127.0.0.1:6444 \\
      --upstream '[2001:db8::a]:6443' --upstream '[2001:db8::b]:6443'

  Validate a config file:
    kube-apiserver-proxy --config config.toml --check

  A minimal config file:
    version = 1
    listen = \"172.20.0.1:6443\"
    upstreams = [\"api.example.com:6443\"]";

/// Relay TCP from a fixed local address to Kubernetes API servers, leaving TLS alone.
#[derive(Parser)]
#[command(version, arg_required_else_help = true, after_help = EXAMPLES)]
struct Arguments {
    /// Accept clients here; the address need not exist yet
    #[arg(long, value_name = "ADDR:PORT", value_parser = config::parse_bind_address)]
    #[arg(required_unless_present = "config")]
    listen: Option<SocketAddr>,

    /// An API server; repeat for each
    #[arg(long, value_name = "HOST:PORT", required_unless_present = "config")]
    upstream: Vec<String>,

    /// How to tell whether an upstream is healthy
    #[arg(long, value_name = "KIND", default_value = "https")]
    health_check: Check,

    /// Serve /healthz, /readyz and /metrics here
    #[arg(long, value_name = "ADDR:PORT", value_parser = config::parse_bind_address)]
    admin: Option<SocketAddr>,

    /// Take all settings from this TOML file, and follow its changes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["listen", "upstream", "health_check", "admin"])]
    config: Option<PathBuf>,

    /// Validate the settings and exit, without using the network
    #[arg(long)]
    check: bool,
}

impl Arguments {
    fn settings(&self) -> Result<Settings, Box<dyn Error>> {
        if let Some(path) = &self.config {
            return Ok(Settings::load(path)?);
        }
        let listen = self.listen.ok_or("give --listen or --config")?;
        // Parsed here because clap would repeat a bad value, and a pasted URL may hold a password.
        let upstreams: Result<Vec<HostPort>, _> = self.upstream.iter().map(|text| text.parse()).collect();
        let mut config = Config::new(listen, upstreams.map_err(|cause| format!("--upstream: {cause}"))?);
        config.admin = self.admin;
        config.health.check = self.health_check;
        config.validate()?;
        Ok(Settings { config, credentials: None, authorities: Vec::new() })
    }

    fn execute(self) -> Result<(), Box<dyn Error>> {
        let settings = self.settings()?;
        if self.check {
            return Ok(writeln!(io::stdout(), "the settings are valid")?);
        }
        logger::start()?;
        let outcome = server::run(settings, self.config);
        log::logger().flush();
        Ok(outcome?)
    }
}

/// Runs the program with the arguments of this process.
pub fn run() -> ExitCode {
    match Arguments::parse().execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {}", logger::printable(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}
