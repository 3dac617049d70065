//! Stage 10's races, in every interleaving.

use harness::race::{duel, race, role};
use harness::rig::{Rig, g_in, record_startm, started};
use support::sync::{Acquire, Relaxed};
use support::{G, GStatus, P, Place, Steps};

use super::timers::{FAR_OFF, wake_at};
use crate::stage::STEPS;
use crate::stage::deadlock::checkdead;
use crate::stage::idle::go_idle;
use crate::stage::queue::push_back;
use crate::stage::world::destroy;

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
                "a false alarm: each fact was true when it was read, but a G took a P and began a \
                 wait in between.\nNobody can take an idle P if you hold the scheduler's lock, from \
                 the first fact to the last"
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

pub fn a_ready_g_is_not_missed_by_a_spinner_that_gives_up() {
    static SPIED: Steps = Steps {
        startm: record_startm,
        ..STEPS
    };
    duel(
        "A G that is made ready is seen by the last spinner, or an M is woken for it.",
        ["readier", "spinner"],
        || {
            let rig = Rig::new(&SPIED, 2);
            (rig.m_on(0), rig.spinner_on(1), rig.g(), rig)
        },
        |&(m, _, g, _)| (STEPS.ready)(m, g, Place::Next),
        |&(_, spinner, ..)| go_idle(spinner),
        |_, (), has_a_p| {
            assert!(
                has_a_p || !started().is_empty(),
                "the G waits while a P sleeps. Leave it to `wakep` to look at the counts: it fences first"
            )
        },
    );
}

pub fn a_woken_g_is_runnable_before_it_can_be_stolen() {
    duel(
        "A thief never finds a G that is still waiting.",
        ["waker", "thief"],
        || {
            let rig = Rig::new(&STEPS, 2);
            (rig.m_on(0), g_in(rig.p(0), 1, GStatus::Waiting), rig)
        },
        |&(m, g, _)| (STEPS.goready)(m, g),
        |(.., rig)| {
            Some(
                rig.p(0)
                    .runq
                    .runnext
                    .swap(None, Acquire)?
                    .status
                    .load(Relaxed),
            )
        },
        |_, (), seen| {
            assert_ne!(
                seen,
                Some(GStatus::Waiting),
                "change the status before queueing the G, and not only before `wakep`"
            )
        },
    );
}

pub fn destroying_a_p_loses_no_g_from_a_system_call() {
    duel(
        "A G that joins the global queue while a P is destroyed stays on it.",
        ["stopper", "caller"],
        || {
            let rig = Rig::new(&STEPS, 2);
            rig.fill_ring(rig.p(1), 1);
            (rig.m_on(0), rig.g(), rig)
        },
        |(m, _, rig)| destroy(m, rig.p(1)),
        |(_, g, rig)| push_back(&mut rig.lock().runq, g),
        |(.., rig), (), ()| {
            assert_eq!(
                rig.global().len(),
                2,
                "an M with no P can queue its G even while the world is stopped, so rebuild the global queue in one hold of the lock"
            )
        },
    );
}
