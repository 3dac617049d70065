//! Noticing that nothing can ever run again. Only a total deadlock shows: while one goroutine can
//! still be woken, it might wake all the rest.

use support::sync::*;
use support::{Fatal, GStatus, P, Sched};

/// Call this on an M that has just gone idle. It ends the program with [`Fatal::Deadlock`], by
/// `sched.fail`, if all of these hold:
///
/// - every P is on the idle list;
/// - no goroutine waits for a socket, by `netpoll.waiters`;
/// - no P [`has_live_timer`];
/// - [`all_goroutines_wait`].
///
/// Hold the scheduler's lock for all four, so that no P leaves the list and no goroutine can change
/// what you have seen. Look in this order: the last is the dearest.
pub fn checkdead(sched: &Sched) {
    // BEGIN EXERCISE 10.3 checkdead
    support::todo_exercise!("10.3")
    // END EXERCISE
}

/// Whether any entry of `p.timers.heap` will still do something. One that `is_stopped` stays in the
/// heap for a while, and does not count.
pub fn has_live_timer(p: &P) -> bool {
    // BEGIN EXERCISE 10.3 has_live_timer
    support::todo_exercise!("10.3")
    // END EXERCISE
}

/// Whether every goroutine is parked. One in a system call has no P, but will be back.
pub fn all_goroutines_wait(sched: &Sched) -> bool {
    let waits = |status| matches!(status, GStatus::Waiting | GStatus::Dead);
    // There are far fewer Ms than Gs, and they nearly always settle it.
    !sched.any_m_has_a_goroutine() && sched.allgs().all(|g| waits(g.status.load(Relaxed)))
}
