//! The current endpoints, and the choice among them.

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use tokio::net::TcpStream;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;

use super::health::{Record, Status};
use super::route::{Origin, Route};
use super::within;
use crate::config::{Check, Health, Settings};
use crate::descriptors;
use crate::logger::Incidents;

/// A route and what is known about it. It outlives reloads, and lasts as long as a connection uses it.
pub(crate) struct Endpoint {
    pub(crate) route: Route,
    pub(crate) connections: Cell<u64>,
    pub(crate) dial_failures: Incidents,
    /// Tells its connections to close.
    pub(crate) eviction: Notify,
    pub(super) health: Cell<Record>,
    last_dial_failed_at: Cell<Option<Instant>>,
}

impl Endpoint {
    pub(super) fn new(route: Route) -> Self {
        Self {
            route,
            connections: Cell::default(),
            dial_failures: Incidents::default(),
            eviction: Notify::new(),
            health: Cell::default(),
            last_dial_failed_at: Cell::default(),
        }
    }

    pub(crate) fn is_up(&self, rules: &Health) -> bool {
        match rules.check {
            Check::None => !self.dial_failed_lately(rules),
            Check::Https | Check::Tcp => self.health.get().status == Status::Up,
        }
    }

    fn dial_failed_lately(&self, rules: &Health) -> bool {
        self.last_dial_failed_at.get().is_some_and(|time| time.elapsed() < rules.interval)
    }

    /// Lower is better. A failed dial counts at once, so that few clients wait for the checks to catch up.
    fn rank(&self, rules: &Health) -> (Status, bool) {
        (self.health.get().status, self.dial_failed_lately(rules))
    }
}

#[derive(Clone, Default)]
pub(super) struct Roster {
    pub(super) endpoints: Vec<Rc<Endpoint>>,
    /// False while there is no endpoint yet, but a first lookup may bring one.
    pub(super) settled: bool,
}

#[derive(Default)]
pub(crate) struct Pool {
    pub(super) roster: watch::Sender<Roster>,
    pub(crate) lookup_failures: Incidents,
    turn: Cell<usize>,
}

impl Pool {
    pub(crate) fn endpoints(&self) -> Vec<Rc<Endpoint>> {
        self.roster.borrow().endpoints.clone()
    }

    /// Connects to the best endpoint that answers. Even one that looks down is tried, as checks can be wrong.
    pub(crate) async fn dial(
        &self,
        settings: &Settings,
        origin: Option<Origin>,
    ) -> io::Result<(Rc<Endpoint>, TcpStream)> {
        let limit = settings.config.timeouts.connect;
        let deadline = Instant::now() + settings.config.timeouts.failover;
        if !self.roster.borrow().settled {
            let _ = tokio::time::timeout(limit, self.roster.subscribe().wait_for(|roster| roster.settled)).await;
        }
        let mut last_error = None;
        for endpoint in self.candidates(&settings.config.health) {
            let time_left = deadline.saturating_duration_since(Instant::now());
            if time_left.is_zero() {
                break;
            }
            match within(limit.min(time_left), endpoint.route.open(settings, origin)).await {
                Ok(stream) => {
                    endpoint.last_dial_failed_at.set(None);
                    return Ok((endpoint, stream));
                }
                Err(error) if descriptors::ran_out(&error) => return Err(error),
                Err(error) => {
                    endpoint.last_dial_failed_at.set(Some(Instant::now()));
                    endpoint.dial_failures.report(format_args!("cannot connect to {}: {error}", endpoint.route));
                    last_error = Some(error);
                }
            }
        }
        Err(last_error.unwrap_or_else(|| io::Error::other("no name has resolved yet")))
    }

    /// All endpoints, best first, with equals taking turns.
    fn candidates(&self, rules: &Health) -> Vec<Rc<Endpoint>> {
        let mut ranked: Vec<_> = self.endpoints().into_iter().map(|each| (each.rank(rules), each)).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        let turn = self.turn.replace(self.turn.get().wrapping_add(1));
        for equals in ranked.chunk_by_mut(|a, b| a.0 == b.0) {
            equals.rotate_left(turn % equals.len());
        }
        ranked.into_iter().map(|(_, endpoint)| endpoint).collect()
    }

    /// To be called only when an endpoint has just proved healthy, so that the clients have somewhere to go.
    pub(super) fn evict_dead(&self, rules: &Health) {
        for endpoint in &self.roster.borrow().endpoints {
            if endpoint.connections.get() > 0 && endpoint.health.get().is_dead(rules) {
                log::warn!("closing {} connections to dead upstream {}", endpoint.connections.get(), endpoint.route);
                endpoint.eviction.notify_waiters();
            }
        }
    }
}
