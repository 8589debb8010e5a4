//! Spreading independent jobs over the cores. A thread pool would outlive the call, which a library should not do.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// Runs `work` on every job, on a thread for each core if `is_heavy`. Each thread has its own state.
pub(crate) fn for_each<J: Send, S>(
    jobs: Vec<J>,
    is_heavy: bool,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, J) + Sync,
) {
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let extra_threads = if is_heavy && jobs.len() > 1 { cores().min(jobs.len()) - 1 } else { 0 };
    let queue = Mutex::new(jobs.into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || {
        let mut state = state();
        while let Some(job) = next() {
            work(&mut state, job);
        }
    };
    thread::scope(|scope| {
        // Where no thread can be started, this one does all the work.
        (0..extra_threads).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, drain));
        drain();
    });
}
