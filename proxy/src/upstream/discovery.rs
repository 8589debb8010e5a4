//! Keeping the pool in step with the settings and with DNS.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;

use tokio::sync::{mpsc, watch};
use tokio::task::{AbortHandle, JoinSet};

use super::pool::Roster;
use super::route::Route;
use super::{Endpoint, Pool, probe};
use crate::config::{Config, Host, HostPort, Settings};

type Addresses = BTreeSet<IpAddr>;

/// The last good answer for each name, or no addresses if every lookup so far has failed.
type Answers = HashMap<String, Addresses>;

pub(crate) async fn system_resolver(name: String) -> io::Result<Addresses> {
    Ok(tokio::net::lookup_host((name, 0)).await?.map(|address| address.ip()).collect())
}

pub(crate) async fn run<R>(pool: Rc<Pool>, mut updates: watch::Receiver<Rc<Settings>>, resolver: R)
where
    R: AsyncFn(String) -> io::Result<Addresses> + Clone + 'static,
{
    let mut answers = Answers::new();
    loop {
        // The tasks of one round hold its settings, and are aborted when it ends.
        let settings = updates.borrow_and_update().clone();
        let mut tasks = JoinSet::new();
        let mut probes = HashMap::<Route, AbortHandle>::new();

        let names = names(&settings.config);
        answers.retain(|name, _| names.contains(name));
        let (sender, mut lookups) = mpsc::channel(1);
        for name in &names {
            tasks.spawn_local(follow(name.clone(), resolver.clone(), settings.clone(), pool.clone(), sender.clone()));
        }

        loop {
            let routes = routes(&settings.config, &answers);
            probes.extract_if(|route, _| !routes.contains(route)).for_each(|(_, probe)| probe.abort());
            while tasks.try_join_next().is_some() {}

            let known = pool.endpoints();
            let mut endpoints = Vec::new();
            for route in routes {
                let endpoint = known.iter().find(|endpoint| endpoint.route == route).cloned();
                let endpoint = endpoint.unwrap_or_else(|| Rc::new(Endpoint::new(route.clone())));
                let start_probe = || tasks.spawn_local(probe::watch(endpoint.clone(), pool.clone(), settings.clone()));
                probes.entry(route).or_insert_with(start_probe);
                endpoints.push(endpoint);
            }
            let settled = !endpoints.is_empty() || answers.len() == names.len();
            pool.roster.send_replace(Roster { endpoints, settled });

            tokio::select! {
                Some((name, found)) = lookups.recv() => remember(&mut answers, name, found),
                changed = updates.changed() => if changed.is_ok() { break } else { return },
            }
        }
    }
}

/// Looks `name` up again and again. A failure is sent as no addresses.
async fn follow(
    name: String,
    resolver: impl AsyncFn(String) -> io::Result<Addresses>,
    settings: Rc<Settings>,
    pool: Rc<Pool>,
    lookups: mpsc::Sender<(String, Addresses)>,
) {
    let dns = &settings.config.dns;
    loop {
        let found = resolver(name.clone()).await.unwrap_or_else(|error| {
            pool.lookup_failures.report(format_args!("cannot resolve {name}: {error}"));
            Addresses::new()
        });
        let pause = if found.is_empty() { dns.retry } else { dns.interval };
        if lookups.send((name.clone(), found)).await.is_err() {
            return;
        }
        tokio::time::sleep(pause).await;
    }
}

fn remember(answers: &mut Answers, name: String, found: Addresses) {
    let known = answers.entry(name.clone()).or_default();
    if !found.is_empty() && found != *known {
        log::info!("{name} resolves to {found:?}");
        *known = found;
    }
}

/// A tunnelled upstream is resolved by the HTTP proxy, which may be the only one that can.
fn first_hop<'a>(config: &'a Config, upstream: &'a HostPort) -> &'a HostPort {
    config.tunnel_for(upstream).unwrap_or(upstream)
}

