//! A P's own run queue, which needs no lock.
//!
//! Only the P's owner puts Gs in. But other threads, called thieves, may take Gs out at any moment:
//! a thief reads some slots, and then claims them with a compare-and-swap on `head`. None exists
//! until stage 05, and the checks supply one.

use support::sync::*;
use support::{G, Next, P, Source};

/// Adds `g` at the tail of `p`'s ring. If that holds [`RING_SIZE`] Gs already, it changes
/// nothing, and gives `g` back. Only `p`'s owner calls it.
///
/// A thief that sees the new tail must see the slot and the G. And a thief that has moved the head
/// past a slot must have finished reading it before you fill it again.
#[inline]
pub fn put_tail(p: &P, g: &'static G) -> Result<(), &'static G> {
    // BEGIN EXERCISE 3.1 put_tail
    support::todo_exercise!("3.1")
    // END EXERCISE
}

/// Takes the oldest G of `p`'s ring. Only `p`'s owner calls it.
///
/// Thieves may be taking Gs meanwhile. Each G goes to exactly one taker, and `None` means that the
/// ring was empty.
#[inline]
pub fn take_head(p: &P) -> Option<&'static G> {
    // BEGIN EXERCISE 3.2 take_head
    support::todo_exercise!("3.2")
    // END EXERCISE
}

/// Puts `g` in `p`'s `runnext`, and returns the G that it displaced. A thief may empty the slot at
/// any moment, but never fills it. Only `p`'s owner calls it.
///
/// A thief that takes `g` must see all that was done to it before.
#[inline]
pub fn put_next(p: &P, g: &'static G) -> Option<&'static G> {
    // BEGIN EXERCISE 3.3 put_next
    support::todo_exercise!("3.3")
    // END EXERCISE
}

/// Takes `p`'s next G: the one in `runnext`, or else the oldest in the ring. The result says which.
/// Only `p`'s owner calls it.
///
/// Thieves may be taking from both. Each G goes to exactly one taker, and `None` means that both
/// were empty.
#[inline]
pub fn runqget(p: &P) -> Option<Next> {
    // BEGIN EXERCISE 3.3 runqget
    support::todo_exercise!("3.3")
    // END EXERCISE
}

/// Counts a new time slice in `p.schedtick`, which wraps, unless a G that was found in `from`
/// inherits the current one. Returns whether one began. Only `p`'s owner calls it.
///
/// A G inherits if it comes from `runnext`, or is resumed at once.
#[inline]
pub fn begin_slice(p: &P, from: Source) -> bool {
    // BEGIN EXERCISE 3.4 begin_slice
    support::todo_exercise!("3.4")
    // END EXERCISE
}

/// Whether `p` has nothing to run. To anyone but its owner, the answer is only a hint.
#[inline]
pub fn runqempty(p: &P) -> bool {
    p.runq.head.load(Relaxed) == p.runq.tail.load(Relaxed) && p.runq.runnext.load(Relaxed).is_none()
}
