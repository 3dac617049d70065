//! Exercises 4.1 and 4.2, on one thread. The races are in `models.rs`.

use harness::queues::{Gs, Queues, Theft, gs};
use harness::{property, suspect};

use super::queues;
use crate::stage::global::{globrunqgetbatch, runqputslow};

const LOCKED_TWICE: &str = "the scheduler's lock was taken by a thread that already holds it.";

/// Fills the ring with G1 to G256, and overflows with G257.
fn overflow(q: &Queues) {
    suspect(LOCKED_TWICE);
    q.fill_ring(1..=256);
    assert!(
        runqputslow(q.p, q.g(257)),
        "the ring is full and no thief is about, so runqputslow must succeed"
    );
}

pub fn moves_the_oldest_half_and_then_the_new_g() {
    let q = queues(1);
    q.fill_runnext(300);
    overflow(&q);
    assert_eq!(
        q.global(),
        gs(1..=128).and(gs([257])),
        "the global queue gets the oldest 128 Gs, in order, and then the new G"
    );
    assert_eq!(q.ring(), gs(129..=256), "the ring keeps its newer half");
    assert_eq!(q.runnext(), gs([300]), "runnext takes no part in overflow");
}

pub fn joins_the_back_of_the_global_queue() {
    let q = queues(1).starting_at(200);
    q.fill_global([401, 402]);
    overflow(&q);
    assert_eq!(
        q.global(),
        gs([401, 402]).and(gs(1..=128)).and(gs([257])),
        "the batch starts at slot(head), and goes behind the Gs that were waiting"
    );
}

pub fn leaves_a_ring_that_is_not_full() {
    for stolen in [1, 128, 256] {
        let q = queues(1);
        q.fill_ring(1..=256);
        Theft::of_ring(q.p, stolen);
        assert!(
            !runqputslow(q.p, q.g(257)),
            "a thief has taken {stolen} of the 256, so the ring is not full: return false"
        );
        assert_eq!(
            (q.ring(), q.global()),
            (gs(stolen + 1..=256), gs([])),
            "after `false`, the ring and the global queue are as they were: the caller queues the G"
        );
    }
}

/// Guards against index overflow, in the half that moves and in the half that stays.
pub fn overflow_needs_wrapping_arithmetic() {
    for before_the_wrap in [50, 200] {
        let q = queues(1).starting_at(u32::MAX - before_the_wrap);
        overflow(&q);
        assert_eq!(
            (q.ring(), q.global()),
            (gs(129..=256), gs(1..=128).and(gs([257]))),
            "the ring and the global queue, when the indexes wrap at 2³²: a range `head..end` is \
             then empty"
        );
    }
}

/// Checks that one of `procs` Ps takes `share` of `waiting` Gs.
fn assert_takes(share: u32, waiting: u32, procs: u32, rule: &str) {
    suspect(LOCKED_TWICE);
    let q = queues(procs as usize).starting_at(u32::MAX - 2);
    q.fill_global(1..=waiting);
    let first = Gs::of(globrunqgetbatch(q.p));
    assert_eq!(
        waiting - q.global().0.len() as u32,
        share,
        "how many Gs are taken, with len = {waiting} and gomaxprocs = {procs}: {rule}"
    );
    assert_eq!(first, gs([1]), "the G at the front is the one to run");
    assert_eq!(q.ring(), gs(2..=share), "the rest go in the ring, in order");
    assert_eq!(q.global(), gs(share + 1..=waiting), "the others stay");
}

pub fn an_empty_queue_has_no_batch() {
    let q = queues(2);
    assert_eq!(globrunqgetbatch(q.p), None, "there is no G to take");
    assert_eq!(q.ring(), gs([]), "the ring stays empty");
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
    let q = queues(1);
    q.fill_ring([1]);
    let paused = Theft::begin(q.p, 1).expect("the ring holds a G");
    Theft::of_ring(q.p, 1);
    q.fill_global(2..=3);
    globrunqgetbatch(q.p);
    assert_eq!(
        paused.claim(),
        gs([]),
        "a thief paused before its CAS while the ring was emptied, so its claim must fail. Add \
         the batch at the tail: the head must never go back, not even in an empty ring"
    );
}
