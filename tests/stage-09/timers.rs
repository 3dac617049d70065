//! Exercise 9.3.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use harness::proptest::{collection::vec, prelude::*};
use harness::{panic_message, property};
use support::sync::Relaxed;
use support::timer::{Action, Alarm, Setting, TimerEntry};
use support::{M, Nanos};

use super::scene::{CLOCK_READS, NOW, Scene};
use crate::stage::runq::{runqempty, runqget};
use crate::stage::timers::{pop_due, push_timer, run_timers};

const EARLIEST: &str = "`earliest` must tell the top of the heap, or NEVER if that is empty";

/// An alarm that calls a function. Without one, it has been stopped.
struct Callback<F>(Option<F>);

impl<F: Fn(&M) + Send + Sync> Alarm for Callback<F> {
    fn is_set(&self, _: Setting) -> bool {
        self.0.is_some()
    }

    fn ring(self: Arc<Self>, m: &M, _: Setting) {
        self.0.iter().for_each(|call| call(m));
    }
}

pub fn alarm(when: u64, call: Option<impl Fn(&M) + Send + Sync + 'static>) -> TimerEntry {
    TimerEntry {
        when: Nanos(when),
        action: Action::Ring(Arc::new(Callback(call)), Setting(0)),
    }
}

pub fn push_timer_says_whether_it_is_the_first() {
    let scene = Scene::new(1);
    assert_eq!(
        [50, 70, 50, 49].map(|when| push_timer(scene.p, scene.timer(when))),
        [true, false, false, true],
        "of timers due at 50, 70, 50 and 49, a timer is first if it is strictly before the rest"
    );
    assert_eq!(
        scene.p.timers.earliest.load(Relaxed),
        Nanos(49),
        "{EARLIEST}"
    );
}

pub fn pop_due_takes_a_timer_from_its_very_moment() {
    let scene = Scene::new(1);
    push_timer(scene.p, scene.timer(50));
    assert_eq!(
        [49, 50, 51].map(|now| pop_due(scene.p, Nanos(now)).is_some()),
        [false, true, false],
        "asked at 49, 50 and 51, a timer for 50 is due at 50 exactly, and is taken once"
    );
}

#[derive(Clone, Copy, Debug)]
enum Call {
    Push(u64),
    PopDue(u64),
}

pub fn the_heap_behaves_like_a_sorted_list() {
    let call = prop_oneof![
        (0..20u64).prop_map(Call::Push),
        (0..20u64).prop_map(Call::PopDue)
    ];
    let rule = "timers come out earliest first, and only when due";
    property(rule, vec(call, 1..30), |calls| {
        let (scene, mut sorted) = (Scene::new(1), Vec::new());
        for call in calls {
            match call {
                Call::Push(when) => {
                    push_timer(scene.p, scene.timer(when));
                    sorted.push(Nanos(when));
                    sorted.sort();
                }
                Call::PopDue(now) => {
                    let due = sorted.first().is_some_and(|&first| first <= Nanos(now));
                    let got = pop_due(scene.p, Nanos(now)).map(|entry| entry.when);
                    assert_eq!(got, due.then(|| sorted.remove(0)), "{call:?}");
                }
            }
            let top = *sorted.first().unwrap_or(&Nanos::NEVER);
            let earliest = scene.p.timers.earliest.load(Relaxed);
            assert_eq!(earliest, top, "after {call:?}, {EARLIEST}");
        }
    });
}

pub fn pushing_sweeps_out_stopped_timers() {
    let scene = Scene::new(1);
    // The first sweep changes the top from 0 to 1, though the timer being pushed is later than both.
    push_timer(scene.p, alarm(0, None::<fn(&M)>));
    push_timer(scene.p, scene.timer(1));
    for when in 1..=1000 {
        push_timer(scene.p, alarm(when, None::<fn(&M)>));
        let top = scene.p.timers.heap.lock().entries.peek().map(|it| it.when);
        let earliest = scene.p.timers.earliest.load(Relaxed);
        let top = top.unwrap_or(Nanos::NEVER);
        assert_eq!(earliest, top, "a sweep can change the top. {EARLIEST}");
    }
    let kept = scene.p.timers.heap.lock().entries.len();
    assert!(
        kept < 100,
        "the heap kept {kept} of 1,000 stopped timers: `push_timer` must call `sweep`"
    );
}

pub fn run_timers_fires_all_that_are_due_in_order() {
    static FIRED: Mutex<Vec<u64>> = Mutex::new(Vec::new());
    let scene = Scene::new(2);
    let other = scene.sched.p(1);
    for when in [NOW, NOW + 1, NOW - 20, NOW - 10] {
        let note = move |_: &M| FIRED.lock().unwrap().push(when);
        push_timer(other, alarm(when, Some(note)));
    }
    push_timer(other, scene.timer(7));
    let answers = [(); 2].map(|()| run_timers(scene.m, other));
    assert_eq!(
        *FIRED.lock().unwrap(),
        [NOW - 20, NOW - 10, NOW],
        "at {NOW}, every due timer of the P that was passed in fires, earliest first"
    );
    let rule = "called twice, `run_timers` returns whether it fired any";
    assert_eq!(answers, [true, false], "{rule}");
    assert!(
        runqget(scene.p).is_some() && runqempty(other),
        "a sleeper is queued on the P of the M that runs its timer"
    );
}

pub fn run_timers_reads_the_clock_once_at_most() {
    let scene = Scene::new(1);
    let reads = || {
        CLOCK_READS.store(0, SeqCst);
        run_timers(scene.m, scene.p);
        CLOCK_READS.load(SeqCst)
    };
    assert_eq!(reads(), 0, "with no timers, do not read the clock");
    for when in 1..=3 {
        push_timer(scene.p, scene.timer(when));
    }
    let rule = "read the clock once, or a fast ticker could keep the M here for ever";
    assert_eq!(reads(), 1, "{rule}");
}

pub fn a_timer_fires_with_the_heap_unlocked() {
    let scene = Scene::new(1);
    let start_another = |m: &M| {
        assert!(
            !m.p().timers.heap.is_locked(),
            "a timer fired with its heap locked, so a ticker would deadlock starting its next tick"
        );
        push_timer(m.p(), alarm(NOW + 5, Some(|_: &M| {})));
    };
    push_timer(scene.p, alarm(NOW, Some(start_another)));
    run_timers(scene.m, scene.p);
    let earliest = scene.p.timers.earliest.load(Relaxed);
    assert_eq!(earliest, Nanos(NOW + 5), "one timer started another");
}

pub fn an_empty_heap_has_nothing_due() {
    let scene = Scene::new(1);
    let pop = || assert!(pop_due(scene.p, Nanos::NEVER).is_none());
    assert_eq!(
        panic_message(pop),
        None,
        "`pop_due` of an empty heap is None, even when `now` is NEVER, which is also its `top`. Stage 10 empties a heap that way"
    );
}

pub fn a_stopped_timer_hides_no_other() {
    let scene = Scene::new(1);
    push_timer(scene.p, alarm(10, None::<fn(&M)>));
    push_timer(scene.p, scene.timer(20));
    let last = std::iter::from_fn(|| pop_due(scene.p, Nanos(30))).last();
    assert_eq!(
        last.map(|entry| entry.when),
        Some(Nanos(20)),
        "None from `pop_due` means that nothing is due, and a timer was due behind a stopped one"
    );
}
