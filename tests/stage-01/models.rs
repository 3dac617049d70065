//! Stage 01 has one thread, but its pool and its counter of numbers are shared from stage 04 on.

use harness::queues::{Gs, gs};
use harness::race::{duel, race, role};
use harness::rig::{Rig, g_in, queue_of};
use support::{Config, GStatus, Goid, Sched};

use crate::stage::STEPS;
use crate::stage::pool::gfget;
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

/// Guards against a lost update.
pub fn two_ps_never_share_a_number() {
    race("Two Ps never reserve the same numbers.", 3, || {
        let sched = Sched::new(&STEPS, Config::with_procs(2));
        let (p0, p1) = (sched.p(0), sched.p(1));
        let roles = vec![role("P0", || next_goid(p0)), role("P1", || next_goid(p1))];
        (roles, move |goids: Vec<Goid>| {
            assert!(
                goids[0] != goids[1],
                "the Ps handed out {goids:?}. Between a load and a store another thread can load \
                 the same value: reserve a batch with one read-modify-write"
            );
            drop(sched);
        })
    });
}
