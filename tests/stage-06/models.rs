//! Ps changing hands while Gs are being queued.

use harness::race::{Role, duel, race, role};
use harness::rig::{Rig, started};
use support::sync::Relaxed;
use support::{Config, G, GStatus, M, Place, Sched, Wakeup};

use super::SPIED;
use crate::stage::bind::acquirep;
use crate::stage::handoff::handoffp;
use crate::stage::idle::{go_idle, startm};
use crate::stage::queue::push_back;
use crate::stage::runq::{put_tail, take_head};
use crate::stage::syscalls::{exitsyscall0, reacquirep};

/// Loom cannot follow a real thread. So there is room for no more, and `newm` ends the program.
pub fn two_ps_want_the_last_sleeper() {
    fn start(rig: &Rig, index: usize) {
        startm(Wakeup {
            p: rig.p(index),
            spinning: false,
        });
    }
    duel(
        "Of two calls of startm, one gets the only idle M: look and pop in one hold of the lock.",
        ["for P0", "for P1"],
        || {
            let mut config = Config::with_procs(2);
            config.max_threads = 1;
            let rig = Rig::with(&SPIED, config);
            let sleeper = rig.allocm();
            rig.lock().idle_ms.push(sleeper);
            rig
        },
        |rig| start(rig, 0),
        |rig| start(rig, 1),
        |rig, (), ()| assert!(rig.is_exiting(), "the call that gets no M must make one"),
    );
}

pub fn going_idle_loses_no_wakeup() {
    for make in [Rig::spinner_on, Rig::m_on] {
        let property = "When a G is queued as a P goes idle, exactly one M gets that P.";
        race(property, 3, move || {
            let rig = Rig::new(&SPIED, 2);
            let (busy, m, g) = (rig.m_on(0), make(&rig, 1), rig.g());
            let submitter = role("submitter", move || {
                (busy.steps.ready)(busy, g, Place::Next);
                // The M that it wakes may start at once.
                let woken = started().pop();
                woken
                    .map(|it| acquirep(busy.sched.allocm(), it.p))
                    .is_some()
            });
            let roles = vec![role("quitter", move || go_idle(m)), submitter];
            (roles, move |got_the_p: Vec<bool>| {
                assert!(
                    got_the_p[0] != got_the_p[1] && rig.npidle() == 0,
                    "The G is queued, so one M must be looking for it. Put the P on the idle list \
                     first, and recheck after that."
                );
            })
        });
    }
}

pub fn the_claimed_p_may_be_another() {
    duel(
        "An M that takes a P back holds the one that left the idle list.",
        ["quitter", "other"],
        || {
            let rig = Rig::new(&SPIED, 3);
            rig.fill_ring(rig.p(0), 1);
            (rig.spinner_on(1), rig)
        },
        |(m, _)| go_idle(m),
        |(_, rig)| rig.idle(2),
        |(m, rig), has_p, _| {
            assert!(
                !has_p || !rig.idle_ps().contains(&m.p()),
                "The M holds a P that is still on the idle list. Another P may have gone idle \
                 since its own did: take up the one that claim_idle_p returns."
            );
        },
    );
}

/// The rival may take its G back, and then ends the program.
pub fn an_m_that_takes_a_p_back_keeps_looking() {
    duel(
        "After going idle, an M searches again if it has a P, and waits in stopm if it has none.",
        ["worker", "rival"],
        || {
            let rig = Rig::new(&SPIED, 2);
            (rig.m_on(1), rig.g(), rig)
        },
        |(m, ..)| (m.steps.find_runnable)(m),
        |(_, g, rig)| {
            put_tail(rig.p(0), g).expect("the ring is empty");
            take_head(rig.p(0));
            rig.finish();
        },
        |(m, ..), found, ()| {
            assert!(
                found.is_some() || m.p.load(Relaxed).is_none(),
                "find_runnable slept or gave up while its M held a P, which nobody else can use. \
                 When go_idle takes a P back, go round the loop again."
            );
        },
    );
}

