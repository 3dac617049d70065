//! 7.6: the signal handler's wait, with the check playing sysmon. The loop is mostly checked by
//! running whole programs, in `tests/behaviour/src/stage_07.rs`.

use std::time::{Duration, Instant};
use std::{mem, thread};

use harness::{allow_seconds, suspect};
use support::Tenure::{Held, Queued};
use support::sync::Relaxed;
use support::{Config, M, Mode, Next, Source, Steps, Tenure};

use super::scene::Scene;
use super::watch::{TENURES, ms, queue_a_g};
use crate::stage::STEPS;
use crate::stage::freeze::{FIRST_WAIT, LONGEST_WAIT, freeze};

/// One call of `freeze`.
#[derive(Debug)]
struct Frozen {
    lasted: Duration,
    sleeps: u128,
    tenure_after: Tenure,
}

fn sleeps_so_far() -> u128 {
    // SAFETY: all zeros is a valid `rusage`, and the call only writes to it.
    unsafe {
        let mut usage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage.ru_nvcsw as u128
    }
}

fn heartbeat(m: &M) {
    m.sched.heartbeat.fetch_add(1, Relaxed);
}

/// Freezes `m` on a thread, does `beat` over and over for `time`, and then does `afterwards`.
fn freeze_during(m: &'static M, time: Duration, beat: fn(&M), afterwards: fn(&M)) -> Frozen {
    let frozen = thread::spawn(|| {
        let (start, before) = (Instant::now(), sleeps_so_far());
        freeze(m);
        Frozen {
            sleeps: sleeps_so_far() - before,
            lasted: start.elapsed(),
            tenure_after: m.tenure.load(Relaxed),
        }
    });
    let start = Instant::now();
    while start.elapsed() < time && !frozen.is_finished() {
        beat(m);
        thread::sleep(FIRST_WAIT / 16);
    }
    afterwards(m);
    frozen.join().expect("freeze does not panic")
}

pub fn only_a_queued_thread_outside_the_runtime_freezes() {
    let not_queued = TENURES.into_iter().filter(|&tenure| tenure != Queued);
    let cases = not_queued.map(|tenure| (Mode::User, tenure));
    for (mode, tenure) in cases.chain([(Mode::Runtime, Queued)]) {
        let scene = Scene::new(1).with_tenure(tenure);
        scene.m.mode.store(mode, Relaxed);
        // The best of several, since a thread can also sleep for a page fault.
        let at_once = (0..10).any(|_| {
            let before = sleeps_so_far();
            freeze(scene.m);
            sleeps_so_far() == before
        });
        assert!(
            at_once,
            "freeze must return at once in {mode:?} mode, when {tenure:?}"
        );
        assert_eq!(scene.tenure(), tenure, "freeze changes nothing");
    }
}

pub fn stays_frozen_while_the_heart_beats() {
    allow_seconds(10);
    suspect("freeze does not return when its tenure stops being Queued");
    let mut fault = String::new();
    // On a busy machine the check itself may miss a beat, and a thaw is then right. So try again.
    for _ in 0..40 {
        let scene = Scene::new(1).with_tenure(Queued);
        let frozen = freeze_during(scene.m, ms(70), heartbeat, |m| {
            m.tenure.store(Held, Relaxed);
            m.tenure_changed();
        });
        let most = 7 + frozen.lasted.as_millis() / LONGEST_WAIT.as_millis();
        let rule = match frozen.sleeps {
            _ if frozen.tenure_after == Queued => "stay frozen while the heartbeat moves",
            0..3 => "sleep in wait_while_queued, at first for only FIRST_WAIT",
            sleeps if sleeps > most => "sleep twice as long each time",
            _ => return,
        };
        fault = format!("freeze must {rule}, but with 70 ms of heartbeats: {frozen:?}");
    }
    panic!("{fault}");
}

/// Cuts each sleep short, so that dozens of doublings go by in a moment. Then the heart stops, and
/// the last sleep runs its whole length.
pub fn sleeps_grow_to_the_longest_wait() {
    const BEATING: Duration = Duration::from_millis(25);
    allow_seconds(4);
    suspect("freeze's sleeps go on doubling past LONGEST_WAIT, or it never thaws");
    let beat_and_wake = |m: &M| {
        heartbeat(m);
        m.tenure_changed();
    };
    // As above, a missed beat thaws a right answer early. And a busy machine can make one short
    // sleep look long, so it takes three.
    let long_ones = (0..40).filter(|_| {
        let scene = Scene::new(1).with_tenure(Queued);
        freeze_during(scene.m, BEATING, beat_and_wake, |_| {}).lasted >= BEATING / 2 + LONGEST_WAIT
    });
    let slept_the_longest = long_ones.take(3).count() == 3;
    assert!(
        slept_the_longest,
        "freeze must sleep twice as long each time, up to LONGEST_WAIT, but its sleeps stay short"
    );
}

/// Guards against a deadlock on a lock that the frozen thread holds.
pub fn thaws_when_the_heartbeat_stops() {
    suspect("freeze never thaws: compare the heartbeat before and after each sleep");
    for beating in [0, 10, 20] {
        let scene = Scene::new(1).with_tenure(Queued);
        let frozen = freeze_during(scene.m, ms(beating), heartbeat, |_| {});
        assert_eq!(
            frozen.tenure_after, Queued,
            "a thawed thread is still queued"
        );
        assert!(
            frozen.lasted >= FIRST_WAIT,
            "freeze gives the heartbeat FIRST_WAIT to move, but returned after {:?}",
            frozen.lasted
        );
    }
}

pub fn the_loop_sends_its_p_to_a_tied_g() {
    const FINDS_ONLY_THE_TIED_G: Steps = Steps {
        find_runnable: |m| {
            m.p.load(Relaxed)?;
            let mut gs = m.sched.allgs();
            let tied = gs.find(|g| g.lockedm.load(Relaxed).is_some())?;
            Some(Next::new(tied, Source::Global))
        },
        execute: |_, _| {
            panic!("a G whose lockedm is set goes to startlockedm, and is not executed")
        },
        ..STEPS
    };
    let scene = Scene::on(&FINDS_ONLY_THE_TIED_G, Config::with_procs(1)).lost();
    (STEPS.schedule)(scene.picked_by_another_m());
    let p = scene.held_p();
    assert_eq!(
        p,
        Some(scene.p),
        "startlockedm sends the P to the G's own M"
    );
}

pub fn the_loop_ends_with_the_program() {
    const RUNS_NOTHING: Steps = Steps {
        execute: |_, _| panic!("as in stage 02, the loop runs no G once the program is_exiting"),
        ..STEPS
    };
    let scene = Scene::on(&RUNS_NOTHING, Config::with_procs(1));
    queue_a_g(scene.p);
    scene.sched.finish();
    (STEPS.schedule)(scene.m);
}
