//! The care of the strays: threads that lost their P in the middle of a goroutine's own code.

use std::time::Duration;

use support::Tenure::{Held, Lost, Queued};
use support::sync::Relaxed;
use support::{M, Nanos, Sched};

use crate::freeze::LONGEST_WAIT;
use crate::retake::{FOLLOW_UP, Pass, may_force};
use crate::tied::rejoin;

/// What sysmon remembers about the strays from one pass to the next.
pub struct StrayWatch {
    /// When next to look at them: never, while none is known.
    due: Nanos,
    no_heartbeat_until: Nanos,
}

impl StrayWatch {
    /// No strays yet.
    pub const START: Self = Self {
        due: Nanos::NEVER,
        no_heartbeat_until: Nanos(0),
    };

    /// Checks the strays if that is due, and keeps the heartbeat. Returns when it is next due.
    pub fn after_pass(&mut self, sched: &Sched, pass: &Pass, now: Nanos) -> Nanos {
        // A retake may have made a stray, and so may one of sysmon's other duties.
        if pass.retook || (self.due == Nanos::NEVER && !sched.lock().strays.is_empty()) {
            self.due = self.due.min(now + STRAY_GRACE + FOLLOW_UP);
        }
        if now >= self.due {
            self.due = check_strays(sched, now);
        }
        // A thread that is stuck or blocked may need a lock that a frozen one holds. Without the
        // heartbeat, that one thaws.
        if pass.found_an_unwrapped_block {
            // Long enough to hold one whole sleep of any frozen thread, wherever in it that is.
            self.no_heartbeat_until = now + 2 * LONGEST_WAIT;
        }
        if !pass.stuck && now >= self.no_heartbeat_until {
            // Relaxed: neither carries any data.
            sched.heartbeat.fetch_add(1, Relaxed);
            sched.next_thaw.store(Nanos(0), Relaxed);
        }
        self.due
    }
}

/// How long a stray may compute before it is stopped. Most are about to call the runtime anyway,
/// and to freeze one in a short critical section would hold up everyone who wants that lock.
const STRAY_GRACE: Duration = Duration::from_micros(500);

/// Stops each stray that has computed for [`STRAY_GRACE`] since it was last looked at. One
/// that is blocked costs no CPU, and is left alone. Returns when to look again.
fn check_strays(sched: &Sched, now: Nanos) -> Nanos {
    /// Well under a frozen thread's first sleep, so that a healthy heartbeat is never missed.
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
    let can_freeze = sched.steps.sigurg.is_some();
    for m in (strays.into_iter()).filter(|m| can_freeze && has_used_its_grace(m)) {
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

/// For an M that has entered the runtime from a goroutine's own code: changes `Lost` to `Held`, and
/// returns whether it did. It then has no P, but sysmon will no longer tie its goroutine.
pub fn accept_loss(m: &M) -> bool {
    m.tenure.load(Relaxed) == Lost && {
        // sysmon holds the lock while it takes a P, and while it ties a goroutine.
        let _lock = m.sched.lock();
        (m.tenure.compare_exchange(Lost, Held, Relaxed, Relaxed)).is_ok()
    }
}
