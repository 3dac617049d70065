//! What stage 01 promises, and later stages must keep.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;

use harness::{panic_message, run, stage_number};
use support::{Goid, Steps, getg, getm, go, gosched};

use super::Behaviour;

pub(super) fn behaviours() -> Vec<Behaviour> {
    [
        holds!(1.., also_preempted:
            every_goroutine_runs_once_under_its_own_number,
            a_panic_ends_the_run,
        ),
        holds!(1..: dead_gs_are_reused),
        holds!(1..=9: a_call_made_too_early_names_its_stage),
    ]
    .concat()
}

/// Keeps the program alive until `done`. Stage 01 cannot yield, but drains its queue after main.
fn stay_until(done: impl Fn() -> bool) {
    while stage_number() > 1 && !done() {
        gosched();
    }
}

fn goid() -> Goid {
    getg().expect("this is a goroutine").goid()
}

fn every_goroutine_runs_once_under_its_own_number(steps: &'static Steps) {
    const COUNT: usize = 200;
    static ENDED: AtomicUsize = AtomicUsize::new(0);
    let (report, reports) = mpsc::channel();
    let main = run(steps, 1, move || {
        for _ in 0..COUNT {
            let report = report.clone();
            go(move || {
                report.send(goid()).unwrap();
                ENDED.fetch_add(1, Relaxed);
            });
        }
        stay_until(|| ENDED.load(Relaxed) == COUNT);
        goid()
    });
    assert_eq!(main, Goid(1), "the main goroutine is number 1");
    let mut goids: Vec<_> = reports.try_iter().chain([main]).collect();
    assert_eq!(goids.len(), COUNT + 1, "every goroutine runs once");
    goids.sort();
    goids.dedup();
    assert_eq!(goids.len(), COUNT + 1, "no two goroutines share a number");
}

fn a_panic_ends_the_run(steps: &'static Steps) {
    let message = panic_message(|| {
        run(steps, 1, || {
            go(|| panic!("on purpose"));
            stay_until(|| false);
        })
    });
    let rule = "a panic that no goroutine catches comes out of `run`";
    assert_eq!(message.as_deref(), Some("on purpose"), "{rule}");
}

fn dead_gs_are_reused(steps: &'static Steps) {
    static RECORDS: AtomicUsize = AtomicUsize::new(0);
    fn relay(left: usize) {
        match left {
            0 => RECORDS.store(getm().unwrap().sched.allgs().count(), Relaxed),
            _ => go(move || relay(left - 1)),
        }
    }
    run(steps, 1, || {
        relay(300);
        stay_until(|| RECORDS.load(Relaxed) > 0);
    });
    let records = RECORDS.load(Relaxed);
    assert!(
        (2..=3).contains(&records),
        "300 goroutines, each started by the one before, used {records} Gs. Main's and two more \
         are enough, if ended Gs go in the pool and new goroutines are taken from it"
    );
}

fn a_call_made_too_early_names_its_stage(steps: &'static Steps) {
    // A timer that is due already would not need the stage.
    const HOUR: Duration = Duration::from_secs(3600);
    // Each call, with the stages that lack it. On stage 01, what a timer lacks first is waiting.
    let calls: [(_, _, fn()); 6] = [
        (1..2, "gosched", gosched),
        (1..2, "recv", || _ = support::Chan::<()>::new(0).recv()),
        (1..6, "syscall", || support::syscall(|| {})),
        (2..9, "after", || _ = support::after(HOUR).recv()),
        (2..9, "sleep", || support::sleep(HOUR)),
        (1..10, "lock_os_thread", support::lock_os_thread),
    ];
    for (early, name, call) in calls
        .into_iter()
        .filter(|it| it.0.contains(&stage_number()))
    {
        let stage = early.end;
        let message = panic_message(|| run(steps, 1, call));
        assert!(
            (message.as_ref()).is_some_and(|it| it.contains(&format!("needs stage {stage:02}"))),
            "{name} should panic, saying that it needs stage {stage:02}. The panic: {message:?}"
        );
    }
}
