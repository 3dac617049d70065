//! When to wake a thread, and when one may sleep.
//!
//! Waking a thread for every new G would cost more than most Gs do. So an M that is looking for
//! work is counted as *spinning*, and while there is one, nobody else is woken. That makes the
//! spinner responsible for all new work, and the danger is that it gives up just as some arrives.
//! The two sides mirror each other:
//!
//! | Whoever queues a G | An M that gives up |
//! |---|---|
//! | puts it on a queue | idles its P, and leaves the count |
//! | `fence(SeqCst)` | `fence(SeqCst)` |
//! | reads `npidle` and `nmspinning` | reads every queue |
//!
//! One fence comes first, so at least one side sees the other's write. Use the fences: loom cannot
//! judge `SeqCst` loads and stores in their place. All other accesses here may be `Relaxed`.

use support::sync::*;
use support::{M, P, Sched, Wakeup};

use crate::runq::runqempty;

/// Whether `m` may steal: it is spinning already, or begins to now.
///
/// It begins only if twice `nmspinning` is less than the number of Ps that are not idle, so that
/// thieves cannot swamp a few busy Ps. Then it sets its flag, and adds itself to `nmspinning`.
pub fn try_spin(m: &M) -> bool {
    // BEGIN EXERCISE 5.4 try_spin
    support::todo_exercise!("5.4")
    // END EXERCISE
}

/// If no M is spinning and a P is idle, takes that P, and counts a spinner for it. Otherwise it
/// changes nothing. Of two threads that race here, only one succeeds.
///
/// Take `nmspinning` from 0 to 1 only while holding the lock with an idle P in sight. Others trust
/// that count at once, so it must never be raised and then taken back. They trust `npidle` too, so
/// the P must never be taken and then put back.
#[inline]
pub fn claim_idle_p(sched: &Sched) -> Option<&'static P> {
    // BEGIN EXERCISE 5.4 claim_idle_p
    support::todo_exercise!("5.4")
    // END EXERCISE
}

/// Call this after queueing a G. If [`claim_idle_p`] finds that a spinner is needed, it passes
/// the P to `sched.steps.startm`. This is the left side of the protocol.
#[inline]
pub fn wakep(sched: &Sched) {
    // BEGIN EXERCISE 5.4 wakep
    support::todo_exercise!("5.4")
    // END EXERCISE
}

/// Call this when `m` has found work. If it was spinning, it stops, and then calls [`wakep`]:
/// there may be more work, for which nobody was woken while it spun.
#[inline]
pub fn resetspinning(m: &M) {
    // BEGIN EXERCISE 5.4 resetspinning
    support::todo_exercise!("5.4")
    // END EXERCISE
}

/// Call this once `m`'s P is on the idle list. It stops spinning, if it was, and returns whether
/// any G is queued: on the global queue, read under the lock, or after that on any P.
///
/// This is the right side of the protocol. An M that was not spinning needs it too, since
/// whoever queued a G may have seen no idle P. From stage 06 on, `m` holds no P here.
pub fn stop_spinning_and_recheck(m: &M) -> bool {
    // BEGIN EXERCISE 5.5 stop_spinning_and_recheck
    support::todo_exercise!("5.5")
    // END EXERCISE
}

/// If `m` is spinning, clears its flag and takes it off the count. Returns whether it was.
#[inline]
pub fn stop_spinning(m: &M) -> bool {
    let was_spinning = m.is_spinning();
    if was_spinning {
        m.set_spinning(false);
        let spinners = m.sched.nmspinning.fetch_sub(1, Relaxed);
        assert!(
            spinners > 0,
            "{m:?} was spinning, but nmspinning did not count it"
        );
    }
    was_spinning
}
