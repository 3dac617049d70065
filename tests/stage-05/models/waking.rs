//! The spinning protocol: whoever queues a G, against an M that is giving up.

use harness::race::{Role, duel, race, role};
use harness::rig::{Rig, started};
use support::sync::{Relaxed, SeqCst, fence};
use support::{G, M, Place, Wakeup};

use super::super::SPIED;
use crate::stage::STEPS;
use crate::stage::global::globrunqgetbatch;
use crate::stage::runq::runqempty;
use crate::stage::spinning::{
    claim_idle_p, resetspinning, stop_spinning, stop_spinning_and_recheck, try_spin, wakep,
};

pub fn racing_spinners_are_both_counted() {
    race("nmspinning counts every M that spins.", 3, || {
        let rig = Rig::new(&SPIED, 4);
        let spinner = |name, m| role(name, move || try_spin(m));
        let roles = vec![spinner("M0", rig.m_on(0)), spinner("M1", rig.m_on(1))];
        (roles, move |_| {
            assert_eq!(rig.spinners(), 2, "add to the count in one atomic step");
        })
    });
}

pub fn a_refused_m_is_never_counted() {
    race("nmspinning counts only Ms that spin.", 3, || {
        let rig = Rig::new(&SPIED, 2);
        let (m, sched) = (rig.m_on(0), rig.spinner_on(1).sched);
        let roles = vec![
            role("refused", move || try_spin(m)),
            role("onlooker", move || sched.nmspinning.load(Relaxed) > 1),
        ];
        (roles, move |counted: Vec<bool>| {
            assert!(
                !counted[1],
                "try_spin raised the count for an M that may not spin, and others would rely on \
                 it. Decide first, and add after."
            );
            drop(rig);
        })
    });
}

pub fn racing_claims_start_one_spinner() {
    race("Of two claims that race, exactly one succeeds.", 3, || {
        let rig = Rig::new(&SPIED, 4);
        rig.idle(2);
        let sched = rig.idle(3).sched;
        let roles = ["M0", "M1"].map(|name| role(name, move || claim_idle_p(sched)));
        (roles.into(), move |claims: Vec<_>| {
            assert_eq!(
                (
                    claims.iter().flatten().count(),
                    rig.spinners(),
                    rig.npidle()
                ),
                (1, 1, 1),
                "(claims won, spinners, idle Ps): change nmspinning from 0 to 1 by \
                 compare-and-swap, and take a P only after that"
            );
        })
    });
}

pub fn a_claim_keeps_another_spinners_count() {
    race("nmspinning counts every M that spins.", 3, || {
        let rig = Rig::new(&SPIED, 4);
        let (m, sched) = (rig.m_on(0), rig.idle(3).sched);
        let roles = vec![
            role("claimer", move || claim_idle_p(sched).is_some()),
            role("spinner", move || try_spin(m)),
        ];
        (roles, move |counted: Vec<bool>| {
            assert_eq!(
                rig.spinners(),
                counted.into_iter().filter(|&it| it).count(),
                "change the count by compare-and-swap: try_spin changes it without the lock"
            );
        })
    });
}

pub fn the_count_is_never_taken_back() {
    race("A claim that gets no P never counts a spinner.", 3, || {
        let rig = Rig::new(&SPIED, 2);
        let sched = rig.idle(1).sched;
        let claimer = role("claimer", move || claim_idle_p(sched).is_some());
        let rival = role("rival", move || {
            let took_the_p = sched.lock().pidleget().is_some();
            took_the_p && sched.nmspinning.load(Relaxed) > 0
        });
        (vec![claimer, rival], move |outcomes: Vec<bool>| {
            assert!(
                !outcomes[1] && rig.spinners() == usize::from(outcomes[0]),
                "nmspinning counted a spinner that has no P, and others would rely on it. Raise it \
                 only under the lock, with an idle P in sight."
            );
        })
    });
}

