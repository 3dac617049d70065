//! Exercise 6.5: the three ways back from a system call.

use std::sync::mpsc;
use std::thread;

use harness::rig::{Rig, started};
use harness::{panic_message, run, runtime, suspect, wait_until};
use support::sync::Relaxed;
use support::trace::{Event, Trace};
use support::{G, GStatus, InRuntime, M, Next, Source, go, syscall};

use super::SPIED;
use super::bind::assert_holds;
use super::handoff::g_on;
use crate::stage::STEPS;
use crate::stage::syscalls::{exitsyscall0, reacquirep};

/// An M and its G, whose call began on P0 and has just returned.
fn returning(rig: &Rig) -> (&'static M, &'static G) {
    let m = rig.allocm();
    m.oldp.set(Some(rig.p(0)));
    (m, g_on(rig, m, GStatus::Syscall))
}

pub fn the_old_p_comes_first() {
    let rig = Rig::new(&SPIED, 3);
    let [first, old, last] = [1, 0, 2].map(|index| rig.idle(index));
    let (m, _) = returning(&rig);
    assert!(reacquirep(m), "three Ps are idle");
    assert_holds(m, old, "the old P is idle, so the M takes that one");
    assert_eq!(
        rig.idle_ps(),
        [first, last],
        "the idle list: only the old P leaves it. Call pidleget only if that P is not there: `or` \
         computes its argument either way"
    );
    assert_eq!(m.oldp.get(), None, "reacquirep empties m.oldp");
}

pub fn any_idle_p_comes_second() {
    let rig = Rig::new(&SPIED, 2);
    rig.m_on(0);
    let spare = rig.idle(1);
    let (m, _) = returning(&rig);
    assert!(reacquirep(m), "the old P is taken, but any idle P will do");
    assert_holds(m, spare, "the M takes the idle P");
    assert_eq!(m.oldp.get(), None, "reacquirep empties m.oldp");
}

pub fn a_busy_p_is_left_alone() {
    let rig = Rig::new(&SPIED, 1);
    let (m, _) = returning(&rig);
    assert!(
        !reacquirep(m),
        "the old P is on its way to another M. Its status is Idle, but only the idle list says \
         whether a P is free"
    );
    assert_eq!(
        (m.p.load(Relaxed), m.oldp.get()),
        (None, None),
        "(m.p, m.oldp): the M has no P, and m.oldp is emptied all the same"
    );
}

#[track_caller]
fn assert_let_go(m: &M, g: &G) {
    assert_eq!(
        (g.status.load(Relaxed), m.curg.load(Relaxed)),
        (GStatus::Runnable, None),
        "(g.status, m.curg): exitsyscall0 makes the G runnable, and lets go of it with dropg"
    );
}

pub fn a_p_found_on_g0_resumes_the_g() {
    let rig = Rig::new(&SPIED, 2);
    let (spare, earlier) = (rig.idle(1), rig.add_global());
    let (m, g) = returning(&rig);
    assert_eq!(
        exitsyscall0(m, g),
        Some(Next::new(g, Source::Resumed)),
        "a P has gone idle since reacquirep looked, so the G is resumed"
    );
    assert_holds(m, spare, "the M needs that P to resume the G");
    assert_let_go(m, g);
    assert_eq!(rig.global(), [earlier], "a resumed G is not queued too");
}

pub fn with_no_p_the_g_is_queued() {
    let rig = Rig::new(&SPIED, 1);
    rig.m_on(0);
    let earlier = rig.add_global();
    let (m, g) = returning(&rig);
    assert_eq!(exitsyscall0(m, g), None, "with no P, nothing can be run");
    assert_eq!(
        rig.global(),
        [earlier, g],
        "the G waits at the back of the global queue"
    );
    assert_let_go(m, g);
    assert_eq!(started(), [], "there is no P to wake anybody for");
}

fn current_m() -> &'static M {
    InRuntime::enter().m().handle()
}

pub fn with_a_p_there_is_no_switch() {
    let trace = Trace::new(100);
    let main = || {
        let sched = current_m().sched;
        syscall(|| wait_until("the P is idle", || sched.npidle() == 1));
        InRuntime::enter().g().status.load(Relaxed)
    };
    // SAFETY: `main` uses no thread-local.
    let status = unsafe { runtime(&STEPS).trace(&trace).run(main) };
    assert_eq!(status, GStatus::Running, "the G is running again");
    let records = trace.records();
    let runs = (records.iter()).filter(|record| matches!(record.event, Event::Run { .. }));
    assert_eq!(
        runs.count(),
        1,
        "times that the G was switched to: if reacquirep finds a P, it simply carries on"
    );
}

/// Makes a system call that ends with `last`, while another goroutine keeps the only P until the
/// caller is on the global queue.
fn lose_the_p_during(last: impl FnOnce()) {
    let sched = current_m().sched;
    let (began, has_begun) = mpsc::channel();
    go(move || {
        began.send(()).expect("the caller is waiting");
        wait_until("the returning G is on the global queue", || {
            sched.runq_len() > 0
        });
    });
    syscall(|| {
        has_begun.recv().expect("the other goroutine runs");
        last();
    });
}

pub fn with_no_p_another_thread_carries_on() {
    suspect("with no P, exitsyscall must switch to g0 with mcall, to run exitsyscall0");
    run(&STEPS, 1, || {
        let before = current_m();
        lose_the_p_during(|| {});
        assert!(
            current_m() != before,
            "the G carried on without a P: it must wait its turn on the global queue"
        );
        wait_until("the M that made the call sleeps on idle_ms", || {
            before.sched.lock().idle_ms.contains(&before)
        });
    });
}

/// Guards against changing threads in mid-panic, since std counts panics for each thread.
pub fn a_panic_follows_its_goroutine() {
    struct Witness<'a>(&'a mut bool);
    impl Drop for Witness<'_> {
        fn drop(&mut self) {
            *self.0 = thread::panicking();
        }
    }
    let outcome = run(&STEPS, 1, || {
        let mut was_panicking = false;
        let message = panic_message(|| {
            let _witness = Witness(&mut was_panicking);
            lose_the_p_during(|| panic!("in the call"));
        });
        (message, was_panicking)
    });
    assert_eq!(
        outcome,
        (Some("in the call".to_owned()), true),
        "(message, thread::panicking()): the panic unwinds on the thread that resumes the G"
    );
}
