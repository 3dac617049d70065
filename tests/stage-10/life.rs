//! 10.4: the steps of a goroutine's life, under stage 09's loop.

use std::sync::Mutex;

use harness::rig::{Rig, record_startm, ring, started, walk};
use harness::{panic_message, run, suspect};
use support::sync::Relaxed;
use support::{Chan, GStatus, InRuntime, M, Next, Place, Source, Steps, Task, WaitReason, Wakeup};
use support::{getg, getm, go, gosched, goyield};

use super::timers::waiter;
use crate::stage::context::switch;
use crate::stage::{STEPS, previous};

const LIFE: Steps = Steps {
    ready: STEPS.ready,
    entries: STEPS.entries,
    ..previous::STEPS
};

/// Notes who was woken, and insists that there was a G for them by then.
static SPIED: Steps = Steps {
    startm: |wakeup| {
        let sched = wakeup.p.sched;
        let is_queued = sched.runq_len() > 0 || !crate::stage::runq::runqempty(sched.p(0));
        assert!(
            is_queued,
            "an M was woken before the G was queued, and could go back to sleep without it"
        );
        if let Some(g) = sched.p(0).runq.runnext.load(Relaxed) {
            assert_eq!(
                g.status.load(Relaxed),
                GStatus::Runnable,
                "a G is runnable before it is queued, since another M may run it at once"
            );
        }
        record_startm(wakeup);
    },
    ..LIFE
};

fn rig_with_an_idle_p() -> Rig {
    let rig = Rig::new(&SPIED, 2);
    rig.idle(1);
    rig
}

pub fn a_new_g_runs_next_and_wakes_a_p() {
    let rig = rig_with_an_idle_p();
    let (m, p) = (rig.m_on(0), rig.p(0));
    let earlier = rig.fill_runnext(p);
    (STEPS.newproc)(m, Task::new(|| {}));
    assert_eq!(
        ring(p),
        [earlier],
        "a new G goes in `runnext`, and pushes the one that was there into the ring"
    );
    let new = p
        .runq
        .runnext
        .load(Relaxed)
        .expect("the new G is in `runnext`");
    assert_eq!(
        new.status.load(Relaxed),
        GStatus::Runnable,
        "`newproc1` makes a runnable G"
    );
    assert_eq!(
        started().len(),
        1,
        "a new G is work for the idle P, so `wakep` must be called"
    );
}

pub fn ready_uses_the_place_it_is_given() {
    for (place, wakes) in [(Place::Next, 1), (Place::Local, 0), (Place::Global, 1)] {
        let rig = rig_with_an_idle_p();
        let (p, g) = (rig.p(0), rig.g());
        (STEPS.ready)(rig.m_on(0), g, place);
        let there = match place {
            Place::Next => Vec::from_iter(p.runq.runnext.load(Relaxed)),
            Place::Local => ring(p),
            Place::Global => rig.global(),
        };
        assert_eq!(there, [g], "the G is queued at `Place::{place:?}`");
        assert_eq!(
            started().len(),
            wakes,
            "how many Ms were woken for a G at `{place:?}`. New work needs a `wakep`, or it waits \
             while a P sleeps. `Local` is not new work: its own P is about to look there"
        );
    }
}

pub fn a_woken_g_runs_next_on_the_wakers_p() {
    let rig = rig_with_an_idle_p();
    let g = waiter(rig.p(0));
    (STEPS.goready)(rig.m_on(0), g);
    assert_eq!(
        g.status.load(Relaxed),
        GStatus::Runnable,
        "a woken G is runnable"
    );
    assert_eq!(
        rig.p(0).runq.runnext.load(Relaxed),
        Some(g),
        "a woken G goes in the waker's `runnext`"
    );
    assert_eq!(
        started().len(),
        1,
        "the waker carries on, so `wakep` must be called"
    );
}

pub fn a_yielder_is_let_go_before_anyone_is_woken() {
    static SEEN: Mutex<Vec<(GStatus, bool)>> = Mutex::new(Vec::new());
    /// Looks at the yielder, and puts the P back.
    fn startm(Wakeup { p, .. }: Wakeup) {
        let main = p.sched.allgs().next().unwrap();
        let is_held = getm().unwrap().curg.load(Relaxed).is_some();
        SEEN.lock()
            .unwrap()
            .push((main.status.load(Relaxed), is_held));
        p.sched.nmspinning.fetch_sub(1, Relaxed);
        p.sched.lock().pidleput(p);
    }
    static WATCHED: Steps = Steps { startm, ..LIFE };
    let seen = run(&WATCHED, 2, || {
        SEEN.lock().unwrap().clear();
        suspect("the yielder was not queued");
        gosched();
        SEEN.lock().unwrap().first().copied()
    });
    let (status, is_held) =
        seen.expect("`gosched` queues work for the idle P, so `ready` must wake it");
    assert_eq!(
        status,
        GStatus::Runnable,
        "a yielder is runnable before it is queued"
    );
    assert!(
        !is_held,
        "`m.dropg()` comes before `ready`: once it is queued, the G may be on another M"
    );
}

pub fn each_yield_goes_to_its_own_queue() {
    let global_len_during = |yield_now: fn()| {
        run(&LIFE, 1, move || {
            // Moves `schedtick` off 0, where the 61 check would hand us straight back.
            goyield();
            let seen = Chan::new(1);
            let report = seen.clone();
            go(move || report.send(support::stats().global_queue).unwrap());
            yield_now();
            seen.recv().unwrap()
        })
    };
    assert_eq!(
        [global_len_during(gosched), global_len_during(goyield)],
        [1, 0],
        "`yield_to` passes `place` on: `gosched` waits on the global queue, and `goyield` does not"
    );
}

