//! Frozen threads thaw one at a time.

use std::time::Duration;

use support::Tenure::Queued;
use support::sync::Relaxed;
use support::{M, Mode, Nanos, Sched};

use crate::freeze::freeze;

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
