//! 10.3: `checkdead`. Each rig is one step away from a deadlock.

use std::time::Duration;

use harness::rig::{Rig, g_in};
use harness::{panic_message, run, suspect};
use support::sync::Relaxed;
use support::{Chan, GStatus, Nanos, Steps};

use super::find::ring_at;
use super::timers::{FAR_OFF, waiter, wake_at};
use crate::stage::deadlock::{checkdead, has_live_timer};
use crate::stage::previous;

/// Three idle Ps, a waiting G and a dead one.
fn deadlocked() -> Rig {
    let rig = Rig::new(&previous::STEPS, 3);
    for index in 0..3 {
        rig.idle(index);
    }
    waiter(rig.p(0));
    g_in(rig.p(0), 100, GStatus::Dead);
    rig
}

fn is_fatal(rig: &Rig) -> bool {
    suspect("`checkdead` takes a lock that it already holds");
    checkdead(rig);
    rig.is_exiting()
}

pub fn a_total_deadlock_is_fatal() {
    assert!(
        is_fatal(&deadlocked()),
        "every P is idle, and nothing can wake the one G, but `sched.fail` was not called"
    );
}

pub fn a_busy_p_is_no_deadlock() {
    let rig = deadlocked();
    rig.lock().pidleget();
    assert!(
        !is_fatal(&rig),
        "a false alarm: one P is not idle, and its M may be about to ready a G"
    );
}

pub fn a_wait_for_a_socket_is_no_deadlock() {
    let rig = deadlocked();
    rig.netpoll.waiters.store(1, Relaxed);
    assert!(
        !is_fatal(&rig),
        "a false alarm: a G waits for a socket, as in any server with no clients"
    );
}

pub fn a_system_call_is_no_deadlock() {
    let rig = deadlocked();
    g_in(rig.p(0), 101, GStatus::Syscall);
    assert!(
        !is_fatal(&rig),
        "a false alarm: a G in a system call holds no P, but will be back"
    );
}

pub fn a_live_timer_on_any_p_is_no_deadlock() {
    for index in 0..3 {
        let rig = deadlocked();
        let p = rig.p(index);
        ring_at(p, Nanos(1), None);
        wake_at(p, FAR_OFF, waiter(p));
        assert!(
            has_live_timer(p),
            "a live timer counts even when it is behind a stopped one"
        );
        assert!(
            !is_fatal(&rig),
            "a false alarm: {p:?} has a timer that will wake a G"
        );
    }
}

pub fn stopped_timers_do_not_hide_a_deadlock() {
    let rig = deadlocked();
    assert!(!has_live_timer(rig.p(1)), "an empty heap has no live timer");
    ring_at(rig.p(1), FAR_OFF, None);
    assert!(
        !has_live_timer(rig.p(1)),
        "a stopped timer is still in the heap, but is not live"
    );
    assert!(
        is_fatal(&rig),
        "a stopped timer wakes nobody, so this is a deadlock"
    );
    let rig = deadlocked();
    ring_at(rig.p(1), FAR_OFF, None);
    rig.netpoll.blocked_until.store(Some(FAR_OFF), Relaxed);
    assert!(
        is_fatal(&rig),
        "an M in the poller is no sign of life: it may be waiting for a timer that has been stopped"
    );
}

/// Stage 09's loop does not call `checkdead`, so here sysmon does, all the time.
pub fn a_real_deadlock_is_named() {
    static WATCHED: Steps = Steps {
        sysmon_duties: |sysmon, now| {
            checkdead(sysmon.sched);
            now + Duration::from_millis(1)
        },
        ..previous::STEPS
    };
    let message = panic_message(|| run(&WATCHED, 2, || Chan::<()>::new(0).recv()));
    let message = message.unwrap_or_default();
    assert!(
        message.contains("all goroutines are asleep"),
        "the run must end with `Fatal::Deadlock`, but it ended with {message:?}"
    );
}

pub fn a_deadlock_counts_the_ps_of_the_moment() {
    let rig = deadlocked();
    rig.set_gomaxprocs(4);
    rig.idle(3);
    assert!(
        is_fatal(&rig),
        "every P is idle. Count Ps with `sched.gomaxprocs()`: `config.procs` is only how many there were at first"
    );
}

pub fn every_timer_that_is_not_stopped_is_live() {
    let rig = deadlocked();
    wake_at(rig.p(0), Nanos(0), waiter(rig.p(0)));
    assert!(
        has_live_timer(rig.p(0)),
        "a timer that is overdue has not fired yet, so it is live"
    );
    ring_at(rig.p(1), FAR_OFF, Some(|_| {}));
    assert!(
        has_live_timer(rig.p(1)),
        "an alarm that is set, such as a ticker's, is as live as a sleeper's timer"
    );
}
