//! Exercises 2.4 and 2.5: yielding, parking and waking.

use std::sync::Mutex;

use harness::rig::{g_in, m_with_p};
use harness::{Log, panic_message, run, suspect};
use support::GStatus::{self, Runnable, Running, Waiting};
use support::sync::Relaxed;
use support::{G, InRuntime, M, Next, Place, Source, Steps, WaitReason, go, gosched};

use super::probe::Probe;
use super::sched::is_on_stack_of;
use crate::stage::STEPS;
use crate::stage::pause::{park_m, yield_to};

static LOG: Log = Log::new();

/// The place and the G's state at each call of `ready`, and whether the M still held that G.
static READIED: Mutex<Vec<(Place, GStatus, bool)>> = Mutex::new(Vec::new());

const SPIED: Steps = Steps {
    ready: |m, g, place| {
        let held = m.curg.load(Relaxed) == Some(g);
        READIED
            .lock()
            .unwrap()
            .push((place, g.status.load(Relaxed), held));
    },
    ..STEPS
};

/// An M on g0, and the G that has just switched out.
fn switched_out() -> (&'static M, &'static G) {
    let m = m_with_p(&SPIED, 1);
    let g = g_in(m.p(), 1, Running);
    m.set_curg(Next::new(g, Source::Global));
    (m, g)
}

#[track_caller]
fn assert_readied_once(expected: Place) {
    let calls = std::mem::take(&mut *READIED.lock().unwrap());
    let [(place, status, held)] = calls[..] else {
        panic!(
            "the G must be queued once, through m.steps.ready, not {} times",
            calls.len()
        );
    };
    let rule = "the G must be runnable before it is queued, when another thread may take it";
    assert_eq!(status, Runnable, "{rule}");
    assert!(!held, "m.dropg() must come before the G is queued");
    assert_eq!(place, expected, "the G was queued at the wrong place");
}

pub fn queues_the_g_last_of_all() {
    for place in [Place::Global, Place::Local] {
        let (m, g) = switched_out();
        let next = yield_to(m, g, place);
        assert_eq!(
            next, None,
            "a G that yields waits its turn, so nothing is resumed"
        );
        assert_readied_once(place);
    }
}

pub fn yielders_take_turns() {
    fn thrice(name: &str) {
        for round in 1..=3 {
            LOG.push(format!("{name}{round}"));
            gosched();
        }
    }
    run(&STEPS, 1, || {
        go(|| thrice("a"));
        go(|| thrice("b"));
        thrice("main");
    });
    assert_eq!(
        LOG.read(),
        "main1 a1 b1 main2 a2 b2 main3 a3 b3",
        "a G that yields goes to the back of the queue, so they take turns"
    );
}

/// Guards against an incomplete context, with the whole scheduler between the two switches.
pub fn each_goroutine_keeps_its_registers() {
    extern "C" fn pause() {
        gosched();
    }
    const HOW: &str = "a goroutine came back from gosched";
    run(&STEPS, 1, || {
        go(|| {
            Probe::call::<1>(pause).assert_registers_kept(HOW);
            LOG.push("other");
        });
        Probe::call::<0>(pause).assert_registers_kept(HOW);
        gosched();
    });
    assert_eq!(
        LOG.read(),
        "other",
        "the other goroutine should have had two turns"
    );
}

pub fn commits_once_the_g_is_waiting() {
    let (m, g) = switched_out();
    let next = park_m(m, g, || {
        let rule = "the G must be waiting before commit runs, since a waker may find it at once";
        assert_eq!(g.status.load(Relaxed), Waiting, "{rule}");
        assert_eq!(
            m.curg.load(Relaxed),
            None,
            "m.dropg() must come before commit"
        );
        LOG.push("commit");
        true
    });
    assert_eq!(LOG.read(), "commit", "park_m must call commit");
    assert_eq!(
        next, None,
        "after `true` the G stays parked, so nothing is resumed"
    );
    assert_eq!(
        g.status.load(Relaxed),
        Waiting,
        "after `true` the G stays parked"
    );
    assert!(
        READIED.lock().unwrap().is_empty(),
        "a parked G is on no run queue"
    );
}

pub fn hands_off_after_true() {
    const RULE: &str = "after `true` the G is not ours, and park_m must neither look at it nor \
                        change it: here another thread woke it before commit returned";
    for status in [Runnable, Running] {
        let (m, g) = switched_out();
        let commit = || {
            g.status.store(status, Relaxed);
            true
        };
        let panic = panic_message(|| assert!(park_m(m, g, commit).is_none(), "it resumed the G"));
        assert_eq!(panic, None, "{RULE}");
        assert_eq!(g.status.load(Relaxed), status, "{RULE}");
    }
}

pub fn resumes_after_false() {
    let (m, g) = switched_out();
    let next = park_m(m, g, || false);
    let expected = Some(Next::new(g, Source::Resumed));
    assert_eq!(next, expected, "after `false` the G is resumed at once");
    let rule = "after `false` the G must be made runnable, which is what execute expects";
    assert_eq!(g.status.load(Relaxed), Runnable, "{rule}");
    assert!(
        READIED.lock().unwrap().is_empty(),
        "a G that is resumed must not be queued too"
    );
}

pub fn goready_queues_a_waiting_g() {
    let (m, waker) = switched_out();
    let g = g_in(m.p(), 2, Waiting);
    (STEPS.goready)(m, g);
    assert_readied_once(Place::Next);
    assert_eq!(m.curg.load(Relaxed), Some(waker), "the waker keeps running");
    assert!(
        panic_message(|| (STEPS.goready)(m, g)).is_some(),
        "goready woke a G that was not waiting: change its state with casgstatus"
    );
}

fn park(commit: impl FnOnce(&M, &'static G) -> bool) {
    InRuntime::enter().park(WaitReason::Parked, commit);
}

/// Guards against telling anyone about a G before its context is saved.
pub fn commit_runs_on_g0() {
    run(&STEPS, 1, || {
        park(|_, g| {
            assert!(
                !is_on_stack_of(g),
                "commit ran on the goroutine's own stack, where a waker could resume a G that has \
                 not stopped. Run it on g0, from the function given to mcall"
            );
            assert_eq!(
                g.status.load(Relaxed),
                Waiting,
                "leave it to park_m to run commit"
            );
            LOG.push("commit");
            false
        })
    });
    assert_eq!(LOG.read(), "commit", "gopark must run its commit");
}

pub fn a_refused_park_goes_ahead_of_the_queue() {
    suspect("the function given to mcall must return what park_m returns");
    let deadlock = panic_message(|| {
        run(&STEPS, 1, || {
            go(|| LOG.push("other"));
            park(|_, _| false);
            LOG.push("main");
        })
    });
    let rule = "after `false` the G carries on at once: pass on what commit and park_m return";
    assert_eq!((LOG.read().as_str(), deadlock), ("main", None), "{rule}");
}

pub fn a_parked_g_waits_until_it_is_woken() {
    static PARKED: Mutex<Option<&G>> = Mutex::new(None);
    run(&STEPS, 1, || {
        go(|| {
            LOG.push("parks");
            park(|_, g| PARKED.lock().unwrap().replace(g).is_none());
            LOG.push("resumes");
        });
        (0..3).for_each(|_| gosched());
        LOG.push("wakes");
        let parked = PARKED.lock().unwrap().expect("gopark must run its commit");
        InRuntime::enter().ready(parked);
        LOG.push("carries-on");
        gosched();
    });
    let rule = "a parked G runs again only after it is woken, and its waker has paused";
    assert_eq!(LOG.read(), "parks wakes carries-on resumes", "{rule}");
}
