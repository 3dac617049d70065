//! A P's own run queue, which needs no lock.
//!
//! Only the P's owner puts Gs in. But other threads, called thieves, may take Gs out at any moment:
//! a thief reads some slots, and then claims them with a compare-and-swap on `head`. None exists
//! until stage 05, and the checks supply one.

use support::sync::{Acquire, RING_SIZE, Relaxed, Release};
use support::{G, Next, P, Source};

/// Adds `g` at the tail of `p`'s ring. If that holds [`RING_SIZE`] Gs already, it changes
/// nothing, and gives `g` back. Only `p`'s owner calls it.
///
/// A thief that sees the new tail must see the slot and the G. And a thief that has moved the head
/// past a slot must have finished reading it before you fill it again.
#[inline]
pub fn put_tail(p: &P, g: &'static G) -> Result<(), &'static G> {
    // BEGIN EXERCISE 3.1 put_tail
    // Acquire pairs with a taker's CAS on the head: it has finished reading the slots it freed.
    let head = p.runq.head.load(Acquire);
    let tail = p.runq.tail.load(Relaxed);
    if tail.wrapping_sub(head) == RING_SIZE {
        return Err(g);
    }
    p.runq.slot(tail).store(Some(g), Relaxed);
    // Release pairs with a thief's load of the tail: it sees the slot, and all that we did to `g`.
    p.runq.tail.store(tail.wrapping_add(1), Release);
    Ok(())
    // END EXERCISE
}

/// Takes the oldest G of `p`'s ring. Only `p`'s owner calls it.
///
/// Thieves may be taking Gs meanwhile. Each G goes to exactly one taker, and `None` means that the
/// ring was empty.
#[inline]
pub fn take_head(p: &P) -> Option<&'static G> {
    // BEGIN EXERCISE 3.2 take_head
    // Relaxed loads: we wrote the tail and the slots ourselves, and only we will reuse them.
    let tail = p.runq.tail.load(Relaxed);
    let mut head = p.runq.head.load(Relaxed);
    while head != tail {
        let g = p.runq.slot(head).load(Relaxed);
        let after = head.wrapping_add(1);
        // Release pairs with a thief's load of the head: it then sees a tail that is no older.
        match p.runq.head.compare_exchange(head, after, Release, Relaxed) {
            Ok(_) => return g,
            Err(moved) => head = moved,
        }
    }
    None
    // END EXERCISE
}

/// Puts `g` in `p`'s `runnext`, and returns the G that it displaced. A thief may empty the slot at
/// any moment, but never fills it. Only `p`'s owner calls it.
///
/// A thief that takes `g` must see all that was done to it before.
#[inline]
pub fn put_next(p: &P, g: &'static G) -> Option<&'static G> {
    // BEGIN EXERCISE 3.3 put_next
    // Release, both times, pairs with a thief's CAS: it sees all that we did to `g`.
    if p.runq.runnext.load(Relaxed).is_none() {
        // Nobody else can fill it, so there is no need to pay for a swap.
        p.runq.runnext.store(Some(g), Release);
        return None;
    }
    p.runq.runnext.swap(Some(g), Release)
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
    // Relaxed: we put that G there ourselves. The swap only settles who gets it, us or a thief.
    if p.runq.runnext.load(Relaxed).is_some()
        && let Some(g) = p.runq.runnext.swap(None, Relaxed)
    {
        return Some(Next::new(g, Source::Runnext));
    }
    take_head(p).map(|g| Next::new(g, Source::Ring))
    // END EXERCISE
}

/// Counts a new time slice in `p.schedtick`, which wraps, unless a G that was found in `from`
/// inherits the current one. Returns whether one began. Only `p`'s owner calls it.
///
/// A G inherits if it comes from `runnext`, or is resumed at once.
#[inline]
pub fn begin_slice(p: &P, from: Source) -> bool {
    // BEGIN EXERCISE 3.4 begin_slice
    let inherit_time = matches!(from, Source::Runnext | Source::Resumed);
    if !inherit_time {
        let tick = p.schedtick.load(Relaxed);
        p.schedtick.store(tick.wrapping_add(1), Relaxed);
    }
    !inherit_time
    // END EXERCISE
}

/// Whether `p` has nothing to run. To anyone but its owner, the answer is only a hint.
#[inline]
pub fn runqempty(p: &P) -> bool {
    p.runq.head.load(Relaxed) == p.runq.tail.load(Relaxed) && p.runq.runnext.load(Relaxed).is_none()
}
