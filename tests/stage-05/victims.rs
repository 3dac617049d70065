//! Exercise 5.3: whom to rob.

use std::collections::BTreeSet;

use harness::rig::Rig;
use support::trace::{Event, Trace};
use support::{Config, Next, Source};

use crate::stage::STEPS;
use crate::stage::order::VictimOrder;
use crate::stage::steal::steal_work;

/// Enough that a random order which avoids a mistake every time is out of the question.
const TRIES: usize = 100;

/// One more than it should yield, so that an endless order shows as a long one.
fn visits(count: usize, start: usize, least_stride: usize) -> Vec<usize> {
    let order = VictimOrder::new(count, start, least_stride);
    order.take(count + 1).collect()
}

pub fn the_stride_shares_no_factor() {
    for (count, start, least, expected) in [
        (5, 0, 2, &[0, 2, 4, 1, 3][..]),
        (6, 1, 2, &[1, 0, 5, 4, 3, 2]),
        (8, 7, 2, &[7, 2, 5, 0, 3, 6, 1, 4]),
        (4, 2, 4, &[2, 3, 0, 1]),
    ] {
        assert_eq!(
            visits(count, start, least),
            expected,
            "the order of {count} Ps from P{start}. The stride is the first number from {least} up \
             that shares no factor with {count}"
        );
    }
}

pub fn every_order_visits_each_p_once() {
    for count in 1..=12 {
        for (start, least) in (0..count).flat_map(|at| (1..=count).map(move |by| (at, by))) {
            let mut seen = visits(count, start, least);
            seen.sort();
            assert_eq!(
                seen,
                Vec::from_iter(0..count),
                "VictimOrder::new({count}, {start}, {least}) must visit each P once (sorted here)"
            );
        }
    }
}

pub fn one_victim_is_found_anywhere() {
    const PROCS: usize = 6;
    for (thief, victim) in (0..PROCS).flat_map(|a| (1..PROCS).map(move |b| (a, (a + b) % PROCS))) {
        let rig = Rig::new(&STEPS, PROCS);
        let gs = rig.fill_ring(rig.p(victim), 3);
        assert_eq!(
            steal_work(rig.p(thief)),
            Some(Next::new(gs[1], Source::Stolen)),
            "P{thief} must find the three Gs on P{victim}, take two, and run the second"
        );
        let steals = rig.stats().steals;
        assert_eq!(steals, 1, "pass the loot to `stolen`, which records it");
    }
}

pub fn every_ring_comes_before_any_runnext() {
    let rig = Rig::new(&STEPS, 4);
    for victim in rig.allp().skip(1) {
        rig.fill_runnext(victim);
    }
    for attempt in 0..TRIES {
        let in_ring = rig.fill_ring(rig.p(1 + attempt % 3), 1)[0];
        assert_eq!(
            steal_work(rig.p(0)).map(|next| next.g),
            Some(in_ring),
            "a ring has a G, and runnext may be taken only on the last pass"
        );
    }
}

pub fn runnext_is_the_last_resort() {
    let rig = Rig::new(&STEPS, 3);
    for _ in 0..TRIES {
        let g = rig.fill_runnext(rig.p(2));
        assert_eq!(
            steal_work(rig.p(0)),
            Some(Next::new(g, Source::Stolen)),
            "every ring is empty, so the last pass must take runnext, wherever that P comes in \
             the order"
        );
    }
    harness::suspect("a thief must give up after STEAL_PASSES passes");
    assert_eq!(steal_work(rig.p(0)), None, "nothing is left to steal");
}

pub fn each_theft_is_recorded() {
    let (trace, mut config) = (Trace::new(100), Config::with_procs(2));
    config.trace = Some(trace.clone());
    let rig = Rig::with(&STEPS, config);
    let (thief, victim) = (rig.p(0), rig.p(1));
    rig.fill_ring(victim, 1);
    rig.fill_runnext(victim);
    steal_work(thief);
    steal_work(thief);
    let records = trace.records();
    let victims = records.iter().filter_map(|record| match record.event {
        Event::Steal { victim, .. } => Some(victim),
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(victims),
        [victim.id; 2],
        "the victims in the trace, after a theft from P1's ring and one from its runnext: pass \
         both kinds of loot to `stolen`, with the P that was robbed"
    );
}

pub fn one_victim_is_robbed_at_random() {
    let mut robbed = BTreeSet::new();
    for _ in 0..TRIES {
        let rig = Rig::new(&STEPS, 4);
        let victims = || rig.allp().skip(1);
        for victim in victims() {
            rig.fill_ring(victim, 1);
        }
        steal_work(rig.p(0));
        let emptied = victims().filter(|p| harness::rig::ring(p).is_empty());
        let emptied: Vec<_> = emptied.map(|p| p.id).collect();
        assert_eq!(emptied.len(), 1, "a thief stops at its first theft");
        robbed.extend(emptied);
    }
    assert!(
        robbed.len() == 3,
        "in {TRIES} tries only {robbed:?} was robbed: visit the Ps in a VictimOrder::random"
    );
}
