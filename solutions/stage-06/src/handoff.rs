//! What becomes of a P whose M cannot run it.

use support::trace::Event;
use support::{P, Wakeup};

use crate::runq::runqempty;
use crate::spinning::wakep;

/// Passes on `p`, which nobody holds, so that no G is stranded.
///
/// If `p` or the global queue has Gs, `steps.startm` gets it, not spinning. Otherwise it is free
/// for anyone. Then, if Gs may be waiting on other Ps because there was no idle P to wake for them,
/// some M must be spinning afterwards. If a P was idle already, nobody is woken.
///
/// Meanwhile other threads queue Gs, take idle Ps, and hand off their own.
pub fn handoffp(p: &'static P) {
    p.sched.record(Event::Handoff { p: p.id });
    // BEGIN EXERCISE 6.3 handoffp
    let mut shared = p.sched.lock();
    if !runqempty(p) || shared.runq.len > 0 {
        drop(shared);
        return (p.sched.steps.startm)(Wakeup { p, spinning: false });
    }
    let all_were_busy = shared.idle_ps().is_empty();
    shared.pidleput(p);
    drop(shared);
    if all_were_busy {
        wakep(p.sched);
    }
    // END EXERCISE
}
