//! Exercise 3.4.

use harness::queues::{Gs, Queues, gs};
use support::Source::{self, Fairness, Global, Netpoll, Resumed, Ring, Runnext, Stolen, Tied};
use support::sync::{RING_SIZE, Relaxed};
use support::{Chan, Place, getm, go};

use super::queues;
use crate::stage::STEPS;
use crate::stage::runq::begin_slice;

fn ready(q: &Queues, number: u32, place: Place) {
    (STEPS.ready)(q.m, q.g(number), place);
}

pub fn only_a_new_slice_ticks() {
    let q = queues();
    let begin = |from: Source| {
        q.p.schedtick.store(7, Relaxed);
        (begin_slice(q.p, from), q.p.schedtick.load(Relaxed))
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
    let q = queues();
    q.p.schedtick.store(u32::MAX, Relaxed);
    begin_slice(q.p, Ring);
    assert_eq!(q.p.schedtick.load(Relaxed), 0, "schedtick wraps at 2³²");
}

pub fn each_place_has_its_queue() {
    let q = queues();
    ready(&q, 1, Place::Next);
    assert_eq!(q.runnext(), gs([1]), "Place::Next means runnext");
    ready(&q, 2, Place::Local);
    assert_eq!(q.ring(), gs([2]), "Place::Local means the ring's tail");
    ready(&q, 3, Place::Global);
    assert_eq!(
        q.global(),
        gs([3]),
        "Place::Global means the old queue, even when the ring has room"
    );
    assert_eq!(
        q.runnext().and(q.ring()),
        gs([1, 2]),
        "a G goes on one queue only: these are runnext and the ring"
    );
}

pub fn a_displaced_g_goes_to_the_tail() {
    let q = queues().starting_at(10);
    q.fill_ring(1..=2);
    q.fill_runnext(3);
    ready(&q, 4, Place::Next);
    assert_eq!(q.runnext(), gs([4]), "the newest G takes runnext");
    assert_eq!(
        q.ring(),
        gs(1..=3),
        "the displaced G3 goes to the ring's tail, behind the Gs that are there"
    );
}

pub fn what_does_not_fit_goes_on_the_old_queue() {
    let q = queues();
    q.fill_ring(1..=RING_SIZE);
    q.fill_runnext(302);
    ready(&q, 301, Place::Local);
    ready(&q, 303, Place::Next);
    assert_eq!(
        q.global(),
        gs([301, 302]),
        "the ring is full, so G301 (Local) and then G302 (displaced) go on the old queue. \
         A G that put_tail gives back is lost unless you queue it"
    );
    assert_eq!(q.runnext(), gs([303]), "the newest G still takes runnext");
    assert_eq!(q.ring(), gs(1..=RING_SIZE), "the full ring is left alone");
}

pub fn the_old_queue_comes_last() {
    let q = queues();
    q.fill_global([4]);
    q.fill_ring(2..=3);
    q.fill_runnext(1);
    let found: Vec<_> = (0..5).filter_map(|_| (STEPS.find_runnable)(q.m)).collect();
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