/// Guards against a lost wakeup: the claim leaves its G to the spinner, which must find the P.
pub fn a_refused_claim_never_hides_the_p() {
    let property = "A claim that is refused does not take a P off the idle list, even briefly.";
    race(property, 3, || {
        let rig = Rig::new(&SPIED, 3);
        let (m, sched) = (rig.m_on(0), rig.idle(2).sched);
        let spinner = role("spinner", move || {
            try_spin(m);
            resetspinning(m);
        });
        let roles = vec![role("waker", move || wakep(sched)), spinner];
        (roles, move |_| {
            assert!(
                rig.idle_ps().is_empty(),
                "The waker saw a spinner, and the spinner saw no idle P, so nobody was woken. Take \
                 the P only after the count is yours: others read npidle without the lock."
            );
        })
    });
}

/// Guards against missing store-load order in the chain of wakeups. The model plays an M that idles
/// its P, and then finds work in its recheck.
pub fn a_spinner_that_stops_sees_a_p_go_idle() {
    duel(
        "When a P goes idle as the last spinner finds work, one of the two wakes it.",
        ["spinner", "quitter"],
        || {
            let rig = Rig::new(&SPIED, 2);
            (rig.spinner_on(0), rig)
        },
        |(spinner, _)| resetspinning(spinner),
        |(_, rig)| wakep(rig.idle(1).sched),
        |_, (), ()| {
            assert!(
                !started().is_empty(),
                "The quitter saw a spinner, and the spinner saw no idle P: a lost wakeup. After \
                 leaving the count, resetspinning needs wakep's fence before it reads npidle."
            );
        },
    );
}

/// Queues `g`, and never runs it: it stands for a goroutine that computes for ever.
fn submitter<T: Default>(m: &'static M, g: &'static G, place: Place) -> Role<T> {
    role("submitter", move || {
        (m.steps.ready)(m, g, place);
        T::default()
    })
}

/// Races a submitter against an M, spinning or not, that idles its P and then calls `recheck`.
fn one_side_sees_the_other(recheck: fn(&M) -> bool, advice: &'static str) {
    for make in [Rig::spinner_on, Rig::m_on] {
        let property = "wakep wakes an M that is giving up, unless that M sees the G.";
        race(property, 3, move || {
            let rig = Rig::new(&SPIED, 2);
            let (busy, m) = (rig.m_on(0), make(&rig, 1));
            let quitter = role("quitter", move || {
                m.sched.lock().pidleput(m.p());
                recheck(m)
            });
            let roles = vec![quitter, submitter(busy, rig.g(), Place::Next)];
            (roles, move |saw_the_g: Vec<bool>| {
                let wakeup = Wakeup {
                    p: rig.p(1),
                    spinning: true,
                };
                assert!(
                    saw_the_g[0] || started() == [wakeup],
                    "Each side missed the other's write: a lost wakeup. {advice}"
                );
            })
        });
    }
}

/// Guards against missing store-load order on the waker's side. The model plays the other side.
pub fn wakep_sees_an_m_that_gives_up() {
    let recheck = |m: &M| {
        stop_spinning(m);
        fence(SeqCst);
        !runqempty(m.sched.p(0))
    };
    let advice = "wakep needs fence(SeqCst) before it reads npidle or nmspinning.";
    one_side_sees_the_other(recheck, advice);
}

pub fn the_recheck_sees_a_g_that_woke_nobody() {
    let advice = "The submitter read the counts as they were before the M gave up, and the recheck \
                  read the queues\nas they were before the G came. One of them must see the other, \
                  even if the M was not spinning.";
    one_side_sees_the_other(stop_spinning_and_recheck, advice);
}

pub fn the_recheck_sees_a_batch_on_the_move() {
    race("The recheck sees a G that is queued throughout.", 3, || {
        let rig = Rig::new(&SPIED, 2);
        let (taker, m) = (rig.p(0), rig.spinner_on(1));
        rig.idle(1);
        rig.add_global();
        rig.add_global();
        let roles = vec![
            role("quitter", move || stop_spinning_and_recheck(m)),
            role("taker", move || globrunqgetbatch(taker).is_some()),
        ];
        (roles, move |saw_a_g: Vec<bool>| {
            assert!(
                saw_a_g[0],
                "G2 moved from the global queue to a ring, and the recheck missed it in both. Read \
                 the global queue first, under the lock, and then the Ps."
            );
            drop(rig);
        })
    });
}

/// One call of the stage's own `find_runnable`.
fn find(m: &M) -> Option<&'static G> {
    (m.steps.find_runnable)(m).map(|next| next.g)
}

