//! Exercise 9.5, on one thread. The races are in `models`.

use support::Nanos;
use support::sync::Relaxed;

use super::scene::Scene;
use crate::stage::netpoll::{Nudge, claim_poller, nudge_for};
use crate::stage::timers::push_timer;

/// What `claim_poller` returns, and what it leaves in `blocked_until`.
fn claim(scene: &Scene) -> [Option<Nanos>; 2] {
    let until = claim_poller(&scene.sched);
    [until, scene.sched.netpoll.blocked_until.load(Relaxed)]
}

pub fn nobody_waits_in_the_poller_for_nothing() {
    let scene = Scene::new(2);
    let [until, published] = claim(&scene);
    let rule = "with no timers and no waiters, the job stays free";
    assert!(until.is_none(), "{rule}, so `claim_poller` returns None");
    assert!(published.is_none(), "{rule}, so `blocked_until` stays None");
    scene.sched.netpoll.waiters.store(1, Relaxed);
    let rule = "a waiter alone is reason to take the job, until NEVER";
    assert_eq!(claim(&scene), [Some(Nanos::NEVER); 2], "{rule}");
}

pub fn the_poller_waits_until_the_first_timer_of_any_p() {
    let scene = Scene::new(3);
    for (p, when) in scene.sched.allp().zip([3000, 2000, 4000]) {
        push_timer(p, scene.timer(when));
    }
    let rule = "a timer alone is reason to take the job. Return the earliest, and publish it in \
                `blocked_until`";
    assert_eq!(claim(&scene), [Some(Nanos(2000)); 2], "{rule}");
}

pub fn only_one_m_gets_the_poller() {
    let scene = Scene::new(1);
    push_timer(scene.p, scene.timer(3000));
    claim(&scene);
    push_timer(scene.p, scene.timer(2000));
    let rule = "a second M is refused, and leaves the first one's `blocked_until` alone";
    assert_eq!(claim(&scene), [None, Some(Nanos(3000))], "{rule}");
}

pub fn a_new_timer_nudges_only_who_would_miss_it() {
    let scene = Scene::new(1);
    let cases = [
        (None, Nudge::IdleP, "no M is in the poller"),
        (Some(Nanos(49)), Nudge::Nobody, "the poller wakes sooner"),
        (Some(Nanos(50)), Nudge::Nobody, "it wakes just in time"),
        (Some(Nanos(51)), Nudge::Poller, "it would oversleep"),
        (Some(Nanos::NEVER), Nudge::Poller, "it would never wake"),
    ];
    for (until, expected, reason) in cases {
        scene.sched.netpoll.blocked_until.store(until, Relaxed);
        assert_eq!(
            nudge_for(&scene.sched, Nanos(50)),
            expected,
            "for a timer at 50, with `blocked_until` at {until:?}, {reason}"
        );
    }
}
