//! The life of a client's connection, from admission to close.

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use tokio::sync::Notify;

use crate::config::Settings;
use crate::descriptors;
use crate::listener::Client;
use crate::logger::Incidents;
use crate::relay::{self, Mover, Peer, Traffic};
use crate::upstream::{Origin, Pool};

/// All clients of the process.
pub(crate) struct Connections {
    pub(crate) cap: Cell<u32>,
    pub(crate) open: Cell<u32>,
    pub(crate) counters: Counters,
    last_one_closed: Notify,
    mover: Mover,
    pool: Rc<Pool>,
}

#[derive(Default)]
pub(crate) struct Counters {
    pub(crate) admitted: Cell<u64>,
    pub(crate) traffic: Traffic,
    pub(crate) refused_at_cap: Incidents,
    pub(crate) refused_for_descriptors: Incidents,
    pub(crate) refused_for_upstream: Incidents,
    pub(crate) reset: Cell<u64>,
    pub(crate) lost: Incidents,
    pub(crate) evicted: Cell<u64>,
}

impl Connections {
    pub(crate) fn new(pool: Rc<Pool>) -> Self {
        Self {
            cap: Cell::default(),
            open: Cell::default(),
            counters: Counters::default(),
            last_one_closed: Notify::new(),
            mover: Mover::new(),
            pool,
        }
    }

    /// Serves `client` in a task of its own, or resets it at once.
    pub(crate) fn admit(self: &Rc<Self>, client: Client, settings: Rc<Settings>) {
        let (counters, source, cap) = (&self.counters, client.address, self.cap.get());
        let origin = (settings.config.proxy_protocol.as_ref())
            .map(|_| Origin { source, destination: client.stream.local_addr().unwrap_or(settings.config.listen) });
        let mut peer = Peer::from(client.stream);
        if client.on_spare {
            return counters.refused_for_descriptors.report(format_args!("refused {source}: too many open files"));
        }
        if self.open.get() >= cap {
            return counters.refused_at_cap.report(format_args!("refused {source}: at the cap of {cap} connections"));
        }
        counters.admitted.update(|count| count + 1);
        self.open.update(|count| count + 1);

        let this = self.clone();
        // The task keeps room for its arguments for life.
        let origin = origin.map(Box::new);
        tokio::task::spawn_local(async move {
            this.serve(&mut peer, origin, settings).await;
            this.open.update(|count| count - 1);
            if this.open.get() == 0 {
                this.last_one_closed.notify_waiters();
            }
        });
    }

    pub(crate) async fn all_closed(&self) {
        while self.open.get() > 0 {
            self.last_one_closed.notified().await;
        }
    }

    async fn serve(&self, client: &mut Peer, origin: Option<Box<Origin>>, settings: Rc<Settings>) {
        let counters = &self.counters;
        // Boxed, or every idle connection would keep the room that dialling takes.
        let (endpoint, mut upstream) = match Box::pin(self.pool.dial(&settings, origin.map(|boxed| *boxed))).await {
            Ok((endpoint, stream)) => (endpoint, Peer::from(stream)),
            Err(error) if descriptors::ran_out(&error) => {
                return counters.refused_for_descriptors.report(format_args!("refused a client: {error}"));
            }
            Err(error) => {
                return counters.refused_for_upstream.report(format_args!("no upstream took a client: {error}"));
            }
        };
        let lost_peer = settings.config.timeouts.lost_peer;
        drop(settings);

        endpoint.connections.update(|count| count + 1);
        tokio::select! {
            biased;
            () = endpoint.eviction.notified() => counters.evicted.update(|count| count + 1),
            outcome = relay::run(client, &mut upstream, lost_peer, &self.mover, &counters.traffic) => match outcome {
                Ok(()) => {}
                Err(error) if is_silence(&error) => {
                    counters.lost.report(format_args!("a peer on a connection to {} went silent", endpoint.route));
                }
                Err(_) => counters.reset.update(|count| count + 1),
            },
        }
        endpoint.connections.update(|count| count - 1);
    }
}

/// When the kernel gives up on a peer, it reports the last ICMP error if there was one.
fn is_silence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::TimedOut | io::ErrorKind::HostUnreachable | io::ErrorKind::NetworkUnreachable)
}
