//! Making a goroutine.

use support::GStatus::{Dead, Idle, Runnable};
use support::sync::Relaxed;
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
    let mut goids = p.goids.borrow_mut();
    if goids.is_empty() {
        // Relaxed: the numbers need only differ, and any read-modify-write sees to that.
        let first = p.sched.goidgen.fetch_add(GOID_BATCH, Relaxed);
        *goids = first..first + GOID_BATCH;
    }
    Goid(goids.next().expect("the batch is not empty"))
    // END EXERCISE
}

/// A runnable G with a new number, which will run `task`. It is on no queue yet.
///
/// A new record is made only if the pool has none.
#[inline]
pub fn newproc1(p: &P, task: Task) -> &'static G {
    // BEGIN EXERCISE 1.4 newproc1
    let g = gfget(p).unwrap_or_else(|| {
        let fresh = p.malg();
        casgstatus(fresh, Idle, Dead);
        fresh
    });
    g.assign(p, next_goid(p), task);
    casgstatus(g, Dead, Runnable);
    g
    // END EXERCISE
}
