//! Spreading independent jobs over the cores. A thread pool would outlive the call, which a library should not do.

use std::sync::{Mutex, PoisonError};
use std::thread;

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Runs `work` on every job, on up to `threads` threads that each have their own state.
pub(crate) fn for_each<J: Send, S>(
    jobs: Vec<J>,
    threads: usize,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, J) + Sync,
) {
    let helpers = threads.min(jobs.len()).saturating_sub(1);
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
        (0..helpers).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, drain));
        drain();
    });
}
