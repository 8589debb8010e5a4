//! The state of the proxy in Prometheus' text format.

use std::fmt;

use crate::logger;
use crate::state::State;
use crate::upstream::Endpoint;

pub(crate) struct Metrics<'a>(pub(crate) &'a State);

/// Labels in braces, and a value. No label needs escaping: each is a constant or a validated address.
type Samples = Vec<(String, u64)>;

impl fmt::Display for Metrics<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let State { connections, pool, accept_errors, reloads, config_is_stale, .. } = self.0;
        let (counters, settings) = (&connections.counters, self.0.settings());
        let per_endpoint = |value: &dyn Fn(&Endpoint) -> u64| -> Samples {
            let labels =
                |each: &Endpoint| format!(r#"{{upstream="{}",address="{}"}}"#, each.route.upstream, each.route.address);
            pool.endpoints().iter().map(|endpoint| (labels(endpoint), value(endpoint))).collect()
        };
        let refused = [
            ("cap", counters.refused_at_cap.count()),
            ("descriptors", counters.refused_for_descriptors.count()),
            ("no_upstream", counters.refused_for_upstream.count()),
        ];
        let aborted = [
            ("reset", counters.reset.get()),
            ("lost_peer", counters.lost.count()),
            ("dead_upstream", counters.evicted.get()),
        ];
        let bytes = [("upstream", counters.traffic.to_upstream.get()), ("client", counters.traffic.to_client.get())];
        let up = per_endpoint(&|endpoint| endpoint.is_up(&settings.config.health).into());
        let carried = per_endpoint(&|endpoint| endpoint.connections.get());
        let failed = per_endpoint(&|endpoint| endpoint.dial_failures.count());

        let families = [
            ("connections", "Open client connections.", one(connections.open.get())),
            ("max_connections", "The connection cap in force.", one(connections.cap.get())),
            ("connections_total", "Clients admitted under the cap.", one(counters.admitted.get())),
            ("refused_total", "Clients reset before they reached an upstream.", labelled("reason", refused)),
            ("aborted_total", "Relayed connections that did not end in order.", labelled("reason", aborted)),
            ("sent_bytes_total", "Bytes relayed.", labelled("to", bytes)),
            ("upstream_up", "Whether the endpoint counts as healthy.", up),
            ("upstream_connections", "Open connections to the endpoint.", carried),
            ("upstream_dial_failures_total", "Failed attempts to connect a client to the endpoint.", failed),
            ("dns_failures_total", "Failed name lookups.", one(pool.lookup_failures.count())),
            ("accept_errors_total", "Failed attempts to accept a client.", one(accept_errors.count())),
            ("config_reloads_total", "Changed configs applied.", one(reloads.get())),
            ("config_stale", "Whether the config on disk was refused.", one(config_is_stale.get())),
            ("log_dropped_lines_total", "Log lines that could not be written.", one(logger::dropped_lines())),
        ];
        for (name, help, samples) in families {
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            let name = format!("kube_apiserver_proxy_{name}");
            writeln!(f, "# HELP {name} {help}\n# TYPE {name} {kind}")?;
            for (labels, value) in samples {
                writeln!(f, "{name}{labels} {value}")?;
            }
        }
        Ok(())
    }
}

fn one(value: impl Into<u64>) -> Samples {
    vec![(String::new(), value.into())]
}

fn labelled<const N: usize>(label: &str, values: [(&str, u64); N]) -> Samples {
    values.map(|(name, value)| (format!(r#"{{{label}="{name}"}}"#), value)).into()
}
