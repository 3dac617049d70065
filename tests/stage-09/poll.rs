//! Exercise 9.4.

use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;

use harness::rig::{queue_of, ring};
use harness::suspect;
use support::GStatus::Runnable;
use support::sync::{RING_SIZE, Relaxed};
use support::{G, M, Nanos, Source};

use super::scene::{Scene, USEFUL_STARTS};
use crate::stage::netpoll::{injectglist, poll_now};

/// Has `m` inject new Gs with these numbers, and returns them.
fn inject(scene: &Scene, m: &M, ids: Range<usize>) -> Vec<&'static G> {
    let gs: Vec<_> = ids.map(|id| scene.g(id, Runnable)).collect();
    injectglist(m, queue_of(&gs));
    gs
}

pub fn an_m_with_a_p_injects_into_its_ring() {
    let scene = Scene::new(1);
    let gs = inject(&scene, scene.m, 1..4);
    let rule = "with a P, the whole list goes on the ring, in order, and none in runnext";
    assert_eq!(ring(scene.p), gs, "{rule}");
}

pub fn a_long_list_overflows_the_ring() {
    let scene = Scene::new(1);
    let gs = inject(&scene, scene.m, 0..RING_SIZE as usize + 10);
    let queued = ring(scene.p).len() + scene.sched.global().len();
    let rule = "Gs that do not fit must overflow to the global queue, as with `runqput`";
    assert_eq!(queued, gs.len(), "{rule}");
}

pub fn an_m_with_no_p_injects_into_the_global_queue() {
    let scene = Scene::new(1);
    let sysmon = scene.sched.allocm();
    let gs = [inject(&scene, sysmon, 1..3), inject(&scene, sysmon, 3..5)].concat();
    let rule = "with no P, each list goes at the back of the global queue, in order";
    assert_eq!(scene.sched.global(), gs, "{rule}");
}

pub fn injecting_wakes_an_idle_p_once_there_is_work() {
    suspect("`wakep` takes the scheduler's lock, so release that first");
    for has_p in [true, false] {
        let scene = Scene::new(2);
        scene.sched.idle(1);
        let m = if has_p { scene.m } else { scene.sched.allocm() };
        inject(&scene, m, 0..0);
        assert_eq!(
            scene.sched.npidle(),
            1,
            "an empty list leaves idle Ps alone"
        );
        inject(&scene, m, 1..2);
        assert_eq!(
            USEFUL_STARTS.swap(0, SeqCst),
            1,
            "an M {} a P must call `wakep` after it has queued the Gs, or they wait while a P idles",
            if has_p { "with" } else { "without" }
        );
    }
}

pub fn poll_now_runs_one_and_queues_the_rest() {
    let scene = Scene::with_poller(1);
    let [_silent, talkers @ ..] = &[1, 2, 3, 4].map(|id| scene.reader(id));
    talkers.iter().for_each(|reader| reader.send_data());
    let next = poll_now(scene.m).expect("three sockets have data, so there is a G to run");
    assert_eq!(next.from, Source::Netpoll, "say where the G was found");
    let mut found = [vec![next.g], ring(scene.p)].concat();
    // The kernel promises no order.
    found.sort_by_key(|g| g.goid());
    assert_eq!(
        found,
        talkers.each_ref().map(|reader| reader.g),
        "one ready G is returned and the rest are injected: the kernel will not report them again"
    );
}

pub fn poll_now_does_not_wait() {
    suspect("`poll_now` holds a P, so its limit is `Some(Duration::ZERO)`. `None` has no limit");
    let scene = Scene::with_poller(1);
    let _silent = scene.reader(1);
    assert_eq!(poll_now(scene.m), None, "no socket is ready");
}

pub fn poll_now_makes_no_pointless_system_call() {
    let scene = Scene::with_poller(1);
    let netpoll = &scene.sched.netpoll;
    let polls = || {
        poll_now(scene.m);
        netpoll.lastpoll.load(Relaxed) != Nanos(0)
    };
    assert!(!polls(), "with no waiters, it is not `worth_polling`");
    let _reader = scene.reader(1);
    netpoll.blocked_until.store(Some(Nanos::NEVER), Relaxed);
    assert!(
        !polls(),
        "with an M in the poller, it is not `worth_polling`"
    );
}

pub fn poll_now_wakes_an_idle_p_for_the_rest() {
    let scene = Scene::with_poller(2);
    scene.sched.idle(1);
    let readers = [1, 2].map(|id| scene.reader(id));
    readers.iter().for_each(|reader| reader.send_data());
    poll_now(scene.m);
    assert_eq!(
        USEFUL_STARTS.load(SeqCst),
        1,
        "the second G waits while a P idles: queue the rest with `injectglist`, which calls `wakep`"
    );
}
