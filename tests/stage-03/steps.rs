//! Exercise 3.4.

use harness::rig::{Gs, Rig, gs};
use support::Source::{self, Fairness, Global, Netpoll, Resumed, Ring, Runnext, Stolen, Tied};
use support::sync::{RING_SIZE, Relaxed};
use support::{Chan, M, Place, getm, go};

use super::rig_at;
use crate::stage::STEPS;
use crate::stage::runq::begin_slice;

fn ready(rig: &Rig, m: &M, place: Place) {
    (STEPS.ready)(m, rig.g(), place);
}

pub fn only_a_new_slice_ticks() {
    let rig = rig_at(0);
    let begin = |from: Source| {
        rig.p(0).schedtick.store(7, Relaxed);
        (
            begin_slice(rig.p(0), from),
            rig.p(0).schedtick.load(Relaxed),
        )
    };
    for from in [Runnext, Resumed] {
        assert_eq!(
            begin(from),
            (false, 7),
            "a G from {from:?} inherits the slice: the result is false, and schedtick stays at 7"
        );
    }
    for from in [Ring, Global, Fairness, Stolen, Tied, Netpoll] {
        assert_eq!(
            begin(from),
            (true, 8),
            "a G from {from:?} begins a new slice: the result is true, and schedtick goes from 7 \
             to 8"
        );
    }
}

pub fn schedtick_needs_wrapping_arithmetic() {
    let rig = rig_at(0);
    rig.p(0).schedtick.store(u32::MAX, Relaxed);
    begin_slice(rig.p(0), Ring);
    assert_eq!(
        rig.p(0).schedtick.load(Relaxed),
        0,
        "schedtick wraps at 2³²"
    );
}

pub fn each_place_has_its_queue() {
    let rig = rig_at(0);
    let m = rig.m_on(0);
    ready(&rig, m, Place::Next);
    assert_eq!(
        Gs::in_runnext(rig.p(0)),
        gs([1]),
        "Place::Next means runnext"
    );
    ready(&rig, m, Place::Local);
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs([2]),
        "Place::Local means the ring's tail"
    );
    ready(&rig, m, Place::Global);
    assert_eq!(
        Gs::of(rig.global()),
        gs([3]),
        "Place::Global means the old queue, even when the ring has room"
    );
    assert_eq!(
        Gs::in_runnext(rig.p(0)).and(Gs::in_ring(rig.p(0))),
        gs([1, 2]),
        "a G goes on one queue only: these are runnext and the ring"
    );
}

pub fn a_displaced_g_goes_to_the_tail() {
    let rig = rig_at(10);
    let m = rig.m_on(0);
    rig.fill_ring(rig.p(0), 2);
    rig.fill_runnext(rig.p(0));
    ready(&rig, m, Place::Next);
    assert_eq!(
        Gs::in_runnext(rig.p(0)),
        gs([4]),
        "the newest G takes runnext"
    );
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs(1..=3),
        "the displaced G3 goes to the ring's tail, behind the Gs that are there"
    );
}

pub fn what_does_not_fit_goes_on_the_old_queue() {
    let rig = rig_at(0);
    let m = rig.m_on(0);
    rig.fill_ring(rig.p(0), RING_SIZE);
    rig.fill_runnext(rig.p(0));
    ready(&rig, m, Place::Local);
    ready(&rig, m, Place::Next);
    assert_eq!(
        Gs::of(rig.global()),
        gs([258, 257]),
        "the ring is full, so G258 (Local) and then G257 (displaced) go on the old queue. \
         A G that put_tail gives back is lost unless you queue it"
    );
    assert_eq!(
        Gs::in_runnext(rig.p(0)),
        gs([259]),
        "the newest G still takes runnext"
    );
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs(1..=RING_SIZE),
        "the full ring is left alone"
    );
}

pub fn the_old_queue_comes_last() {
    let rig = rig_at(0);
    let m = rig.m_on(0);
    rig.fill_runnext(rig.p(0));
    rig.fill_ring(rig.p(0), 2);
    rig.fill_global(1);
    let found: Vec<_> = (0..5).filter_map(|_| (STEPS.find_runnable)(m)).collect();
    assert_eq!(
        Gs::of(found.iter().map(|next| next.g)),
        gs(1..=4),
        "the order is runnext (G1), the ring (G2, G3), and the old queue last (G4). Ask the old \
         queue only if the P has nothing: `or` computes its argument either way"
    );
    assert_eq!(
        found.iter().map(|next| next.from).collect::<Vec<_>>(),
        [Runnext, Ring, Ring, Global],
        "each result says where its G was found"
    );
}

pub fn a_chain_of_wakeups_shares_one_slice() {
    let ticks = harness::run(&STEPS, 1, || {
        let tick = || getm().expect("on an M").p().schedtick.load(Relaxed);
        let (ping, pong) = (Chan::new(0), Chan::new(0));
        let (requests, replies) = (ping.clone(), pong.clone());
        let before = tick();
        go(move || requests.iter().for_each(|()| replies.send(()).unwrap()));
        for _ in 0..100 {
            ping.send(()).unwrap();
            pong.recv();
        }
        tick() - before
    });
    assert_eq!(
        ticks, 0,
        "two Gs that wake each other always come from runnext, so they begin no new slice"
    );
}