/// The race of [`no_wakeup_is_lost`], in few enough steps to read: the worker may not steal while the
/// submitter spins. The submitter ends the program, so that a lost wakeup can be named.
pub fn a_g_arrives_as_an_m_gives_up() {
    let property = "An M that gives up finds a new G, or else is woken for it.";
    race(property, 2, || {
        let rig = Rig::new(&SPIED, 2);
        let (busy, m, g) = (rig.spinner_on(0), rig.m_on(1), rig.g());
        let submitter = role("submitter", move || {
            stop_spinning(busy);
            (busy.steps.ready)(busy, g, Place::Next);
            busy.sched.finish();
            None
        });
        let roles = vec![role("worker", move || find(m)), submitter];
        (roles, move |found: Vec<_>| {
            assert!(
                found[0] == Some(g) || !started().is_empty(),
                "The worker saw no G, and the submitter saw no P to wake: a lost wakeup.\n\
                 No G may be left queued while a P is idle and nobody is looking. The submitter relied \
                 on the worker\nto look again, and the worker on the submitter to wake it."
            );
            drop(rig);
        })
    });
}

/// Guards against a G left queued while a P sleeps. Only the worker can run the G, so a lost wakeup
/// is a deadlock. Without either fence, loom finds one.
pub fn no_wakeup_is_lost() {
    for place in [Place::Next, Place::Global] {
        let property = "A G that is queued while an M goes to sleep is run by that M.";
        race(property, 3, move || {
            let rig = Rig::new(&STEPS, 2);
            let (busy, m, g) = (rig.m_on(0), rig.m_on(1), rig.g());
            let roles = vec![role("worker", move || find(m)), submitter(busy, g, place)];
            (roles, move |found: Vec<_>| {
                assert_eq!(found[0], Some(g), "find_runnable must return the G");
                assert_eq!(
                    (rig.spinners(), rig.idle_ps()),
                    (0, vec![]),
                    "(spinners, idle Ps): an M that has found a G is not spinning, and its P is \
                     not on the idle list"
                );
            })
        });
    }
}

/// The worker may not steal the G on P0 until the two spinners give up. They then end the program,
/// so that its sleep ends whoever is woken.
pub fn a_recheck_may_wake_another_p() {
    let property = "An M that may not steal sleeps, and does not search over and over. A P that \
                    leaves the idle list gets its own M.";
    race(property, 1, || {
        let rig = Rig::new(&SPIED, 3);
        rig.fill_ring(rig.p(0), 1);
        let (m, p) = (rig.m_on(1), rig.p(2));
        let spinners = [0, 2].map(|index| rig.spinner_on(index));
        let others = role("others", move || {
            p.sched.lock().pidleput(p);
            for spinner in spinners {
                stop_spinning(spinner);
            }
            p.sched.finish();
            None
        });
        (vec![role("worker", move || find(m)), others], move |_| {
            assert!(
                rig.idle_ps().contains(&p) || started().iter().any(|wakeup| wakeup.p == p),
                "P2 left the idle list, but its M was not woken. The P that a claim gives may be \
                 another M's: after the recheck, call wakep, and sleep."
            );
        })
    });
}

/// Guards against a burst that wakes only one M. A spinner has found one G, so whoever queues the
/// next may rely on that spinner, which must then wake the sleeper.
pub fn wakeups_chain() {
    let property = "A G that is queued as the last spinner stops is run by an M that was asleep.";
    race(property, 1, || {
        let rig = Rig::new(&STEPS, 3);
        let (spinner, sleeper, g) = (rig.spinner_on(1), rig.m_on(2), rig.g());
        let first = rig.fill_runnext(rig.p(1));
        rig.idle(2);
        let roles = vec![
            submitter(rig.m_on(0), g, Place::Next),
            role("spinner", move || find(spinner)),
            role("sleeper", move || {
                sleeper.set_spinning(sleeper.sleep()?.spinning);
                find(sleeper)
            }),
        ];
        (roles, move |found: Vec<_>| {
            assert!(
                found.contains(&Some(first)) && found.contains(&Some(g)),
                "each M must find one G, but they found {found:?}"
            );
            assert_eq!(rig.spinners(), 0, "both Ms have work, so neither spins");
        })
    });
}
