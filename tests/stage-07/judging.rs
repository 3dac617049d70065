//! 7.3: what has run too long, on a clock that the check sets.

use std::time::Duration;

use harness::rig::g_in;
use support::GStatus::Runnable;
use support::Tenure::{Held, Lost, Over, Queued, Wanted};
use support::sync::Relaxed;
use support::{Config, Nanos};

use super::scene::Scene;
use super::watch::{SPIED, ms, queue_a_g};
use crate::stage::queue::push_back;
use crate::stage::retake::{SYSCALL_GRACE, Sighting, Verdict, judge_slice, syscall_is_too_slow};

const INSTANT: Duration = Duration::from_nanos(1);

pub fn an_age_counts_from_first_sight() {
    let mut sighting = Sighting::default();
    for (tick, now, expected, rule) in [
        (0, 5, None, "the first sight has no age, even of tick 0"),
        (
            0,
            5,
            Some(0),
            "a second sight has an age, even if it is zero",
        ),
        (0, 8, Some(3), "the age is the time since the first sight"),
        (
            0,
            20,
            Some(15),
            "the age counts from the first sight, not the last",
        ),
        (u32::MAX, 21, None, "a new value is a first sight"),
        (u32::MAX, 23, Some(2), "a new value is timed afresh"),
        (
            0,
            30,
            None,
            "ticks wrap, so a smaller value is a new one too",
        ),
    ] {
        let age = sighting.age(tick, Nanos(0) + ms(now));
        assert_eq!(age, expected.map(ms), "{rule} (tick {tick}, at {now} ms)");
    }
}

pub fn a_syscall_is_spared_only_for_all_three_reasons() {
    let young = Some(SYSCALL_GRACE - INSTANT);
    let old = Some(SYSCALL_GRACE);
    for (queued, idle, spinning, age, expected, rule) in [
        (true, false, 0, None, false, "never at first sight"),
        (false, true, 0, young, false, "an idle P can take new work"),
        (
            false,
            false,
            1,
            young,
            false,
            "a spinning M can take new work",
        ),
        (true, true, 1, young, true, "the P's own Gs are waiting"),
        (
            false,
            false,
            0,
            young,
            true,
            "nobody else is free for new work",
        ),
        (
            false,
            true,
            1,
            old,
            true,
            "the grace is over at SYSCALL_GRACE",
        ),
    ] {
        let Scene { sched, p, .. } = Scene::new(2);
        if queued {
            queue_a_g(p);
        }
        if idle {
            sched.lock().pidleput(sched.p(1));
        }
        sched.nmspinning.store(spinning, Relaxed);
        assert_eq!(
            syscall_is_too_slow(p, age),
            expected,
            "{rule} (Gs queued: {queued}, a P idle: {idle}, spinning: {spinning}, age: {age:?})"
        );
    }
}

pub fn a_slice_is_asked_for_before_it_is_taken() {
    use Verdict::{Leave, Preempt, Retake};
    let slice = ms(3);
    for (preempt, age, tenure, expected, rule) in [
        (true, None, Wanted, Leave, "never at first sight"),
        (true, Some(slice - INSTANT), Held, Leave, "it has time left"),
        (
            true,
            Some(slice - INSTANT),
            Wanted,
            Leave,
            "it has time left",
        ),
        (
            true,
            Some(slice),
            Held,
            Preempt,
            "ask when config.time_slice is up",
        ),
        (
            true,
            Some(ms(900)),
            Held,
            Preempt,
            "ask first, however late",
        ),
        (
            true,
            Some(slice),
            Wanted,
            Retake,
            "it has ignored the request",
        ),
        (false, Some(ms(900)), Held, Leave, "config.preempt is off"),
        (false, Some(ms(900)), Wanted, Leave, "config.preempt is off"),
    ] {
        let config = Config {
            preempt,
            time_slice: slice,
            ..Config::with_procs(1)
        };
        let scene = Scene::on(&SPIED, config).with_tenure(tenure);
        assert_eq!(
            judge_slice(scene.m, age),
            expected,
            "{rule} (slice: {slice:?}, age: {age:?}, tenure: {tenure:?})"
        );
        assert_eq!(scene.tenure(), tenure, "judging changes nothing");
    }
}

pub fn only_an_ignored_request_leads_to_a_retake() {
    for tenure in [Lost, Queued, Over] {
        let scene = Scene::new(1).with_tenure(tenure);
        assert!(
            judge_slice(scene.m, Some(ms(900))) != Verdict::Retake,
            "Retake is only for a tenure of Wanted, and this was {tenure:?}"
        );
    }
}

pub fn a_ps_own_gs_are_its_ring_and_runnext() {
    let Scene { sched, p, .. } = Scene::new(2);
    sched.lock().pidleput(sched.p(1));
    push_back(&mut sched.lock().runq, g_in(p, 2, Runnable));
    assert!(
        !syscall_is_too_slow(p, Some(INSTANT)),
        "a G on the global queue is not this P's own, and the idle P can run it"
    );
    p.runq.runnext.store(Some(g_in(p, 3, Runnable)), Relaxed);
    assert!(
        syscall_is_too_slow(p, Some(INSTANT)),
        "a G in runnext is waiting for this P too: ask runqempty"
    );
}

pub fn a_slice_ends_even_with_signals_off() {
    let config = Config {
        async_preempt: false,
        ..Config::with_procs(1)
    };
    assert_eq!(
        judge_slice(Scene::on(&SPIED, config).m, Some(ms(900))),
        Verdict::Preempt,
        "asking needs only config.preempt, and not async_preempt or may_force"
    );
}
