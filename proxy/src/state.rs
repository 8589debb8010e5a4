//! What the tasks of a running proxy share. They all run on one thread.

use std::cell::Cell;
use std::rc::Rc;

use tokio::sync::watch;

use crate::config::Settings;
use crate::connection::Connections;
use crate::logger::Incidents;
use crate::upstream::Pool;

pub(crate) struct State {
    pub(crate) settings: watch::Sender<Rc<Settings>>,
    pub(crate) pool: Rc<Pool>,
    pub(crate) connections: Rc<Connections>,
    pub(crate) accept_errors: Incidents,
    pub(crate) reloads: Cell<u64>,
    /// The files on disk were refused, so older settings are in force.
    pub(crate) config_is_stale: Cell<bool>,
    pub(crate) stopping: Cell<bool>,
}

impl State {
    pub(crate) fn new(settings: Settings) -> Self {
        let pool = Rc::new(Pool::default());
        Self {
            settings: watch::Sender::new(Rc::new(settings)),
            connections: Rc::new(Connections::new(pool.clone())),
            pool,
            accept_errors: Incidents::default(),
            reloads: Cell::default(),
            config_is_stale: Cell::default(),
            stopping: Cell::default(),
        }
    }

    pub(crate) fn settings(&self) -> Rc<Settings> {
        self.settings.borrow().clone()
    }
}
