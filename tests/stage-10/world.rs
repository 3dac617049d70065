//! 10.7: changing the number of Ps.

use std::hint::spin_loop;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc;
use std::time::Duration;

use harness::rig::{Rig, record_startm, ring, started};
use harness::{allow_seconds, run, runtime, suspect, wait_until};
use support::PStatus::{self, Dead, GcStop, Running};
use support::sync::Relaxed;
use support::{Chan, M, Nanos, Steps, Tenure, getm, go, gosched, set_procs, sleep, stats, syscall};

use super::timers::{FAR_OFF, waiter, wake_at};
use crate::stage::STEPS;
use crate::stage::world::{destroy, procresize};

static TIMERS_ADDED: AtomicUsize = AtomicUsize::new(0);

static SPIED: Steps = Steps {
    startm: record_startm,
    entries: support::Entries {
        addtimer: |m, entry| {
            // The real one seldom needs the lock, and a caller that still holds it must always hang.
            drop(m.sched.lock());
            TIMERS_ADDED.fetch_add(1, SeqCst);
            (STEPS.addtimer)(m, entry);
        },
        ..STEPS.entries
    },
    ..STEPS
};

/// A stopped world of `procs` Ps, and the M that holds the one numbered `held`.
fn stopped(procs: usize, held: usize) -> (Rig, &'static M) {
    let rig = Rig::new(&SPIED, procs);
    rig.allp().for_each(|p| p.status.store(GcStop, Relaxed));
    let m = rig.m_on(held);
    (rig, m)
}

fn statuses(rig: &Rig, count: usize) -> Vec<PStatus> {
    Vec::from_iter((0..count).map(|index| rig.p(index).status.load(Relaxed)))
}

pub fn new_ps_start_out_stopped() {
    let (rig, m) = stopped(2, 1);
    procresize(m, 4);
    assert_eq!(rig.gomaxprocs(), 4, "`set_gomaxprocs` changes the number");
    assert_eq!(
        statuses(&rig, 4),
        [GcStop, Running, GcStop, GcStop],
        "added Ps are `GcStop`, and the M keeps its own"
    );
    assert_eq!(
        rig.npidle(),
        0,
        "added Ps stay off the idle list: `start_the_world` passes them on"
    );
}

pub fn ps_that_go_are_dead() {
    let (rig, m) = stopped(4, 1);
    procresize(m, 2);
    assert_eq!(
        (rig.gomaxprocs(), statuses(&rig, 4)),
        (2, vec![GcStop, Running, Dead, Dead]),
        "each P from `procs` up to the old number is destroyed"
    );
    procresize(m, 3);
    assert_eq!(
        statuses(&rig, 4),
        [GcStop, Running, GcStop, Dead],
        "a dead P that is added again is `GcStop`"
    );
}

pub fn the_stopper_moves_to_p0_if_its_p_goes() {
    let (rig, m) = stopped(3, 2);
    wake_at(rig.p(2), FAR_OFF, waiter(rig.p(2)));
    suspect(
        "`destroy` ran while the M still held the P that goes, so its timers went round for ever. \
         Or it still holds the scheduler's lock when it calls `addtimer`",
    );
    procresize(m, 2);
    assert_eq!(
        (m.p(), rig.p(2).m.load(Relaxed)),
        (rig.p(0), None),
        "with 2 Ps there is no P2, so its M lets go of it and takes P0"
    );
    assert_eq!(
        statuses(&rig, 3),
        [Running, GcStop, Dead],
        "the P that the M gave up is destroyed too"
    );
    assert_eq!(
        (rig.idle_ps(), started()),
        (vec![], vec![]),
        "the old P is neither idled nor handed off, or an M would run on a dead P"
    );
}

pub fn a_dead_ps_gs_go_to_the_front() {
    let (rig, m) = stopped(2, 0);
    let p = rig.p(1);
    let (global, queued, next) = (rig.add_global(), rig.fill_ring(p, 2), rig.fill_runnext(p));
    destroy(m, p);
    assert_eq!(
        rig.global(),
        [next, queued[0], queued[1], global],
        "a dead P's Gs go to the front of the global queue: `runnext` first, then the ring"
    );
    assert_eq!(
        (p.runq.runnext.load(Relaxed), ring(p)),
        (None, vec![]),
        "the P keeps none"
    );
}

