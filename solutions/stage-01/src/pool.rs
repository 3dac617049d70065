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

/// Puts the dead `g` at the front of `p.gfree`.
///
/// If that makes [`GFREE_LIMIT`], moves Gs from the front of it to the global list,
/// `p.sched.gfree`, until fewer than [`GFREE_BATCH`] are left.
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
/// Only if that list is empty, it first moves up to [`GFREE_BATCH`] Gs into it from the global one,
/// which other Ps may be doing at the same moment.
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
