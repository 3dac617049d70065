//! Goroutines that use one channel, on one P. The main goroutine only starts them and watches, so
//! a call that wrongly waits cannot stop the check.

use std::sync::{Arc, Mutex};

use harness::{run, suspect};
use support::{InRuntime, go, gosched};

use super::{Call, Channel, Ended};
use crate::stage::STEPS;

/// Runs `main` as the main goroutine.
pub fn on_one_p<T: Send + 'static>(main: impl FnOnce() -> T + Send + 'static) -> T {
    suspect(
        "a goroutine parked with the channel's lock still held, or took a lock that it already \
         held. The next to want it spins for ever. A parked goroutine cannot unlock anything: its \
         commit must.",
    );
    run(&STEPS, 1, main)
}

/// Starts a goroutine, and returns once it and all that it wakes have ended or parked.
pub fn start<T: Send + Sync + 'static>(
    channel: &Arc<Channel<T>>,
    work: impl FnOnce(&Channel<T>, &mut InRuntime) + Send + 'static,
) {
    let channel = Arc::clone(channel);
    go(move || work(&channel, &mut InRuntime::enter()));
    gosched();
}

/// [`start`]s a goroutine for each list of calls. Returns the calls that ended, in the order that
/// they did, each with the index of its goroutine.
pub(super) fn play(capacity: usize, goroutines: Vec<Vec<Call>>) -> Vec<(usize, Ended)> {
    on_one_p(move || {
        let channel = Arc::new(Channel::new(capacity));
        let log = Arc::new(Mutex::new(Vec::new()));
        for (index, calls) in goroutines.into_iter().enumerate() {
            let log = Arc::clone(&log);
            start(&channel, move |channel, rt| {
                for call in calls {
                    let ended = call.make(channel, rt);
                    log.lock().unwrap().push((index, ended));
                }
            });
        }
        log.lock().unwrap().clone()
    })
}
