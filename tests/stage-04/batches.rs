//! Exercises 4.1 and 4.2, on one thread. The races are in `models.rs`.

use harness::rig::{Gs, Rig, Theft, gs, start_ring_at};
use harness::{property, suspect};

use super::rig_with;
use crate::stage::global::{globrunqgetbatch, runqputslow};

const LOCKED_TWICE: &str = "the scheduler's lock was taken by a thread that already holds it.";

/// A ring that holds G1 to G256, from the index `head` on.
fn full_ring(head: u32) -> Rig {
    let rig = rig_with(1);
    start_ring_at(rig.p(0), head);
    rig.fill_ring(rig.p(0), 256);
    rig
}

/// Overflows with a new G.
fn overflow(rig: &Rig) {
    suspect(LOCKED_TWICE);
    assert!(
        runqputslow(rig.p(0), rig.g()),
        "the ring is full and no thief is about, so runqputslow must succeed"
    );
}

pub fn moves_the_oldest_half_and_then_the_new_g() {
    let rig = full_ring(0);
    rig.fill_runnext(rig.p(0));
    overflow(&rig);
    assert_eq!(
        Gs::of(rig.global()),
        gs(1..=128).and(gs([258])),
        "the global queue gets the oldest 128 Gs, in order, and then the new G"
    );
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs(129..=256),
        "the ring keeps its newer half"
    );
    assert_eq!(
        Gs::in_runnext(rig.p(0)),
        gs([257]),
        "runnext takes no part in overflow"
    );
}

pub fn joins_the_back_of_the_global_queue() {
    let rig = full_ring(200);
    rig.fill_global(2);
    overflow(&rig);
    assert_eq!(
        Gs::of(rig.global()),
        gs([257, 258]).and(gs(1..=128)).and(gs([259])),
        "the batch starts at slot(head), and goes behind the Gs that were waiting"
    );
}

pub fn leaves_a_ring_that_is_not_full() {
    for stolen in [1, 128, 256] {
        let rig = full_ring(0);
        Theft::of_ring(rig.p(0), stolen);
        assert!(
            !runqputslow(rig.p(0), rig.g()),
            "a thief has taken {stolen} of the 256, so the ring is not full: return false"
        );
        assert_eq!(
            (Gs::in_ring(rig.p(0)), Gs::of(rig.global())),
            (gs(stolen + 1..=256), gs([])),
            "after `false`, the ring and the global queue are as they were: the caller queues the G"
        );
    }
}

/// Guards against index overflow, in the half that moves and in the half that stays.
pub fn overflow_needs_wrapping_arithmetic() {
    for before_the_wrap in [50, 200] {
        let rig = full_ring(u32::MAX - before_the_wrap);
        overflow(&rig);
        assert_eq!(
            (Gs::in_ring(rig.p(0)), Gs::of(rig.global())),
            (gs(129..=256), gs(1..=128).and(gs([257]))),
            "the ring and the global queue, when the indexes wrap at 2³²: a range `head..end` is \
             then empty"
        );
    }
}

/// Checks that one of `procs` Ps takes `share` of `waiting` Gs.
fn assert_takes(share: u32, waiting: u32, procs: u32, rule: &str) {
    suspect(LOCKED_TWICE);
    let rig = rig_with(procs as usize);
    start_ring_at(rig.p(0), u32::MAX - 2);
    rig.fill_global(waiting);
    let first = Gs::of(globrunqgetbatch(rig.p(0)));
    assert_eq!(
        waiting - Gs::of(rig.global()).0.len() as u32,
        share,
        "how many Gs are taken, with len = {waiting} and gomaxprocs = {procs}: {rule}"
    );
    assert_eq!(first, gs([1]), "the G at the front is the one to run");
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs(2..=share),
        "the rest go in the ring, in order"
    );
    assert_eq!(
        Gs::of(rig.global()),
        gs(share + 1..=waiting),
        "the others stay"
    );
}

pub fn an_empty_queue_has_no_batch() {
    let rig = rig_with(2);
    assert_eq!(globrunqgetbatch(rig.p(0)), None, "there is no G to take");
    assert_eq!(Gs::in_ring(rig.p(0)), gs([]), "the ring stays empty");
}

pub fn one_p_takes_everything() {
    for waiting in [1, 2, 10] {
        assert_takes(waiting, waiting, 1, "a lone P's share is the whole queue");
    }
}

pub fn takes_at_most_half_a_ring() {
    for waiting in [128, 129, 1000] {
        assert_takes(128, waiting, 1, "the limit is 128, counting the one to run");
    }
}

pub fn takes_its_share_and_one_more() {
    let rule = "the share is len / gomaxprocs + 1";
    assert_takes(1, 1, 4, rule);
    assert_takes(3, 8, 4, rule);
    property(
        "of `len` Gs, one of `gomaxprocs` Ps takes len / gomaxprocs + 1, but at most len and 128",
        (1..400u32, 1..9u32),
        |(len, procs)| assert_takes((len / procs + 1).min(len).min(128), len, procs, rule),
    );
}

/// Guards against ABA: an empty ring that is started afresh, under a thief's stale claim.
pub fn a_batch_does_not_fool_a_paused_thief() {
    let rig = rig_with(1);
    rig.fill_ring(rig.p(0), 1);
    let paused = Theft::begin(rig.p(0), 1).expect("the ring holds a G");
    Theft::of_ring(rig.p(0), 1);
    rig.fill_global(2);
    globrunqgetbatch(rig.p(0));
    assert_eq!(
        paused.claim(),
        gs([]),
        "a thief paused before its CAS while the ring was emptied, so its claim must fail. Add \
         the batch at the tail: the head must never go back, not even in an empty ring"
    );
}
