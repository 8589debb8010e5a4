//! A listening socket that can bind early and accept without free descriptors.

use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::os::fd::OwnedFd;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use rustix::event::{EventfdFlags, eventfd};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use socket2::{Domain, Socket, Type};
use tokio::net::{TcpListener, TcpStream};

use crate::descriptors;
use crate::logger::Incidents;

/// The kernel lowers this to `net.core.somaxconn`.
const BACKLOG: i32 = 65535;
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);

pub(crate) struct Listener {
    socket: TcpListener,
    /// Given up to accept a client when no other descriptor is free.
    spare: Option<OwnedFd>,
}

pub(crate) struct Client {
    pub(crate) stream: TcpStream,
    pub(crate) address: SocketAddr,
    /// The stream holds the spare descriptor. Drop it right before the next `accept`, which takes that back.
    pub(crate) on_spare: bool,
}

impl Listener {
    pub(crate) fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = listen(address)
            .map_err(|error| io::Error::new(error.kind(), format!("cannot listen on {address}: {error}")))?;
        Ok(Self { socket, spare: reserve_descriptor() })
    }

    pub(crate) fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub(crate) async fn accept(&mut self, errors: &Incidents) -> Client {
        loop {
            match poll_fn(|cx| self.poll_accept(cx)).await {
                Ok(client) => return client,
                Err(error) => errors.report(format_args!("cannot accept a client: {error}")),
            }
            tokio::time::sleep(PAUSE_AFTER_ERROR).await;
        }
    }

    fn poll_accept(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Client>> {
        self.spare = self.spare.take().or_else(reserve_descriptor);
        let mut accepted = ready!(self.socket.poll_accept(cx));
        let on_spare = accepted.as_ref().is_err_and(descriptors::ran_out) && self.spare.take().is_some();
        if on_spare {
            // The kernel reports the shortage even when no client is waiting.
            let Poll::Ready(retried) = self.socket.poll_accept(cx) else {
                self.spare = reserve_descriptor();
                return Poll::Pending;
            };
            accepted = retried;
        }
        Poll::Ready(accepted.map(|(stream, address)| Client { stream, address, on_spare }))
    }
}

/// Takes up `CAP_NET_BIND_SERVICE`, if the container was granted it.
///
/// The image marks it on the binary as permitted only. Were it marked effective, the binary could not even start in a
/// container that drops all capabilities.
pub(crate) fn allow_low_ports() -> io::Result<()> {
    let mut sets = capabilities(None)?;
    sets.effective |= sets.permitted & CapabilitySet::NET_BIND_SERVICE;
    Ok(set_capabilities(None, sets)?)
}

fn reserve_descriptor() -> Option<OwnedFd> {
    eventfd(0, EventfdFlags::CLOEXEC).ok()
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM.nonblocking(), None)?;
    socket.set_reuse_address(true)?;
    // Binds an address that no interface has yet. It needs no capability, and covers IPv6 sockets too.
    socket.set_freebind_v4(true)?;
    // Accepted sockets inherit this, which saves a call for each.
    socket.set_tcp_nodelay(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    TcpListener::from_std(socket.into())
}
