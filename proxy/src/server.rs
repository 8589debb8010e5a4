//! Starting, reconfiguring and stopping the proxy.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use tokio::runtime::{Builder, LocalOptions};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_local};

use crate::config::{Config, Settings};
use crate::listener::{self, Listener};
use crate::reload::{self, Reading};
use crate::state::State;
use crate::upstream::discovery;
use crate::{admin, descriptors};

/// Tasks polled between looks at the sockets. Tokio's 61 would let busy streams delay everyone else for longer.
const EVENT_INTERVAL: u32 = 16;
const BIND_RETRY: Duration = Duration::from_secs(1);

/// Serves until SIGTERM or SIGINT, following `config_file` if there is one.
pub(crate) fn run(settings: Settings, config_file: Option<PathBuf>) -> io::Result<()> {
    let runtime = Builder::new_current_thread()
        .enable_all()
        .event_interval(EVENT_INTERVAL)
        .build_local(LocalOptions::default())?;
    let outcome = runtime.block_on(serve(settings, config_file));
    // Resets the connections that are left, and does not wait for a name lookup.
    runtime.shutdown_background();
    outcome
}

async fn serve(settings: Settings, config_file: Option<PathBuf>) -> io::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    log::info!("{} {}", env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    // If a port does need it, the failed bind says so.
    let _ = listener::allow_low_ports();
    let mut server = Server { state: Rc::new(State::new(settings.clone())), relay: None, admin: None };
    server.apply(&settings.config)?;
    let state = server.state.clone();
    spawn_local(discovery::run(state.pool.clone(), state.settings.subscribe(), discovery::system_resolver));

    let (sender, mut changes) = mpsc::channel(1);
    if let Some(path) = config_file {
        reload::follow(path, settings, sender)?;
    }
    let mut awaiting_address = None;
    loop {
        tokio::select! {
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            Some(reading) = changes.recv() => awaiting_address = server.reload(reading),
            () = tokio::time::sleep(BIND_RETRY), if awaiting_address.is_some() => {
                awaiting_address.take_if(|settings| server.adopt(settings).is_ok());
            }
        }
    }

    log::info!("stopping with {} connections open", state.connections.open.get());
    state.stopping.set(true);
    server.relay = None;
    let _ = tokio::time::timeout(state.settings().config.timeouts.shutdown, state.connections.all_closed()).await;
    Ok(())
}

struct Server {
    state: Rc<State>,
    relay: Option<Service>,
    admin: Option<Service>,
}

/// The task that accepts on one configured address. Dropping it closes the listener.
struct Service {
    address: SocketAddr,
    task: JoinHandle<()>,
}

impl Drop for Service {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Server {
    /// Hands back valid settings that could not be adopted, since their address may become free.
    fn reload(&mut self, reading: Reading) -> Option<Settings> {
        let (cause, valid) = match reading {
            Ok(settings) => (self.adopt(&settings).err()?.to_string(), Some(settings)),
            Err(error) => (error.to_string(), None),
        };
        log::error!("keeping the old config: {cause}");
        self.state.config_is_stale.set(true);
        valid
    }

    fn adopt(&mut self, settings: &Settings) -> io::Result<()> {
        self.apply(&settings.config)?;
        self.state.settings.send_replace(Rc::new(settings.clone()));
        self.state.reloads.update(|count| count + 1);
        self.state.config_is_stale.set(false);
        log::info!("applied the changed config");
        Ok(())
    }

    /// Moves the listeners and the cap, or fails having changed nothing.
    fn apply(&mut self, config: &Config) -> io::Result<()> {
        let relay = bind_if_moved(self.relay.as_ref(), Some(config.listen))?;
        let admin = bind_if_moved(self.admin.as_ref(), config.admin)?;
        self.state.connections.cap.set(descriptors::make_room(config.max_connections));
        if let Some((address, listener)) = relay {
            log::info!("listening on {}", listener.address().unwrap_or(address));
            self.relay = Some(Service { address, task: spawn_local(admit_clients(listener, self.state.clone())) });
        }
        if let Some((address, listener)) = admin {
            log::info!("serving admin on {}", listener.address().unwrap_or(address));
            self.admin = Some(Service { address, task: spawn_local(admin::serve(listener, self.state.clone())) });
        }
        self.admin.take_if(|_| config.admin.is_none());
        Ok(())
    }
}

fn bind_if_moved(current: Option<&Service>, wanted: Option<SocketAddr>) -> io::Result<Option<(SocketAddr, Listener)>> {
    let moved = wanted.filter(|&address| current.is_none_or(|service| service.address != address));
    moved.map(|address| Ok((address, Listener::bind(address)?))).transpose()
}

async fn admit_clients(mut listener: Listener, state: Rc<State>) {
    loop {
        let client = listener.accept(&state.accept_errors).await;
        state.connections.admit(client, state.settings());
    }
}
