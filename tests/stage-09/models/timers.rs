//! Exercises 9.3 and 9.5: the heaps, and the M that waits for their timers.

use std::cell::Cell;

use harness::rig::started;
use support::sync::Relaxed;
use support::timer::TimerEntry;
use support::{M, Nanos};

use super::super::scene::Scene;
use super::race;
use crate::stage::idle::go_idle;
use crate::stage::netpoll::{Nudge, claim_poller, nudge_for};
use crate::stage::runq::runqempty;
use crate::stage::spinning::wakep;
use crate::stage::timers::{pop_due, push_timer, run_timers, top};

fn with_timers(times: &[u64]) -> Scene {
    let scene = Scene::new(1);
    for &when in times {
        push_timer(scene.p, scene.timer(when));
    }
    scene
}

fn pop_at_ten(scene: &Scene) -> Option<Nanos> {
    pop_due(scene.p, Nanos(10)).map(|entry| entry.when)
}

pub fn earliest_is_true_after_any_race() {
    let push = |scene: &Scene| push_timer(scene.p, scene.timer(20));
    race(
        "Whenever the heap is unlocked, `earliest` tells its top.",
        || with_timers(&[10]),
        (("owner", push), ("thief", pop_at_ten)),
        |scene, _, _| {
            let earliest = scene.p.timers.earliest.load(Relaxed);
            let rule = "Write `earliest` before releasing the lock, or an old value can land last.";
            assert_eq!(earliest, top(&scene.p.timers.heap.lock()), "{rule}");
        },
    );
}

/// A thief that has emptied the heap may sleep for ever, unless the next push says to wake it.
pub fn a_timer_in_an_emptied_heap_is_the_first() {
    let push = |scene: &Scene| push_timer(scene.p, scene.timer(20));
    let empty_it = |scene: &Scene| {
        pop_at_ten(scene);
        scene.p.timers.heap.lock().entries.is_empty()
    };
    race(
        "A timer that goes into an empty heap is the first.",
        || with_timers(&[10]),
        (("owner", push), ("thief", empty_it)),
        |_, is_first, was_empty| {
            assert!(
                is_first || !was_empty,
                "`push_timer` compared with a timer that had gone, so nobody is woken for the new \
                 one.\nCompare and push in one hold of the lock."
            );
        },
    );
}

pub fn no_timer_is_taken_early() {
    race(
        "At time 10, two Ms take the timer for 10 once, and leave the timer for 20.",
        || with_timers(&[10, 20]),
        (("owner", pop_at_ten), ("thief", pop_at_ten)),
        |_, owner, thief| {
            let taken: Vec<_> = owner.into_iter().chain(thief).collect();
            let rule = "Look at the top and pop it in one hold of the lock.";
            assert_eq!(taken, [Nanos(10)], "{rule}");
        },
    );
}

fn claim(scene: &Scene) -> Option<Nanos> {
    claim_poller(&scene.sched)
}

pub fn two_ms_never_share_the_poller() {
    race(
        "Of two Ms that go idle together, exactly one gets the poller.",
        || with_timers(&[20]),
        (("M1", claim), ("M2", claim)),
        |_, first, second| {
            assert!(
                first.is_some() != second.is_some(),
                "Both got the job, or neither did. Take it with one `compare_exchange`."
            );
        },
    );
}

/// Guards against a lost wakeup: each side reads the other's word before its own write shows.
pub fn the_poller_never_oversleeps_a_new_timer() {
    const WHEN: Nanos = Nanos(10);
    const DUE: Nanos = Nanos(5);
    // The timer is made beforehand, so that the steps of that stay out of a failure's report.
    type State = (Scene, Cell<Option<TimerEntry>>);
    let idle = |(scene, _): &State| claim(scene);
    let add_timer = |(scene, timer): &State| {
        // The timer that the M took the job for may be gone by the time that it looks again.
        pop_due(scene.p, DUE);
        push_timer(scene.p, timer.take().unwrap());
        nudge_for(&scene.sched, WHEN)
    };
    let judge = |_: &State, until: Option<Nanos>, nudge| match until {
        Some(until) => assert!(
            until <= WHEN || nudge == Nudge::Poller,
            "The poller oversleeps: it missed the timer, and the adder chose {nudge:?}. Each looked \
             before the\nother's write showed, and what a thread read then may be out of date. The \
             M must see the\ntimer, or else the adder must see a wait that is too long."
        ),
        None => assert!(
            nudge == Nudge::IdleP,
            "The adder relied on an M that then gave the job back, so nobody waits for the timer.\n\
             Others trust a claim at once, so decide whether there is anything to wait for first."
        ),
    };
    for (waiters, times) in [(0, &[][..]), (1, &[]), (0, &[20]), (0, &[DUE.0])] {
        let set_up = move || {
            let scene = with_timers(times);
            scene.sched.netpoll.waiters.store(waiters, Relaxed);
            let timer = Cell::new(Some(scene.timer(WHEN.0)));
            (scene, timer)
        };
        let property = "The M in the poller sees a new timer, or is interrupted for it.";
        race(
            property,
            set_up,
            (("idle M", idle), ("adder", add_timer)),
            judge,
        );
    }
}

/// With no M in the poller, the adder relies on stage 05's protocol, and may find a spinner.
pub fn a_spinner_that_gives_up_does_not_miss_a_new_timer() {
    let set_up = || {
        let scene = Scene::new(2);
        let spinner = scene.sched.spinner_on(1);
        (scene, spinner)
    };
    let give_up = |(scene, spinner): &(Scene, &M)| {
        go_idle(spinner);
        claim(scene)
    };
    let add_timer = |(scene, _): &(Scene, &M)| {
        push_timer(scene.m.p(), scene.timer(10));
        let nudge = nudge_for(&scene.sched, Nanos(10));
        if nudge == Nudge::IdleP {
            wakep(&scene.sched);
        }
        nudge
    };
    race(
        "A timer on a busy P is watched by the other P's M, or that M is woken for it.",
        set_up,
        (("spinner", give_up), ("adder", add_timer)),
        |_, until, nudge| {
            let watched = until == Some(Nanos(10)) || (until.is_some() && nudge == Nudge::Poller);
            assert!(
                watched || !started().is_empty(),
                "Nobody waits for the timer. An M that sees one must try to take the job."
            );
        },
    );
}

pub fn a_due_timer_may_be_gone() {
    race(
        "`run_timers` copes when another M takes the timer that `earliest` said was due.",
        || with_timers(&[10]),
        (
            ("owner", |scene: &Scene| run_timers(scene.m, scene.p)),
            ("thief", pop_at_ten),
        ),
        |scene, _, stolen| {
            let rule = "The owner fires the timer unless the thief has it.";
            assert_eq!(runqempty(scene.p), stolen.is_some(), "{rule}");
        },
    );
}
