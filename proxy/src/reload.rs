//! Following changes to the config file and the files that it names.
//!
//! The files are read again by path rather than watched, which holds for renames, symbolic links and bind-mounted
//! directories alike.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::mpsc;

use crate::config::{LoadError, Settings};

const PERIOD: Duration = Duration::from_secs(1);
const SETTLING_TIME: Duration = Duration::from_millis(200);

pub(crate) type Reading = Result<Settings, LoadError>;

/// Sends each reading that differs from the one sent before it, or at first from `current`.
pub(crate) fn follow(path: PathBuf, current: Settings, changes: mpsc::Sender<Reading>) -> io::Result<()> {
    let mut sent = Ok(current);
    // A thread of its own, because a slow disk must not hold up the relay.
    let thread = std::thread::Builder::new().name("reload".into()).spawn(move || {
        loop {
            std::thread::sleep(PERIOD);
            let reading = Settings::load(&path);
            if reading == sent {
                continue;
            }
            // A file that is being written in place can be valid before it is complete.
            std::thread::sleep(SETTLING_TIME);
            if reading == Settings::load(&path) {
                sent = reading.clone();
                if changes.blocking_send(reading).is_err() {
                    return;
                }
            }
        }
    });
    thread.map(drop)
}
