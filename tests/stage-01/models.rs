//! Stage 01 has one thread, but its pool and its counter of numbers are shared from stage 04 on.

use std::ops::RangeInclusive;

use harness::race::{duel, race, role};
use harness::rig::{Gs, Rig, g_in, gs, queue_of, walk};
use support::sync::Relaxed;
use support::{GQueue, GStatus, Goid};

use crate::stage::STEPS;
use crate::stage::pool::{GFREE_BATCH, GFREE_LIMIT, gfget, gfput};
use crate::stage::queue::push_front;
use crate::stage::spawn::next_goid;

pub fn two_ps_refill_at_once() {
    duel(
        "Two Ps can refill at once. The global list may change whenever its lock is not held.",
        ["P0", "P1"],
        || {
            let rig = Rig::new(&STEPS, 2);
            *rig.gfree.lock() = queue_of(&[g_in(rig.p(0), 1, GStatus::Dead)]);
            rig
        },
        |rig| Gs::of(gfget(rig.p(0))),
        |rig| Gs::of(gfget(rig.p(1))),
        |_, a, b| {
            assert_eq!(
                a.and(b),
                gs([1]),
                "one P gets the only G, and the other None"
            )
        },
    );
}

fn dead(rig: &Rig, goids: RangeInclusive<usize>) -> GQueue {
    let gs = goids.map(|goid| g_in(rig.p(0), goid, GStatus::Dead));
    queue_of(&Vec::from_iter(gs))
}

/// Another P's spill, cut down to one hold of the lock. If both sides ran the answer, one that
/// locks for each G would have more interleavings than loom can try.
fn spill_one(rig: &Rig) {
    let spare = g_in(rig.p(1), 2 * GFREE_LIMIT, GStatus::Dead);
    push_front(&mut rig.gfree.lock(), spare);
}

fn assert_none_lost(rig: &Rig, taken: Gs) {
    let local = rig.allp().flat_map(|p| walk(&p.gfree.borrow()));
    let pooled = Gs::of(local.chain(walk(&rig.gfree.lock())));
    assert_eq!(
        taken.and(pooled).sorted(),
        Gs::of(rig.allgs()).sorted(),
        "each G must be taken or pooled, once. A list that is written back in a second hold of \
         the lock overwrites what other Ps did in between"
    );
}

pub fn a_refill_leaves_the_rest_on_the_list() {
    duel(
        "The Gs that a refill does not take stay on the global list.",
        ["P0", "P1"],
        || {
            let rig = Rig::new(&STEPS, 2);
            *rig.gfree.lock() = dead(&rig, 1..=GFREE_BATCH + 2);
            rig
        },
        |rig| Gs::of(gfget(rig.p(0))),
        spill_one,
        |rig, taken, ()| assert_none_lost(rig, taken),
    );
}

pub fn two_ps_spill_at_once() {
    duel(
        "When two Ps spill at once, the global list gets the Gs of both.",
        ["P0", "P1"],
        || {
            let rig = Rig::new(&STEPS, 2);
            *rig.p(0).gfree.borrow_mut() = dead(&rig, 1..=GFREE_LIMIT - 1);
            rig
        },
        |rig| gfput(rig.p(0), g_in(rig.p(0), GFREE_LIMIT, GStatus::Dead)),
        spill_one,
        |rig, (), ()| assert_none_lost(rig, Gs::default()),
    );
}

/// Guards against a lost update.
pub fn two_ps_never_share_a_number() {
    race("Two Ps never reserve the same numbers.", 3, || {
        let sched = Rig::new(&STEPS, 2);
        let (p0, p1) = (sched.p(0), sched.p(1));
        let roles = vec![role("P0", || next_goid(p0)), role("P1", || next_goid(p1))];
        (roles, move |goids: Vec<Goid>| {
            assert!(
                goids[0] != goids[1],
                "the Ps handed out {goids:?}. Between a load and a store another thread can load \
                 the same value: reserve a batch with one read-modify-write"
            );
            let unreserved = sched.goidgen.load(Relaxed);
            assert!(
                goids.iter().all(|goid| goid.0 < unreserved),
                "the Ps handed out {goids:?}, but goidgen is {unreserved}, so the next batch will \
                 repeat a number. A compare-and-swap that loses has reserved nothing"
            );
        })
    });
}