pub fn a_handoff_loses_no_wakeup() {
    let property = "A P that is handed off does not idle while a G waits with nobody looking.";
    race(property, 3, || {
        let rig = Rig::new(&SPIED, 2);
        let (p, m, g) = (rig.p(0), rig.allocm(), rig.g());
        rig.idle(1);
        let submitter = role("submitter", move || {
            let idle = m.sched.lock().pidleget();
            acquirep(m, idle.expect("P1 is idle"));
            (m.steps.ready)(m, g, Place::Next);
        });
        let roles = vec![role("handoffp", move || handoffp(p)), submitter];
        (roles, move |_| {
            assert_eq!(
                (started().len(), rig.npidle()),
                (1, 0),
                "(Ms started, idle Ps): look at the idle list, and join it, in one hold of the lock"
            );
        })
    });
}

pub fn one_of_two_handoffs_wakes_a_thief() {
    duel(
        "Of two Ps that are handed off at once, the first to go idle calls wakep.",
        ["for P0", "for P1"],
        || {
            let rig = Rig::new(&SPIED, 3);
            rig.fill_ring(rig.m_on(2).p(), 1);
            rig
        },
        |rig| handoffp(rig.p(0)),
        |rig| handoffp(rig.p(1)),
        |_, (), ()| {
            assert!(
                !started().is_empty(),
                "Each call saw the other's P idle, so nobody comes for the G on P2. Look at the \
                 idle list before you release the lock."
            );
        },
    );
}

pub fn a_handoff_sees_the_global_queue_as_it_is() {
    duel(
        "A P that is handed off goes idle only while the global queue is empty.",
        ["handoffp", "other"],
        || {
            let rig = Rig::new(&SPIED, 2);
            rig.idle(1);
            (rig.g(), rig)
        },
        |(_, rig)| handoffp(rig.p(0)),
        |(g, rig)| {
            let mut shared = rig.lock();
            push_back(&mut shared.runq, g);
            shared.idle_ps().contains(&rig.p(0))
        },
        |(_, rig), (), was_idle_already| {
            assert!(
                was_idle_already || !rig.idle_ps().contains(&rig.p(0)),
                "P0 went idle after G1 was queued. Read the queue's length in the same hold of the \
                 lock in which the P joins the list: `runq_len()` is only a hint."
            );
        },
    );
}

/// An M whose call, begun on P0, has just returned. If it may run its G, it calls `then`.
fn returner(name: &'static str, rig: &Rig, then: fn(&Sched)) -> Role<Option<&'static G>> {
    let (m, g): (&M, _) = (rig.allocm(), rig.g());
    g.status.store(GStatus::Syscall, Relaxed);
    m.curg.store(Some(g), Relaxed);
    m.oldp.set(Some(rig.p(0)));
    role(name, move || {
        // `exitsyscall` without its switch, which loom cannot follow.
        let resumed = reacquirep(m) || exitsyscall0(m, g).is_some();
        resumed.then(|| then(m.sched)).map(|()| g)
    })
}

/// Guards against a G stranded on the global queue with every M asleep. The program ends only if
/// the returning M gets the P, so otherwise the last M must find the G, or deadlock.
pub fn a_returning_call_races_the_last_m() {
    let property = "A G that returns from a call as the last M goes to sleep is run, once.";
    race(property, 3, || {
        let rig = Rig::new(&SPIED, 1);
        let m = rig.m_on(0);
        let last = role("last M", move || {
            let g = (m.steps.find_runnable)(m)?.g;
            assert_eq!(
                g.status.load(Relaxed),
                GStatus::Runnable,
                "make the G runnable before it is queued: another M may take it at once"
            );
            Some(g)
        });
        let roles = vec![returner("returner", &rig, Sched::finish), last];
        (roles, move |ran: Vec<_>| {
            let runs = ran.iter().flatten().count() + rig.global().len();
            assert_eq!(runs, 1, "the G is resumed or queued, but not both");
        })
    });
}

pub fn two_returning_calls_share_one_p() {
    let property = "Of two calls that return to one idle P, one gets it and one is queued.";
    race(property, 3, || {
        let rig = Rig::new(&SPIED, 1);
        rig.idle(0);
        let roles = Vec::from(["M0", "M1"].map(|name| returner(name, &rig, |_| {})));
        (roles, move |ran: Vec<_>| {
            assert_eq!(
                (ran.iter().flatten().count(), rig.global().len()),
                (1, 1),
                "(running, queued): a P is yours only if you took it off the idle list"
            );
        })
    });
}
