//! Living within the limit on open files.

use std::io;

use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Left for listeners, health checks, name lookups, admin clients and the config file.
const RESERVE: u64 = 128;

/// Raises the soft limit as far as `wanted` connections need, and returns how many of them fit.
pub(crate) fn make_room(wanted: u32) -> u32 {
    let needed = 2 * u64::from(wanted) + RESERVE;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let mut limit = current.unwrap_or(u64::MAX);
    let raised = maximum.map_or(needed, |hard| hard.min(needed));
    if limit < raised && setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum }).is_ok() {
        limit = raised;
    }
    let room = (limit - RESERVE.min(limit / 2)) / 2;
    let cap = u32::try_from(room).unwrap_or(u32::MAX).max(1).min(wanted);
    if cap < wanted {
        log::warn!("the limit of {limit} open files lowers max_connections from {wanted} to {cap}; {needed} would do");
    }
    cap
}

pub(crate) fn ran_out(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE))
}
