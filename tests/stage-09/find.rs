//! Exercise 9.6.

use std::thread::{self, JoinHandle};

use harness::{suspect, wait_until};
use support::GStatus::Runnable;
use support::sync::Relaxed;
use support::{Goid, M, Nanos, Next, Source};

use super::scene::{NOW, Scene};
use super::timers::alarm;
use crate::stage::global::runqput;
use crate::stage::queue::push_back;
use crate::stage::timers::push_timer;

fn find(m: &M) -> Option<Next> {
    (m.steps.find_runnable)(m)
}

/// Has `m` look for work on a thread of its own, and waits until it has `settled` or has returned.
fn find_until(m: &'static M, what: &str, settled: impl Fn() -> bool) -> JoinHandle<Option<Next>> {
    let thread = thread::spawn(|| find(m));
    wait_until(what, || settled() || thread.is_finished());
    thread
}

fn wait_in_the_poller(m: &'static M) -> JoinHandle<Option<Next>> {
    let blocked_until = &m.sched.netpoll.blocked_until;
    find_until(m, "the idle M had called `wait_in_poller`", || {
        blocked_until.load(Relaxed).is_some()
    })
}

fn fall_asleep(m: &'static M) -> JoinHandle<Option<Next>> {
    find_until(m, "the idle M had called `stopm`", || {
        m.sched.lock().idle_ms.contains(&m)
    })
}

pub fn the_search_goes_timers_queue_poll_theft_other_timers() {
    let scene = Scene::with_poller(2);
    let other = scene.sched.p(1);
    push_timer(scene.p, scene.timer(1));
    runqput(scene.p, scene.g(2, Runnable));
    let reader = scene.reader(3);
    reader.send_data();
    runqput(other, scene.g(4, Runnable));
    push_timer(other, scene.timer(5));
    let steps = [
        (Source::Runnext, "the P's own due timer, before any poll"),
        (Source::Ring, "the P's own queue, before any poll"),
        (
            Source::Netpoll,
            "a poll that does not wait, before stealing",
        ),
        (Source::Stolen, "a stolen G, before other Ps' timers"),
        (Source::Runnext, "the G that `steal_timers` readied here"),
    ];
    for (id, (from, what)) in (1..).zip(steps) {
        suspect(&format!("the search does not find {what}"));
        let found = find(scene.m).map(|next| (next.g.goid().0, next.from));
        assert_eq!(
            found,
            Some((id, from)),
            "with work in all five places, G{id} comes next: {what}"
        );
        assert!(
            id == 5 || other.timers.earliest.load(Relaxed) == Nanos(5),
            "the M ran another P's timers although it had found {what}: that is the last resort"
        );
    }
}

pub fn a_spinner_that_finds_a_g_passes_the_search_on() {
    let scene = Scene::with_poller(2);
    scene.sched.idle(1);
    runqput(scene.p, scene.g(1, Runnable));
    scene.m.set_spinning(true);
    scene.sched.nmspinning.store(1, Relaxed);
    find(scene.m);
    assert!(
        !scene.m.is_spinning() && scene.sched.npidle() == 0,
        "an M that has found a G must call `resetspinning`, or nobody takes over the poller"
    );
}

pub fn an_m_that_may_not_spin_steals_nothing() {
    let scene = Scene::with_poller(2);
    runqput(scene.sched.p(1), scene.g(1, Runnable));
    scene.sched.nmspinning.store(1, Relaxed);
    let thread = fall_asleep(scene.m);
    scene.sched.finish();
    let rule = "one M spins already, which is enough for two Ps: ask `try_spin` before stealing";
    assert_eq!(thread.join().unwrap(), None, "{rule}");
}

pub fn an_m_that_may_not_spin_still_polls() {
    let scene = Scene::with_poller(2);
    let reader = scene.reader(1);
    reader.send_data();
    scene.sched.nmspinning.store(1, Relaxed);
    assert_eq!(
        find(scene.m),
        Some(Next::new(reader.g, Source::Netpoll)),
        "any M polls before it gives up its P: `poll_now` comes before `try_spin`"
    );
}

pub fn a_thief_runs_the_g_that_a_stolen_timer_readies() {
    let scene = Scene::with_poller(4);
    push_timer(scene.sched.p(1), scene.timer(1));
    // While another M spins, the recheck in `go_idle` cannot make up for a G that was missed.
    scene.sched.nmspinning.store(1, Relaxed);
    let thread = fall_asleep(scene.m);
    scene.sched.finish();
    let found = thread.join().unwrap().map(|next| next.g.goid());
    let rule = "a timer readies its G on the P that ran it, so after `steal_timers` the M must \
                look in its own queue before it goes idle";
    assert_eq!(found, Some(Goid(1)), "{rule}");
}

pub fn one_idle_m_waits_in_the_poller_and_the_next_sleeps() {
    let scene = Scene::with_poller(2);
    let (reader, second) = (scene.reader(1), scene.sched.m_on(1));
    let poller = wait_in_the_poller(scene.m);
    let held = scene.m.p.load(Relaxed);
    assert_eq!(held, None, "go idle first: the M in the poller holds no P");
    fall_asleep(second);
    suspect("after `wait_in_poller` the M may hold a P, and must then search, not sleep");
    reader.send_data();
    let found = poller.join().unwrap().map(|next| next.g);
    assert_eq!(found, Some(reader.g), "the M runs the G that it polled");
}

pub fn an_m_that_has_a_p_again_stays_out_of_the_poller() {
    let scene = Scene::with_poller(2);
    let (_silent, late) = (scene.reader(1), scene.g(2, Runnable));
    // Another P's timers are the search's last step, so only the recheck can see this G.
    let queue_late = move |m: &M| push_back(&mut m.sched.lock().runq, late);
    push_timer(scene.sched.p(1), alarm(NOW, Some(queue_late)));
    suspect("`go_idle` found work and took a P again, but the M went to wait in the poller");
    let found = find(scene.m).map(|next| next.g);
    assert_eq!(found, Some(late), "a G that the recheck sees is run");
}

pub fn the_loop_ends_with_the_program() {
    let scene = Scene::with_poller(1);
    let _silent = scene.reader(1);
    let poller = wait_in_the_poller(scene.m);
    suspect("the M never reaches `stopm`, so the loop must look at `is_exiting` itself");
    scene.sched.finish();
    assert_eq!(poller.join().unwrap(), None, "the program has ended");
}

pub fn an_m_with_work_of_its_own_never_spins() {
    let scene = Scene::with_poller(2);
    scene.sched.idle(1);
    runqput(scene.p, scene.g(1, Runnable));
    find(scene.m);
    assert_eq!(
        scene.sched.npidle(),
        1,
        "an idle P was woken for nothing. `try_spin` makes the M a spinner, so call it only when it is time to steal"
    );
}

pub fn an_m_that_may_not_spin_runs_no_other_ps_timers() {
    let scene = Scene::with_poller(2);
    let other = scene.sched.p(1);
    push_timer(other, scene.timer(1));
    scene.sched.nmspinning.store(1, Relaxed);
    // So that it goes to `stopm`, and not to the poller.
    scene
        .sched
        .netpoll
        .blocked_until
        .store(Some(Nanos(1)), Relaxed);
    fall_asleep(scene.m);
    assert_eq!(
        other.timers.earliest.load(Relaxed),
        Nanos(1),
        "`steal_timers` locks other Ps' heaps, so it too is only for an M that may spin"
    );
}
