//! A log on standard error that drops lines rather than make the relay wait.

use std::cell::Cell;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

const QUEUE_LENGTH: usize = 256;
const FLUSH_LIMIT: Duration = Duration::from_millis(200);
const THROTTLE_PERIOD: Duration = Duration::from_secs(5);

static UNWRITTEN: AtomicUsize = AtomicUsize::new(0);
static DROPPED: AtomicU64 = AtomicU64::new(0);

struct Logger(SyncSender<String>);

pub(crate) fn start() -> io::Result<()> {
    let (queue, lines) = mpsc::sync_channel::<String>(QUEUE_LENGTH);
    thread::Builder::new().name("log".into()).spawn(move || {
        for line in lines {
            if io::stderr().write_all(line.as_bytes()).is_err() {
                DROPPED.fetch_add(1, Relaxed);
            }
            UNWRITTEN.fetch_sub(1, Relaxed);
        }
    })?;
    log::set_logger(Box::leak(Box::new(Logger(queue)))).map_err(|error| io::Error::other(error.to_string()))?;
    log::set_max_level(log::LevelFilter::Info);
    Ok(())
}

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        // A node's clock can be wrong at boot, and humantime panics on times before 1970.
        let time = humantime::format_rfc3339_millis(SystemTime::now().max(SystemTime::UNIX_EPOCH));
        let line = format!("{time} {} {}\n", record.level(), printable(&record.args().to_string()));
        UNWRITTEN.fetch_add(1, Relaxed);
        if self.0.try_send(line).is_err() {
            UNWRITTEN.fetch_sub(1, Relaxed);
            DROPPED.fetch_add(1, Relaxed);
        }
    }

    fn flush(&self) {
        let start = Instant::now();
        while UNWRITTEN.load(Relaxed) > 0 && start.elapsed() < FLUSH_LIMIT {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

pub(crate) fn dropped_lines() -> u64 {
    DROPPED.load(Relaxed)
}

/// Escapes control characters, so that text from outside cannot forge a line or drive a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Counts an event that can happen once per client, and logs it now and then.
#[derive(Default)]
pub(crate) struct Incidents {
    count: Cell<u64>,
    last_logged: Cell<Option<Instant>>,
}

impl Incidents {
    pub(crate) fn report(&self, message: std::fmt::Arguments<'_>) {
        self.count.update(|count| count + 1);
        if self.last_logged.get().is_none_or(|time| time.elapsed() >= THROTTLE_PERIOD) {
            self.last_logged.set(Some(Instant::now()));
            log::warn!("{message} ({} so far)", self.count());
        }
    }

    pub(crate) fn count(&self) -> u64 {
        self.count.get()
    }
}
