//! What stage 04 promises, and later stages must keep: Go's order on one P, and many Ps.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};

use harness::oracle::{generated_scenarios_run_in_gos_order, open_scenarios_run_in_gos_order};
use harness::{run, suspect, wait_until};
use support::{Chan, Steps, WaitGroup, getm, go, gosched, goyield};

use super::Behaviour;

pub(super) fn behaviours() -> Vec<Behaviour> {
    [
        holds!(4..:
            a_busy_ring_does_not_starve_the_global_queue,
            open_scenarios_run_in_gos_order,
            generated_scenarios_run_in_gos_order,
        ),
        holds!(4.., also_preempted:
            a_g_that_changes_thread_sees_its_new_m,
            every_g_runs_once_on_many_ps,
            every_value_arrives_once_on_many_ps,
        ),
        holds!(4..=5: a_p_with_nothing_to_do_is_reported_idle),
    ]
    .concat()
}

const LOST: &str = "a runnable G was lost, or an M slept while the global queue had work.";

fn a_busy_ring_does_not_starve_the_global_queue(steps: &'static Steps) {
    static TURNS: AtomicUsize = AtomicUsize::new(0);
    let longest = run(steps, 1, || {
        go(|| {
            while TURNS.fetch_add(1, Relaxed) < 1_000 {
                goyield();
            }
        });
        let waits = (0..5).map(|_| {
            let before = TURNS.load(Relaxed);
            gosched();
            TURNS.load(Relaxed) - before
        });
        waits.max().unwrap()
    });
    assert!(
        longest <= 61,
        "a G at the front of the global queue waited for {longest} turns of a G in the ring. \
         The 61 check allows at most 61"
    );
}

/// Checks that the runtime knows which thread it is on, and returns that thread's id.
#[inline(always)] // So that the compiler has every chance to reuse a thread-local's address.
fn this_thread() -> libc::pid_t {
    let tid = support::os::gettid();
    assert_eq!(
        getm().and_then(|m| m.thread.tid()),
        Some(tid),
        "getm() must be the M of the thread that the goroutine is on now"
    );
    tid
}

/// Guards against the compiler caching a thread-local's address across a switch, which is likeliest
/// under `--release`. It also shows that a second P takes work while the first one's thread is held.
fn a_g_that_changes_thread_sees_its_new_m(steps: &'static Steps) {
    suspect(LOST);
    run(steps, 2, || {
        let mut moves = 0;
        while moves < 20 {
            let (release, released) = mpsc::channel::<()>();
            let holding = Arc::new(AtomicBool::new(false));
            let flag = holding.clone();
            go(move || {
                flag.store(true, Relaxed);
                // This blocks the thread, so the main goroutine can only carry on on another.
                released.recv().expect_err("nothing is sent");
            });
            while !holding.load(Relaxed) {
                let before = this_thread();
                gosched();
                moves += usize::from(this_thread() != before);
            }
            drop(release);
        }
    });
}

fn every_g_runs_once_on_many_ps(steps: &'static Steps) {
    const GS: usize = 1_000;
    suspect(LOST);
    for procs in [2, 8] {
        let runs = Arc::new([const { AtomicUsize::new(0) }; GS]);
        let counts = runs.clone();
        run(steps, procs, move || {
            let all = WaitGroup::new();
            all.add(GS);
            for index in 0..GS {
                let (all, counts) = (all.clone(), counts.clone());
                go(move || {
                    [gosched, goyield][index % 2]();
                    counts[index].fetch_add(1, Relaxed);
                    all.done();
                });
            }
            all.wait();
        });
        let odd_one = runs.iter().position(|count| count.load(Relaxed) != 1);
        assert_eq!(odd_one, None, "a G that did not run once, on {procs} Ps");
    }
}

fn every_value_arrives_once_on_many_ps(steps: &'static Steps) {
    const PAIRS: usize = 4;
    const EACH: usize = 200;
    suspect(LOST);
    for capacity in [0, 3] {
        let mut received = run(steps, 4, move || {
            let (values, reports) = (Chan::new(capacity), Chan::new(0));
            for pair in 0..PAIRS {
                let (tx, rx, report) = (values.clone(), values.clone(), reports.clone());
                go(move || {
                    for value in pair * EACH..(pair + 1) * EACH {
                        tx.send(value).unwrap();
                        // Until stage 05, only the global queue spreads Gs over the Ps.
                        gosched();
                    }
                });
                go(move || (report.send(Vec::from_iter(rx.iter().take(EACH)))).unwrap());
            }
            reports.iter().take(PAIRS).flatten().collect::<Vec<_>>()
        });
        received.sort_unstable();
        assert!(
            received.into_iter().eq(0..PAIRS * EACH),
            "a channel of capacity {capacity} lost a value, or delivered one twice"
        );
    }
}

fn a_p_with_nothing_to_do_is_reported_idle(steps: &'static Steps) {
    run(steps, 2, || {
        let sched = getm().unwrap().sched;
        wait_until(
            "one P is running, and the other is on the idle list",
            || {
                let report = sched.report();
                let expected = ["idle Ps: 1;", ": Running; M", ": Idle; M"];
                expected.iter().all(|text| report.contains(text))
            },
        );
    });
}