pub fn gopark_commits_once_the_g_is_waiting() {
    run(&LIFE, 1, || {
        suspect(
            "a commit returned `false`, but what `park_m` returned was not passed on to the loop",
        );
        let mut seen = None;
        InRuntime::enter().park(WaitReason::Parked, |m, g| {
            seen = Some((g.status.load(Relaxed), m.curg.load(Relaxed)));
            false
        });
        assert_eq!(
            seen,
            Some((GStatus::Waiting, None)),
            "`commit` runs inside `park_m`, when the G is waiting and its M has let go of it"
        );

        suspect("a parked G was not woken");
        let (ping, pong) = (Chan::new(0), Chan::new(0));
        let (requests, replies) = (ping.clone(), pong.clone());
        go(move || {
            requests
                .iter()
                .for_each(|n: u32| replies.send(n + 1).unwrap())
        });
        let rally = (0..100).fold(0, |n, _| {
            ping.send(n).ok().and_then(|()| pong.recv()).unwrap()
        });
        assert_eq!(rally, 100, "each park is ended by one wakeup");
    });
}

pub fn goexit_frees_the_g_and_its_stack() {
    run(&LIFE, 1, || {
        let seen = Chan::new(1);
        let report = seen.clone();
        go(move || {
            let g = getg().unwrap();
            report.send((g, g.stack.get().unwrap().lo())).unwrap();
        });
        let (g, stack) = seen.recv().unwrap();
        let rt = InRuntime::enter();
        let p = rt.m().p();
        assert_eq!(
            g.status.load(Relaxed),
            GStatus::Dead,
            "a G that has ended is dead"
        );
        assert!(
            g.stack.get().is_none(),
            "take the stack out of the G, or its next goroutine will seem to have started already"
        );
        assert_eq!(
            p.stackalloc().lo(),
            stack,
            "the stack goes back to the P, by `stackfree`"
        );
        assert_eq!(
            walk(&p.gfree.borrow()),
            [g],
            "the G goes back to the P, by `gfput`"
        );
    });
}

/// Guards against using a G after a spill has let another thread take it.
pub fn goexit_pools_the_g_last() {
    let on_g0 = run(&LIFE, 1, || {
        go(|| {});
        goyield();
        // What that goroutine left there as it ended.
        getm().unwrap().on_g0.get()
    });
    let rig = Rig::new(&LIFE, 1);
    let (m, g) = (rig.m_on(0), rig.g());
    g.status.store(GStatus::Running, Relaxed);
    g.stack.set(Some(m.p().stackalloc()));
    m.set_curg(Next::new(g, Source::Ring));
    // While the list is borrowed, `gfput` panics, which stops the work right there.
    let _borrowed = m.p().gfree.borrow();
    panic_message(|| _ = on_g0(m, g)).expect("an ended G goes back to the P, by `gfput`");
    assert_eq!(
        (g.status.load(Relaxed), m.curg.load(Relaxed), g.stack.get()),
        (GStatus::Dead, None, None),
        "`gfput` may let another thread have the G, so it comes last. These are (status, m.curg, \
         g.stack) when it was called"
    );
}

pub fn goexit_retires_only_a_locked_thread() {
    /// Stage 09's loop ignores `retiring`, so the M lives to be looked at.
    static WATCHED: Steps = Steps {
        execute: |m, next| {
            assert_eq!(
                m.curg.load(Relaxed),
                None,
                "the M still has its last G: call `m.dropg()`"
            );
            (previous::STEPS.execute)(m, next);
        },
        ..LIFE
    };
    let retired = run(&WATCHED, 1, || {
        [0, 2].map(|locks| {
            go(move || getm().unwrap().locks.store(locks, Relaxed));
            goyield();
            getm().unwrap().retiring.take()
        })
    });
    assert_eq!(
        retired,
        [false, true],
        "`m.retiring` is set if, and only if, the goroutine ends with `m.locks` above zero"
    );
}

pub fn the_loop_can_tell_that_a_locked_g_is_ending() {
    static SEEN: Mutex<(bool, u32)> = Mutex::new((false, 0));
    /// A bare loop, which looks at the M where 10.6's does: before `m.on_g0`.
    fn schedule(m: &M) {
        let mut resume = None;
        while let Some(next) = resume.or_else(|| (m.steps.find_runnable)(m)) {
            (m.steps.execute)(m, next);
            // SAFETY: we own the G, which is paused, and g0's context is ours to write.
            unsafe { switch(m.g0.get(), next.g.sched.get()) };
            *SEEN.lock().unwrap() = (m.retiring.take(), m.locks.swap(0, Relaxed));
            resume = m.on_g0.get()(m, next.g);
        }
    }
    static WATCHED: Steps = Steps { schedule, ..LIFE };
    let (retiring, locks) = run(&WATCHED, 1, || {
        go(|| getm().unwrap().locks.store(1, Relaxed));
        goyield();
        *SEEN.lock().unwrap()
    });
    assert!(
        retiring,
        "set `m.retiring` before `mcall`: the loop reads it before it calls `m.on_g0`"
    );
    assert_eq!(
        locks, 1,
        "`goexit` leaves `m.locks` alone, or `must_stay` is false and the thread is not retired"
    );
}
