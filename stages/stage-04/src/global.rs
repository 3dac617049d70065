//! The global run queue, and the traffic between it and the rings.
//!
//! It has a lock that every P wants, so Gs move in batches. And a P prefers its own ring, so there
//! is a rule that keeps it from ignoring the global queue for ever.

use support::sync::*;
use support::trace::Event;
use support::{G, GQueue, Next, P, Place, Source};

use crate::queue::{append, pop_front, push_back};
use crate::runq::{put_next, put_tail, runqget};

/// The most Gs that move at once, in either direction.
pub const HALF_RING: u32 = RING_SIZE / 2;

/// A P looks at the global queue first whenever its `schedtick` is a multiple of this.
pub const FAIRNESS_PERIOD: u32 = 61;

/// Queues `g` at `place`, on `p`, which the caller owns.
#[inline]
pub fn enqueue(p: &P, g: &'static G, place: Place) {
    match place {
        Place::Next => put_next(p, g).into_iter().for_each(|old| runqput(p, old)),
        Place::Local => runqput(p, g),
        Place::Global => push_back(&mut p.sched.lock().runq, g),
    }
}

/// Adds `g` at the tail of `p`'s ring, or overflows with it.
#[inline]
pub fn runqput(p: &P, g: &'static G) {
    while put_tail(p, g).is_err() {
        if runqputslow(p, g) {
            let count = HALF_RING as usize + 1;
            return p.sched.record(Event::Overflow { count });
        }
    }
}

/// Moves the oldest [`HALF_RING`] Gs of `p`'s full ring, and then `g`, to the back of the global
/// queue, with no other G among them. Only `p`'s owner calls it.
///
/// Thieves may take Gs from the ring before this call or during it, and use them at once. If the
/// ring is no longer full, it returns `false`, and has changed nothing, not even a G's link.
#[cold]
pub fn runqputslow(p: &P, g: &'static G) -> bool {
    // BEGIN EXERCISE 4.1 runqputslow
    support::todo_exercise!("4.1")
    // END EXERCISE
}

/// Takes `p`'s share of the global queue, from its front: `len / gomaxprocs + 1` Gs, but no more
/// than there are, and no more than [`HALF_RING`]. Returns the first. The rest go into `p`'s ring,
/// which is empty.
///
/// Other Ps use the global queue meanwhile, and thieves the ring. `len` is the length at the moment
/// of taking. Whoever holds the scheduler's lock can find the rest on one queue or the other.
pub fn globrunqgetbatch(p: &P) -> Option<&'static G> {
    // BEGIN EXERCISE 4.2 globrunqgetbatch
    support::todo_exercise!("4.2")
    // END EXERCISE
}

/// The G that `p` runs next, or `None` if it has none and the global queue has none for it.
///
/// Its own Gs come first, and without any it takes a batch, as [`Source::Global`]. But while
/// `p.schedtick` is a multiple of [`FAIRNESS_PERIOD`], just one G from the global queue goes ahead
/// of them all, as [`Source::Fairness`].
///
/// Other Ps use the global queue meanwhile. It takes no lock while `p.sched.runq_len()` is 0.
#[inline]
pub fn next_in_line(p: &P) -> Option<Next> {
    // BEGIN EXERCISE 4.3 next_in_line
    support::todo_exercise!("4.3")
    // END EXERCISE
}
