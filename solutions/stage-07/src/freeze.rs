//! Stopping a thread that computes without a P, so that GOMAXPROCS holds.
//!
//! SIGURG's handler puts the thread to sleep wherever it is. It may be holding a lock that others
//! need, such as malloc's. Nobody can tell, so the handler watches sysmon's heartbeat. While that
//! stands still, the frozen threads take turns to run for a moment.

use std::time::Duration;

use support::Tenure::Queued;
use support::sync::Relaxed;
use support::{M, Mode};

/// How long a frozen thread first waits for a heartbeat.
pub const FIRST_WAIT: Duration = Duration::from_millis(10);
/// The longest that it ever waits for one.
pub const LONGEST_WAIT: Duration = Duration::from_millis(100);

/// In SIGURG's handler, on `m`'s own thread: sleeps for as long as its tenure is `Queued`. It changes
/// nothing. The signal may come late, or find the thread anywhere, holding any lock.
///
/// - A thread that is inside the runtime must not sleep at all: it may hold the scheduler's locks.
/// - It *thaws*, by returning while still queued, if `sched.heartbeat` stands still for a whole sleep.
/// - A lock that it holds may be needed at once, but a thousand frozen threads should not keep waking.
///   So its sleeps double, from [`FIRST_WAIT`] up to [`LONGEST_WAIT`].
pub fn freeze(m: &M) {
    // BEGIN EXERCISE 7.6 freeze
    let mut wait = FIRST_WAIT;
    // Relaxed: the thread looks at its tenure again, with Acquire, before it uses a P.
    while m.mode.load(Relaxed) != Mode::Runtime && m.tenure.load(Relaxed) == Queued {
        let beat = m.sched.heartbeat.load(Relaxed);
        m.wait_while_queued(wait);
        if m.sched.heartbeat.load(Relaxed) == beat {
            return;
        }
        wait = LONGEST_WAIT.min(2 * wait);
    }
    // END EXERCISE
}
