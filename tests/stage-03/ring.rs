//! Exercises 3.1 and 3.2, on one thread. The races are in `models.rs`.

use std::collections::VecDeque;

use harness::proptest::prelude::*;
use harness::rig::{Gs, Rig, Theft, gs};
use harness::{property, suspect};
use support::sync::{RING_SIZE, Relaxed};

use super::rig_at;
use crate::stage::runq::{put_tail, take_head};

fn put_new(rig: &Rig, count: u32) {
    for g in rig.new_gs(count) {
        assert!(
            put_tail(rig.p(0), g).is_ok(),
            "{g:?} was refused, but the ring holds only {} Gs, and has room for {RING_SIZE}. \
             Its length is tail - head, wrapping, and every slot can be used",
            Gs::in_ring(rig.p(0)).0.len()
        );
    }
}

fn take(rig: &Rig, count: u32) -> Gs {
    suspect("take_head goes round its loop without reading the head again.");
    Gs::of((0..count).filter_map(|_| take_head(rig.p(0))))
}

pub fn puts_at_the_tail() {
    let rig = rig_at(0);
    put_new(&rig, 3);
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs(1..=3),
        "each G goes in slot(tail), and then the tail moves on by one"
    );
    assert_eq!(
        rig.p(0).runq.head.load(Relaxed),
        0,
        "only taking moves the head"
    );
}

pub fn holds_exactly_256() {
    let rig = rig_at(100);
    put_new(&rig, RING_SIZE);
    let extra = rig.g();
    assert_eq!(
        put_tail(rig.p(0), extra),
        Err(extra),
        "a ring that holds RING_SIZE Gs is full, and gives the next one back"
    );
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs(1..=RING_SIZE),
        "a refused put changes nothing: in a full ring, slot(tail) is the oldest G's slot"
    );
}

pub fn reuses_slots_that_a_thief_emptied() {
    let rig = rig_at(0);
    put_new(&rig, RING_SIZE);
    Theft::of_ring(rig.p(0), 10);
    put_new(&rig, 10);
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs(11..=RING_SIZE + 10),
        "a slot behind the head is free, although it still holds an old G"
    );
}

/// Guards against index overflow, which a real ring meets only after four thousand million Gs.
pub fn the_tail_needs_wrapping_arithmetic() {
    let rig = rig_at(u32::MAX - 2);
    put_new(&rig, RING_SIZE);
    assert!(
        put_tail(rig.p(0), rig.g()).is_err(),
        "the ring is full, although its tail has wrapped and is now a smaller number than its head"
    );
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs(1..=RING_SIZE),
        "the tail wraps at 2³²"
    );
}

pub fn takes_the_oldest_first() {
    let rig = rig_at(0);
    rig.fill_ring(rig.p(0), 5);
    assert_eq!(take(&rig, 2), gs(1..=2), "the oldest G is in slot(head)");
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs(3..=5),
        "each take moves the head on by one"
    );
}

pub fn an_empty_ring_gives_nothing() {
    let rig = rig_at(0);
    rig.fill_ring(rig.p(0), RING_SIZE);
    rig.fill_runnext(rig.p(0));
    Theft::of_ring(rig.p(0), RING_SIZE);
    assert_eq!(
        take(&rig, 1),
        gs([]),
        "the ring is empty when head == tail, whatever its slots and runnext hold"
    );
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs([]),
        "finding nothing changes nothing"
    );
}

/// Guards against index overflow.
pub fn the_head_needs_wrapping_arithmetic() {
    let rig = rig_at(u32::MAX - 2);
    rig.fill_ring(rig.p(0), RING_SIZE);
    assert_eq!(
        take(&rig, RING_SIZE + 1),
        gs(1..=RING_SIZE),
        "every G comes out once, although the indexes wrap at 2³²: `head < tail` does not mean \
         \"not empty\""
    );
}

/// Guards against ABA: indexes that come round again so soon that a stale claim succeeds.
pub fn a_paused_thief_is_not_fooled() {
    for cycled in [1, RING_SIZE, 1 << 16] {
        let rig = rig_at(0);
        let g = rig.g();
        put_tail(rig.p(0), g).expect("the ring is empty");
        let paused = Theft::begin(rig.p(0), 1).expect("the ring holds a G");
        for _ in 0..cycled {
            assert_eq!(take_head(rig.p(0)), Some(g), "the only G comes out");
            put_tail(rig.p(0), g).expect("the ring is empty");
        }
        assert_eq!(
            paused.claim(),
            gs([]),
            "a thief paused before its CAS while the owner took {cycled} Gs, so its claim must \
             fail. The head must never go back to an earlier number, not even in an empty ring"
        );
    }
}

#[derive(Clone, Copy, Debug)]
enum Op {
    Put(u32),
    Take(u32),
    Steal(u32),
}

pub fn behaves_as_a_bounded_queue() {
    let op = prop_oneof![
        (1..200u32).prop_map(Op::Put),
        (1..100u32).prop_map(Op::Take),
        (1..100u32).prop_map(Op::Steal),
    ];
    let start = (0..600u32).prop_map(u32::wrapping_neg);
    property(
        "from any first index, the ring is a first-in, first-out queue of at most 256 Gs",
        (start, prop::collection::vec(op, 1..10)),
        |(start, ops)| compare_with_a_deque(&rig_at(start), &ops),
    );
}

fn compare_with_a_deque(rig: &Rig, ops: &[Op]) {
    let mut deque = VecDeque::new();
    let mut numbers = 1..;
    for &op in ops {
        match op {
            Op::Put(count) => {
                for number in numbers.by_ref().take(count as usize) {
                    let fits = deque.len() < RING_SIZE as usize;
                    let accepted = put_tail(rig.p(0), rig.g()).is_ok();
                    assert_eq!(accepted, fits, "whether G{number} was accepted");
                    deque.extend(fits.then_some(number));
                }
            }
            Op::Take(count) => {
                let oldest = gs((0..count).filter_map(|_| deque.pop_front()));
                assert_eq!(take(rig, count), oldest, "the Gs that came out of {op:?}");
            }
            Op::Steal(count) => drop(deque.drain(..Theft::of_ring(rig.p(0), count).0.len())),
        }
        assert_eq!(
            Gs::in_ring(rig.p(0)),
            gs(deque.clone()),
            "the ring after {op:?}"
        );
    }
}
