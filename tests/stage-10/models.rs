//! `checkdead` raises no false alarm in any interleaving.

use harness::race::{race, role};
use harness::rig::{Rig, g_in};
use support::sync::Relaxed;
use support::{G, GStatus, P};

use super::timers::{FAR_OFF, wake_at};
use crate::stage::STEPS;
use crate::stage::deadlock::checkdead;

/// Guards against judging from facts that were each true, but never all at once.
fn no_false_alarm(property: &str, begin_to_wait: fn(&P, &'static G)) {
    race(property, 3, move || {
        let rig = Rig::new(&STEPS, 1);
        let p = rig.idle(0);
        let g = g_in(p, 1, GStatus::Syscall);
        let waiter = role("waiter", move || {
            p.sched.lock().pidleget();
            begin_to_wait(p, g);
            g.status.store(GStatus::Waiting, Relaxed);
            p.sched.lock().pidleput(p);
        });
        let checker = role("checker", move || checkdead(p.sched));
        let judge = move |_| {
            assert!(
                !rig.is_exiting(),
                "a false alarm: hold the scheduler's lock for all four conditions"
            )
        };
        (vec![waiter, checker], judge)
    });
}

pub fn a_goroutine_on_its_way_to_sleep_is_no_deadlock() {
    no_false_alarm(
        "A G that comes back from a system call and then sleeps is never taken for a deadlock.",
        |p, g| wake_at(p, FAR_OFF, g),
    );
}

pub fn a_goroutine_on_its_way_to_a_socket_is_no_deadlock() {
    no_false_alarm(
        "A G that comes back from a system call and then reads is never taken for a deadlock.",
        |p, _| _ = p.sched.netpoll.waiters.fetch_add(1, Relaxed),
    );
}
