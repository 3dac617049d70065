//! Reading and building queues, and comparing what they hold.

use std::collections::HashSet;
use std::{fmt, iter, ptr};

use support::sync::{RING_SIZE, Relaxed};
use support::{G, GQueue, P};

/// A queue of `gs`, linked without the stage's help.
pub fn queue_of(gs: &[&'static G]) -> GQueue {
    for (index, g) in gs.iter().enumerate() {
        g.schedlink.set(gs.get(index + 1).copied());
    }
    GQueue {
        head: gs.first().copied(),
        tail: gs.last().copied(),
        len: gs.len(),
    }
}

/// The Gs of `queue`, front first. Panics if its links, `tail` and `len` disagree.
#[track_caller]
pub fn walk(queue: &GQueue) -> Vec<&'static G> {
    let mut gs: Vec<&'static G> = Vec::new();
    let mut seen = HashSet::new();
    for g in iter::successors(queue.head, |g| g.schedlink.get()) {
        assert!(
            seen.insert(ptr::from_ref(g)),
            "the links go round in a circle: {gs:?}, then {g:?} again. Was an old link left in place?"
        );
        gs.push(g);
    }
    assert_eq!(
        queue.tail,
        gs.last().copied(),
        "`tail` must be the last G that the links lead to, and they lead through {gs:?}"
    );
    assert_eq!(queue.len, gs.len(), "`len` must count the Gs in {gs:?}");
    gs
}

/// The Gs in `p`'s ring, oldest first.
pub fn ring(p: &P) -> Vec<&'static G> {
    let (head, tail) = (p.runq.head.load(Relaxed), p.runq.tail.load(Relaxed));
    let len = tail.wrapping_sub(head);
    assert!(
        len <= RING_SIZE,
        "{p:?}'s ring is corrupt: its head is {head}, and its tail {tail}"
    );
    let slots = (0..len).map(|offset| p.runq.slot(head.wrapping_add(offset)).load(Relaxed));
    slots
        .map(|g| g.expect("the ring's tail has moved past a slot that was never filled"))
        .collect()
}

/// Empties `p`'s ring, and moves both of its ends to `index`.
pub fn start_ring_at(p: &P, index: u32) {
    p.runq.head.store(index, Relaxed);
    p.runq.tail.store(index, Relaxed);
}

/// The numbers of some Gs, in order. It prints runs briefly: `[G1..=G128, G257]`.
#[derive(Clone, Default, PartialEq)]
pub struct Gs(pub Vec<u32>);

/// The Gs with these numbers.
pub fn gs(numbers: impl IntoIterator<Item = u32>) -> Gs {
    Gs(numbers.into_iter().collect())
}

impl Gs {
    /// The numbers of `list`, which may be an `Option`.
    pub fn of(list: impl IntoIterator<Item = &'static G>) -> Self {
        gs(list.into_iter().map(|g| g.goid().0 as u32))
    }

    /// What `p`'s ring holds.
    pub fn in_ring(p: &P) -> Self {
        Self::of(ring(p))
    }

    /// What `p`'s `runnext` holds.
    pub fn in_runnext(p: &P) -> Self {
        Self::of(p.runq.runnext.load(Relaxed))
    }

    /// These, and then `more`.
    pub fn and(mut self, more: Gs) -> Self {
        self.0.extend(more.0);
        self
    }

    /// The same Gs, from the lowest number up.
    pub fn sorted(mut self) -> Self {
        self.0.sort_unstable();
        self
    }
}

impl fmt::Debug for Gs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.0.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, _, _, .., last] => vec![format!("G{first}..=G{last}")],
            few => few.iter().map(|number| format!("G{number}")).collect(),
        });
        write!(f, "[{}]", runs.flatten().collect::<Vec<_>>().join(", "))
    }
}
