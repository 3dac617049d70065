//! Making a goroutine.

use support::GStatus::{Dead, Idle, Runnable};
use support::sync::*;
use support::{G, Goid, P, Task};

use crate::pool::gfget;
use crate::status::casgstatus;

/// How many numbers a P reserves at once, so that Ps seldom touch the shared counter.
pub const GOID_BATCH: usize = 16;

/// A number that no goroutine has had: the next of those that `p` has reserved, in `p.goids`.
///
/// A P that needs a number and has none reserves the next [`GOID_BATCH`] from `p.sched.goidgen`.
/// Other threads may be doing so at the same moment.
#[inline]
pub fn next_goid(p: &P) -> Goid {
    // BEGIN EXERCISE 1.4 next_goid
    support::todo_exercise!("1.4")
    // END EXERCISE
}

/// A runnable G with a new number, which will run `task`. It is on no queue yet.
///
/// A new record is made only if the pool has none.
#[inline]
pub fn newproc1(p: &P, task: Task) -> &'static G {
    // BEGIN EXERCISE 1.4 newproc1
    support::todo_exercise!("1.4")
    // END EXERCISE
}
