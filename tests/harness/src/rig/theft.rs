//! A stand-in for stage 05's thief.

use support::sync::{Acquire, RING_SIZE, Relaxed, Release};
use support::{G, P};

use super::Gs;

/// A theft that is half done: the slots are copied, and not yet claimed.
///
/// This thief is simpler than the real one. It is told how many Gs to take, and it tries once.
pub struct Theft {
    victim: &'static P,
    head: u32,
    copies: Vec<Option<&'static G>>,
}

impl Theft {
    /// Copies the oldest `count` slots of `victim`'s ring, if it seems to hold that many Gs.
    pub fn begin(victim: &'static P, count: u32) -> Option<Self> {
        let ring = &victim.runq;
        // Acquire, as the real thief's is. The tail's pairs with the owner's store of it.
        let head = ring.head.load(Acquire);
        let len = ring.tail.load(Acquire).wrapping_sub(head);
        let copy = |offset| ring.slot(head.wrapping_add(offset)).load(Relaxed);
        (count..=RING_SIZE).contains(&len).then(|| Self {
            victim,
            head,
            copies: (0..count).map(copy).collect(),
        })
    }

    /// The Gs, if the head has not moved. If it has, the copies are dropped without a look.
    pub fn claim(self) -> Gs {
        let end = self.head.wrapping_add(self.copies.len() as u32);
        // Release pairs with the owner's load of the head: we have finished with the slots.
        let claim = (self.victim.runq.head).compare_exchange(self.head, end, Release, Relaxed);
        if claim.is_err() {
            return Gs::default();
        }
        Gs::of(self.copies.into_iter().map(|copy| {
            touch(copy.expect(
                "the thief saw the new tail, but an empty slot. Fill the slot first, and then \
                 publish it by storing the tail with Release",
            ))
        }))
    }

    /// A whole theft of `count` Gs from the ring. It may come away with none.
    pub fn of_ring(victim: &'static P, count: u32) -> Gs {
        Self::begin(victim, count).map_or_else(Gs::default, Self::claim)
    }

    /// A whole theft from `runnext`. It may come away with nothing.
    pub fn of_runnext(victim: &P) -> Gs {
        let runnext = &victim.runq.runnext;
        let seen = runnext.load(Relaxed);
        // Acquire pairs with the owner's write of the slot.
        let won = seen.filter(|_| (runnext.compare_exchange(seen, None, Acquire, Relaxed)).is_ok());
        // Not `map(touch)`: loom would report a race at a line of std's, and not at this one.
        if let Some(g) = won {
            touch(g);
        }
        Gs::of(won)
    }
}

/// Writes to `g`'s plain memory, as any owner of a G does. Under loom, that is a data race unless
/// the G was properly handed over.
#[track_caller]
pub fn touch(g: &'static G) -> &'static G {
    g.schedlink.set(None);
    g
}
