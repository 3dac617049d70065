//! Exercise 6.2: Ms without a P.

use std::sync::OnceLock;
use std::thread;

use harness::rig::{Rig, started};
use harness::{suspect, wait_until};
use support::sync::Relaxed;
use support::trace::Trace;
use support::{Config, M, Nanos, Next, P, Sched, Source, Steps, Wakeup};

use super::SPIED;
use super::bind::{assert_holds, assert_parted};
use crate::stage::STEPS;
use crate::stage::idle::{go_idle, startm, stopm};

/// The P and the spinning flag with which a new thread reached its scheduling loop.
static ARRIVED: OnceLock<(&P, bool)> = OnceLock::new();

const COUNTED_ALREADY: &str =
    "leave nmspinning alone: whoever makes a spinning Wakeup has counted that M already";

/// A rig that hangs if an M is woken or made under the lock. Both record an event, which reads
/// the clock, and this clock takes the lock.
fn rig_that_needs_the_lock_free() -> Rig {
    static SCHED: OnceLock<&Sched> = OnceLock::new();
    const SPIED_ON_ARRIVAL: Steps = Steps {
        schedule: |m| ARRIVED.set((m.p(), m.is_spinning())).expect("one thread"),
        ..STEPS
    };
    let mut config = Config::with_procs(2);
    config.trace = Some(Trace::new(1));
    config.clock = || {
        drop(SCHED.get().map(|sched| sched.lock()));
        Nanos(0)
    };
    let rig = Rig::with(&SPIED_ON_ARRIVAL, config);
    SCHED.get_or_init(|| rig.p(0).sched);
    suspect(
        "startm still holds the lock when it wakes or makes an M. A guard made in the head of a \
         `match` or `if let` is held through its body",
    );
    rig
}

pub fn the_latest_sleeper_is_reused() {
    let rig = rig_that_needs_the_lock_free();
    let (earlier, latest) = (rig.allocm(), rig.allocm());
    rig.lock().idle_ms.extend([earlier, latest]);
    let wakeup = Wakeup {
        p: rig.p(1),
        spinning: true,
    };
    startm(wakeup);
    let still_idle = rig.lock().idle_ms.clone();
    assert_eq!(
        still_idle,
        [earlier],
        "startm reuses the M that went to sleep last, and takes it off idle_ms"
    );
    assert_eq!(
        latest.p.load(Relaxed),
        None,
        "startm only sends the P: the M acquires it itself, when it wakes"
    );
    assert_eq!(rig.spinners(), 0, "{COUNTED_ALREADY}");
    rig.finish();
    assert_eq!(latest.sleep(), Some(wakeup), "that M is sent the Wakeup");
}

pub fn a_thread_is_made_if_none_sleeps() {
    harness::Need::Threads.require();
    let rig = rig_that_needs_the_lock_free();
    let p = rig.p(1);
    startm(Wakeup { p, spinning: true });
    suspect("with no idle M, startm calls sched.newm, with a closure that runs mstart");
    assert_eq!(
        *ARRIVED.wait(),
        (p, true),
        "(P, spinning): the new M begins with the Wakeup that it was made for"
    );
    assert_eq!(rig.spinners(), 0, "{COUNTED_ALREADY}");
}

/// Waits until `m` is asleep on the idle list, and takes it off, as `startm` would.
fn take_sleeper(rig: &Rig, m: &M) {
    wait_until("the M is asleep, and on idle_ms", || {
        m.is_asleep() && rig.lock().idle_ms.pop_if(|idle| *idle == m).is_some()
    });
}

pub fn a_stopped_m_takes_up_any_p() {
    let rig = Rig::new(&SPIED, 2);
    suspect("stopm joins idle_ms, releases the lock, and only then calls m.sleep()");
    for (p, spinning) in [(rig.p(0), true), (rig.p(1), false)] {
        let m = rig.allocm();
        let sleeper = thread::spawn(move || stopm(m));
        take_sleeper(&rig, m);
        m.wake(Wakeup { p, spinning });
        let woken = sleeper.join().expect("stopm panicked");
        assert_eq!(woken, Some(()), "the M was woken with a P");
        assert_holds(m, p, "a woken M takes up the P that it was sent");
        assert_eq!(m.is_spinning(), spinning, "the Wakeup sets the M's flag");
        assert_eq!(rig.spinners(), 0, "{COUNTED_ALREADY}");
    }
    let m = rig.allocm();
    let sleeper = thread::spawn(move || stopm(m));
    rig.finish();
    let woken = sleeper.join().expect("stopm panicked");
    assert_eq!(woken, None, "stopm returns None when the program ends");
}

pub fn with_no_work_the_p_goes_idle() {
    let rig = Rig::new(&SPIED, 2);
    let (m, p) = (rig.spinner_on(1), rig.p(1));
    assert!(!go_idle(m), "with nothing queued, the M is left with no P");
    assert_parted(m, p, "an M releases its P before the P goes idle");
    assert_eq!(rig.idle_ps(), [p], "the P goes on the idle list");
    assert_eq!(rig.spinners(), 0, "an M that gives up stops spinning");
}

pub fn late_work_takes_a_p_back() {
    let rig = Rig::new(&SPIED, 2);
    let m = rig.spinner_on(1);
    rig.fill_ring(rig.p(0), 1);
    let has_p = go_idle(m);
    assert_eq!(
        started(),
        [],
        "this M is awake, so it need not wake another"
    );
    assert!(has_p, "the recheck finds a G, so the M takes a P again");
    assert_holds(m, rig.p(1), "the M takes up the P that it claimed");
    assert_eq!(
        (m.is_spinning(), rig.spinners(), rig.npidle()),
        (true, 1, 0),
        "(flag, nmspinning, npidle): claim_idle_p has counted this M, so it must be spinning"
    );
}

pub fn late_work_is_left_to_a_spinner() {
    let rig = Rig::new(&SPIED, 3);
    rig.spinner_on(2);
    rig.fill_ring(rig.p(0), 1);
    let m = rig.m_on(1);
    assert!(!go_idle(m), "another M spins, so claim_idle_p gives no P");
    assert_parted(m, rig.p(1), "the P stays idle");
}

pub fn an_m_without_a_p_sleeps_first() {
    let rig = Rig::new(&SPIED, 2);
    let m = rig.allocm();
    let searcher = thread::spawn(move || [(); 2].map(|()| (m.steps.find_runnable)(m)));
    suspect("whenever the M has no P, from the start or after go_idle, it waits in stopm");
    take_sleeper(&rig, m);
    let p = rig.p(1);
    let g = rig.fill_ring(p, 1)[0];
    m.wake(Wakeup { p, spinning: false });

    take_sleeper(&rig, m);
    assert_eq!(
        (m.p.load(Relaxed), rig.idle_ps()),
        (None, vec![p]),
        "(m.p, idle Ps): an M that finds nothing goes idle, and sleeps without its P"
    );
    suspect("find_runnable must return None when stopm does");
    rig.finish();
    assert_eq!(
        searcher.join().expect("find_runnable panicked"),
        [Some(Next::new(g, Source::Ring)), None],
        "a woken M searches its new P, and returns None when the program ends"
    );
}