pub fn a_dead_ps_timers_move() {
    let (rig, m) = stopped(2, 0);
    let (heir, p) = (rig.p(0), rig.p(1));
    for when in [Nanos(1), FAR_OFF] {
        wake_at(p, when, waiter(p));
    }
    suspect("`destroy` still holds the scheduler's lock when it calls `addtimer`");
    destroy(m, p);
    let timers = [heir, p].map(|p| {
        (
            p.timers.heap.lock().entries.len(),
            p.timers.earliest.load(Relaxed),
        )
    });
    assert_eq!(
        timers,
        [(2, Nanos(1)), (0, Nanos::NEVER)],
        "all of a dead P's timers, due or not, move to the M's P: nobody looks at a dead P's heap"
    );
    assert_eq!(
        TIMERS_ADDED.load(SeqCst),
        2,
        "each timer moves by `m.steps.addtimer`, which also wakes the poller if it would oversleep"
    );
}

pub fn new_ps_get_to_work() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    fn meet() {
        RUNNING.fetch_add(1, SeqCst);
        wait_until("three goroutines hold a P each", || {
            RUNNING.load(SeqCst) == 3
        });
    }
    run(&STEPS, 1, || {
        assert_eq!(
            (set_procs(3), stats().procs),
            (1, 3),
            "`set_procs` returns the old number"
        );
        go(meet);
        go(meet);
        meet();
    });
}

/// Two goroutines resize at once, while others yield, sleep, block and pass messages.
pub fn set_procs_loses_nothing_under_load() {
    const WORKERS: usize = 12;
    const ROUNDS: usize = 30;
    allow_seconds(10);
    suspect("a G or a timer was left on a dead P");
    let work = || {
        let messages = Chan::new(0);
        for worker in 0..WORKERS + 2 {
            let messages = messages.clone();
            go(move || {
                for round in 0..ROUNDS {
                    match worker % 3 {
                        _ if worker >= WORKERS => _ = set_procs(1 + (worker + 3 * round) % 5),
                        0 => gosched(),
                        1 => sleep(Duration::from_micros(300)),
                        _ => syscall(|| std::thread::sleep(Duration::from_micros(100))),
                    }
                    messages.send(worker * ROUNDS + round).unwrap();
                }
            });
        }
        Vec::from_iter(messages.iter().take((WORKERS + 2) * ROUNDS))
    };
    // SAFETY: no goroutine uses a thread-local.
    let mut received = unsafe { runtime(&STEPS).procs(4).preempt(true).run(work) };
    received.sort_unstable();
    assert!(
        received.into_iter().eq(0..(WORKERS + 2) * ROUNDS),
        "every message must arrive exactly once"
    );
}

pub fn the_world_stops_for_a_hog_and_a_blocked_call() {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    static RESIZED: AtomicBool = AtomicBool::new(false);
    allow_seconds(10);
    let finished = run(&STEPS, 3, || {
        let (done, (unblock, blocked)) = (Chan::new(0), mpsc::channel());
        let (hog, caller) = (done.clone(), done.clone());
        go(move || {
            STARTED.fetch_add(1, SeqCst);
            while !RESIZED.load(SeqCst) {
                spin_loop();
            }
            hog.send(()).unwrap();
        });
        go(move || {
            STARTED.fetch_add(1, SeqCst);
            syscall(move || blocked.recv()).unwrap();
            caller.send(()).unwrap();
        });
        wait_until("both have started", || STARTED.load(SeqCst) == 2);
        set_procs(1);
        RESIZED.store(true, SeqCst);
        unblock.send(()).unwrap();
        (done.iter().take(2).count(), stats().procs)
    });
    assert_eq!(
        finished,
        (2, 1),
        "goroutines whose Ps have gone finish on the one that is left"
    );
}

/// With time slices off, sysmon takes no P on its own account, and must still notice this stray.
pub fn a_stray_that_set_procs_makes_is_restrained() {
    static RESTRAINED: AtomicBool = AtomicBool::new(false);
    allow_seconds(10);
    run(&STEPS, 2, || {
        let (done, (sender, started)) = (Chan::new(0), mpsc::channel());
        let report = done.clone();
        go(move || {
            sender.send(getm().unwrap()).unwrap();
            while !RESTRAINED.load(SeqCst) {
                spin_loop();
            }
            report.send(()).unwrap();
        });
        let hog = started.recv().unwrap();
        set_procs(1);
        wait_until("sysmon has queued the hog, or found it a P", || {
            hog.tenure.load(SeqCst) != Tenure::Lost
        });
        RESTRAINED.store(true, SeqCst);
        done.recv();
    });
}

pub fn either_queue_may_be_empty() {
    for (own, global) in [(2, 0), (0, 2), (0, 0)] {
        let (rig, m) = stopped(2, 0);
        let mut expected = rig.fill_ring(rig.p(1), own);
        expected.extend((0..global).map(|_| rig.add_global()));
        destroy(m, rig.p(1));
        assert_eq!(
            rig.global(),
            expected,
            "the global queue, after a P with {own} Gs has joined its {global}"
        );
    }
}
