//! Dead Gs, kept for reuse.
//!
//! Each P has a list that needs no lock. One list for all would put a lock on every spawn, and
//! lists that never shared would pile Gs up on a P that only ever ends goroutines.

use support::{G, P};

use crate::queue::{pop_front, push_front};

/// A P's list never stays this long.
pub const GFREE_LIMIT: usize = 64;

/// How many Gs an empty list takes from the global one. A full list is cut to one fewer.
pub const GFREE_BATCH: usize = 32;

/// Keeps the dead `g` at the front of `p.gfree`.
///
/// A list that reaches [`GFREE_LIMIT`] is left with one fewer than [`GFREE_BATCH`]: the Gs at its
/// front go to the global list, `p.sched.gfree`, which other Ps may be using at the same moment.
/// Its lock is taken only then.
#[inline]
pub fn gfput(p: &P, g: &'static G) {
    // BEGIN EXERCISE 1.3 gfput
    let mut local = p.gfree.borrow_mut();
    push_front(&mut local, g);
    if local.len < GFREE_LIMIT {
        return;
    }
    let mut global = p.sched.gfree.lock();
    while local.len >= GFREE_BATCH
        && let Some(spare) = pop_front(&mut local)
    {
        push_front(&mut global, spare);
    }
    // END EXERCISE
}

/// Takes the G at the front of `p.gfree`, which is the one most likely to be in the cache.
///
/// An empty list is refilled with [`GFREE_BATCH`] Gs from the global one, or as many as that has.
/// Other Ps may be using it at the same moment. Its lock is taken only for a refill.
#[inline]
pub fn gfget(p: &P) -> Option<&'static G> {
    // BEGIN EXERCISE 1.3 gfget
    let mut local = p.gfree.borrow_mut();
    if local.len == 0 {
        let mut global = p.sched.gfree.lock();
        while local.len < GFREE_BATCH
            && let Some(spare) = pop_front(&mut global)
        {
            push_front(&mut local, spare);
        }
    }
    pop_front(&mut local)
    // END EXERCISE
}
