//! Exercises 5.1 and 5.2: one theft, with nobody else about.

use std::time::{Duration, Instant};

use harness::property;
use harness::proptest::prelude::*;
use harness::rig::{Rig, ring, start_ring_at};
use support::sync::{RING_SIZE, Relaxed};
use support::{G, P};

use crate::stage::STEPS;
use crate::stage::steal::{Loot, runqgrab, runqsteal, steal_runnext};

/// Where the two rings begin, and how many Gs the victim has.
#[derive(Clone, Copy, Debug)]
struct Rings {
    victim_head: u32,
    thief_tail: u32,
    gs: usize,
}

impl Rings {
    fn holding(gs: usize) -> Self {
        Self {
            victim_head: 0,
            thief_tail: 0,
            gs,
        }
    }

    fn any() -> impl Strategy<Value = Self> {
        let index = || prop_oneof![0..2 * RING_SIZE, u32::MAX - RING_SIZE..];
        let gs = prop_oneof![0..=RING_SIZE as usize, Just(RING_SIZE as usize)];
        (index(), index(), gs).prop_map(|(victim_head, thief_tail, gs)| Self {
            victim_head,
            thief_tail,
            gs,
        })
    }

    fn arrange(self) -> Theft {
        let rig = Rig::new(&STEPS, 2);
        let (victim, thief) = (rig.p(0), rig.p(1));
        start_ring_at(victim, self.victim_head);
        start_ring_at(thief, self.thief_tail);
        let gs = rig.fill_ring(victim, self.gs as u32);
        Theft {
            rig,
            victim,
            thief,
            gs,
        }
    }
}

struct Theft {
    rig: Rig,
    victim: &'static P,
    thief: &'static P,
    gs: Vec<&'static G>,
}

#[track_caller]
fn assert_grabs_half(rings: Rings) {
    let theft = rings.arrange();
    let (older, newer) = theft.gs.split_at(rings.gs.div_ceil(2));
    let count = runqgrab(theft.victim, theft.thief);
    assert_eq!(
        count as usize,
        older.len(),
        "of {} Gs, a thief takes half, rounded up",
        rings.gs
    );
    assert_eq!(
        ring(theft.victim),
        newer,
        "the victim keeps its newer Gs: a thief claims the older ones by moving the head"
    );
    let runq = &theft.thief.runq;
    assert_eq!(
        runq.tail.load(Relaxed),
        rings.thief_tail,
        "runqgrab leaves the thief's tail alone"
    );
    let slots = (0..count).map(|offset| runq.slot(rings.thief_tail.wrapping_add(offset)));
    let copies: Vec<_> = slots.filter_map(|slot| slot.load(Relaxed)).collect();
    assert_eq!(
        copies, older,
        "the copies go in the thief's slots from its own tail on, oldest first"
    );
}

pub fn takes_the_older_half() {
    assert_grabs_half(Rings::holding(6));
}

pub fn rounds_up() {
    assert_grabs_half(Rings::holding(1));
    assert_grabs_half(Rings::holding(5));
}

pub fn an_empty_ring_gives_nothing() {
    let theft = Rings::holding(0).arrange();
    let next = theft.rig.fill_runnext(theft.victim);
    let count = runqgrab(theft.victim, theft.thief);
    assert_eq!(count, 0, "there is nothing to take from an empty ring");
    assert_eq!(
        theft.victim.runq.runnext.load(Relaxed),
        Some(next),
        "runqgrab leaves runnext alone"
    );
}

pub fn copies_beyond_the_thiefs_tail() {
    assert_grabs_half(Rings {
        victim_head: 3,
        thief_tail: 100,
        gs: 4,
    });
}

/// Guards against arithmetic that works until a long-lived P's indexes pass 2³².
pub fn indexes_wrap() {
    println!("Both rings start just below 2^32, so use wrapping_add and wrapping_sub.");
    assert_grabs_half(Rings {
        victim_head: u32::MAX - 1,
        thief_tail: u32::MAX,
        gs: 8,
    });
}

pub fn any_ring_is_halved() {
    harness::suspect("half of a full ring is exactly HALF_RING, which is no reason to retry");
    let rule = "runqgrab copies and claims the older half, rounded up";
    property(rule, Rings::any(), assert_grabs_half);
}

#[track_caller]
fn assert_steals_half(rings: Rings) {
    let theft = rings.arrange();
    let older = &theft.gs[..rings.gs.div_ceil(2)];
    let count = older.len() as u32;
    assert_eq!(
        runqsteal(theft.thief, theft.victim),
        older.last().map(|&g| Loot { g, count }),
        "the loot is the last G taken, and a count that includes it"
    );
    assert_eq!(
        ring(theft.thief),
        older[..older.len().saturating_sub(1)],
        "the thief's ring holds the other Gs, in order, but not the one that it runs"
    );
}

pub fn runs_the_last_and_queues_the_rest() {
    assert_steals_half(Rings::holding(5));
}

pub fn a_lone_g_is_run_and_not_queued() {
    assert_steals_half(Rings::holding(1));
    assert_steals_half(Rings::holding(0));
}

pub fn robbing_a_ring_leaves_runnext_alone() {
    for gs in [0, 1] {
        let theft = Rings::holding(gs).arrange();
        let next = theft.rig.fill_runnext(theft.victim);
        runqsteal(theft.thief, theft.victim);
        assert_eq!(
            theft.victim.runq.runnext.load(Relaxed),
            Some(next),
            "runqsteal robs only the ring: its caller decides when to try runnext"
        );
    }
}

pub fn any_theft_keeps_the_order() {
    let rule = "runqsteal returns the last G taken, and queues the others";
    property(rule, Rings::any(), assert_steals_half);
}

pub fn runnext_is_stolen_once() {
    let theft = Rings::holding(0).arrange();
    let g = theft.rig.fill_runnext(theft.victim);
    assert_eq!(
        steal_runnext(theft.victim),
        Some(Loot { g, count: 1 }),
        "a G that stays in runnext can be stolen"
    );
    assert_eq!(
        steal_runnext(theft.victim),
        None,
        "the theft must empty runnext, or its G will run twice"
    );
}

/// A nap is never shorter than was asked, so a slow machine cannot fail this.
pub fn the_owner_gets_a_head_start() {
    let theft = Rings::holding(0).arrange();
    for _ in 0..20 {
        theft.rig.fill_runnext(theft.victim);
        let start = Instant::now();
        steal_runnext(theft.victim);
        let took = start.elapsed();
        assert!(
            took >= Duration::from_micros(3),
            "runnext was stolen in {took:?}: call head_start() between seeing the G and taking it"
        );
    }
}