fn names(config: &Config) -> HashSet<String> {
    let name = |upstream| match &first_hop(config, upstream).host {
        Host::Name(name) => Some(name.clone()),
        Host::Ip(_) => None,
    };
    config.upstreams.iter().filter_map(name).collect()
}

fn routes(config: &Config, answers: &Answers) -> Vec<Route> {
    let mut routes = Vec::new();
    for upstream in &config.upstreams {
        let hop = first_hop(config, upstream);
        let ips = match &hop.host {
            Host::Ip(ip) => Addresses::from([*ip]),
            Host::Name(name) => answers.get(name).cloned().unwrap_or_default(),
        };
        for address in ips.into_iter().map(|ip| SocketAddr::new(ip, hop.port)) {
            let route = Route { upstream: upstream.clone(), address, tunnelled: config.tunnel_for(upstream).is_some() };
            if config.listens_on(address) {
                log::warn!("ignoring upstream {route}: that is the listen address");
            } else if !routes.contains(&route) {
                routes.push(route);
            }
        }
    }
    routes
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::time::Duration;

    use tokio::task::spawn_local;
    use tokio::time::sleep;

    use super::*;

    fn settings(upstreams: &str) -> Rc<Settings> {
        Rc::new(Settings::for_test(&format!("upstreams = {upstreams}\nhealth.check = 'none'")))
    }

    fn addresses(pool: &Pool) -> Vec<String> {
        pool.endpoints().iter().map(|endpoint| endpoint.route.address.to_string()).collect()
    }

    #[tokio::test(flavor = "local", start_paused = true)]
    async fn names_are_followed_and_the_last_good_answer_is_kept() {
        let zone = Rc::new(RefCell::new(None::<Vec<&str>>));
        let records = zone.clone();
        let resolver = async move |_| match &*records.borrow() {
            Some(ips) => Ok(ips.iter().map(|ip| ip.parse().unwrap()).collect()),
            None => Err(io::Error::other("no answer")),
        };
        let (pool, updates) = (Rc::new(Pool::default()), watch::Sender::new(settings("['api.test:1']")));
        spawn_local(run(pool.clone(), updates.subscribe(), resolver));
        let after_publishing = async |ips| {
            zone.replace(ips);
            sleep(Duration::from_secs(11)).await;
            addresses(&pool)
        };

        assert!(after_publishing(None).await.is_empty());
        assert_eq!(after_publishing(Some(vec!["::1", "127.0.0.2"])).await, ["127.0.0.2:1", "[::1]:1"]);
        let first = pool.endpoints().remove(0);
        assert_eq!(after_publishing(Some(vec!["127.0.0.2", "127.0.0.3"])).await, ["127.0.0.2:1", "127.0.0.3:1"]);
        assert_eq!(after_publishing(Some(vec![])).await, ["127.0.0.2:1", "127.0.0.3:1"]);
        assert_eq!(after_publishing(None).await, ["127.0.0.2:1", "127.0.0.3:1"]);

        updates.send_replace(settings("['api.test:1', '127.0.0.4:2', '127.0.0.4:2']"));
        assert_eq!(after_publishing(None).await, ["127.0.0.2:1", "127.0.0.3:1", "127.0.0.4:2"]);
        assert!(Rc::ptr_eq(&first, &pool.endpoints()[0]), "an endpoint keeps its history");
        assert!(pool.lookup_failures.count() > 0);
    }

    #[tokio::test(flavor = "local")]
    async fn a_client_waits_for_a_first_answer_but_not_for_a_hung_lookup() {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = server.local_addr().unwrap();
        let resolver = async move |name: String| {
            sleep(Duration::from_millis(if name == "slow.test" { 50 } else { 3_600_000 })).await;
            Ok([address.ip()].into())
        };
        let settings = settings(&format!("['hung.test:1', 'slow.test:{}']", address.port()));
        let (pool, updates) = (Rc::new(Pool::default()), watch::Sender::new(settings.clone()));
        spawn_local(run(pool.clone(), updates.subscribe(), resolver));
        assert_eq!(pool.dial(&settings, None).await.unwrap().0.route.address, address);
    }
}
