//! Stopping a thread that computes without a P, so that GOMAXPROCS holds.
//!
//! SIGURG's handler puts the thread to sleep wherever it is. It may be holding a lock that others
//! need, such as malloc's. Nobody can tell, so the handler watches sysmon's heartbeat. While that
//! stands still, the frozen threads take turns to run for a moment.

use std::time::Duration;

use support::Tenure::{Lost, Queued};
use support::sync::*;
use support::{M, Mode, Nanos, Sched};

use crate::retake::{FOLLOW_UP, may_force};
use crate::tied::rejoin;

/// How long a frozen thread first waits for a heartbeat.
pub const FIRST_WAIT: Duration = Duration::from_millis(10);
/// The longest that it ever waits for one.
pub const LONGEST_WAIT: Duration = Duration::from_millis(100);

/// In SIGURG's handler, on `m`'s own thread: sleeps for as long as its tenure is `Queued`. It
/// changes nothing, so a signal that comes late is harmless. It may not allocate, lock or print.
///
/// - In [`Mode::Runtime`] it returns at once: the thread may hold the scheduler's locks.
/// - It sleeps in `m.wait_while_queued`, for [`FIRST_WAIT`], and then twice as long each time, up
///   to [`LONGEST_WAIT`].
/// - If `sched.heartbeat` has not moved during one such sleep, it *thaws*: it returns, still queued.
pub fn freeze(m: &M) {
    // BEGIN EXERCISE 7.6 freeze
    support::todo_exercise!("7.6")
    // END EXERCISE
}

/// All that SIGURG's handler does for a stray: it calls [`freeze`], and thaws only in its turn.
///
/// The heartbeat also stops when sysmon is merely waiting for a core. If every frozen thread thawed
/// then, they would keep it waiting longer still.
pub fn freeze_and_thaw_in_turn(m: &M) {
    m.is_frozen.store(true, Relaxed);
    freeze(m);
    while is_queued_in_own_code(m) {
        let beat = m.sched.heartbeat.load(Relaxed);
        m.wait_while_queued(book_a_thaw(m.sched).since(m.sched.now()));
        if m.sched.heartbeat.load(Relaxed) == beat {
            // Run until the kernel's next tick, and then freeze again with no help from sysmon.
            m.thread.interrupt_when_computing();
            break;
        }
        freeze(m);
    }
    m.is_frozen.store(false, Relaxed);
}

/// Whether `m` should be frozen.
pub fn is_queued_in_own_code(m: &M) -> bool {
    m.mode.load(Relaxed) != Mode::Runtime && m.tenure.load(Relaxed) == Queued
}

/// The time between two thaws: longer than a thawed thread usually runs, so that few run at once.
pub const THAW_GAP: Duration = Duration::from_millis(10);

/// Returns a time for the caller to thaw, a little later than the last one that was booked.
fn book_a_thaw(sched: &Sched) -> Nanos {
    loop {
        // Relaxed: the time is all that is shared.
        let free_from = sched.next_thaw.load(Relaxed);
        let ours = free_from.max(sched.now());
        if (sched.next_thaw)
            .compare_exchange(free_from, ours + THAW_GAP, Relaxed, Relaxed)
            .is_ok()
        {
            return ours;
        }
    }
}

/// How long a stray may compute before it is stopped. Most are about to call the runtime anyway,
/// and to freeze one in a short critical section would hold up everyone who wants that lock.
pub const STRAY_GRACE: Duration = Duration::from_micros(500);

/// On sysmon: stops each stray that has computed for [`STRAY_GRACE`] since it was last looked at. One
/// that is blocked costs no CPU, and is left alone. Returns when to look again.
pub fn check_strays(sched: &Sched, now: Nanos) -> Nanos {
    /// Well under [`FIRST_WAIT`], so that a healthy heartbeat is never missed.
    const PERIOD: Duration = Duration::from_millis(3);
    let strays = {
        let mut shared = sched.lock();
        let astray = |m: &&M| {
            matches!(m.tenure.load(Relaxed), Lost | Queued)
                && m.syscall_site.load(Relaxed).is_none()
        };
        shared.strays.retain(astray);
        shared.strays.clone()
    };
    let mut due = if strays.is_empty() {
        Nanos::NEVER
    } else {
        now + PERIOD
    };
    for m in strays.into_iter().filter(|m| has_used_its_grace(m)) {
        if m.tenure.load(Relaxed) == Lost {
            rejoin(m);
            // It may have been given an idle P, and that new slice is timed from when we see it.
            due = now + FOLLOW_UP;
        }
        // Where sysmon may not take a P by force, nothing would free a lock that `m` froze with.
        if m.tenure.load(Relaxed) == Queued && may_force(&sched.config) {
            m.thread.interrupt_when_computing();
        }
    }
    due
}

fn has_used_its_grace(m: &M) -> bool {
    let used = m.thread.cpu_time();
    let both = used.zip(m.cpu_time_seen.load(Relaxed));
    let has_used_it = both.is_some_and(|(used, seen)| used.since(seen) >= STRAY_GRACE);
    if has_used_it {
        m.cpu_time_seen.store(used, Relaxed);
    }
    has_used_it
}
