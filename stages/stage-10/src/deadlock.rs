//! Noticing that nothing can ever run again. Only a total deadlock shows: while one goroutine can
//! still be woken, it might wake all the rest.

use support::sync::*;
use support::{Fatal, GStatus, P, Sched};

/// Call this on an M that has just gone idle. It ends the program with [`Fatal::Deadlock`] if, and
/// only if, nothing is left that could ever make a goroutine run.
///
/// Meanwhile other Ms may be at work, or coming back from system calls to take a P, do anything
/// that a goroutine can, and go idle again. A healthy program must never be ended.
pub fn checkdead(sched: &Sched) {
    // BEGIN EXERCISE 10.3 checkdead
    support::todo_exercise!("10.3")
    // END EXERCISE
}

/// Whether any of `p`'s timers will still do something.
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
