//! What stage 10 promises: a deadlock is named, and a runtime can be looked into.

use std::thread;
use std::time::Duration;

use harness::{panic_message, run, suspect};
use support::{Chan, Mutex, Steps, Timer, WaitGroup};
use support::{dump, go, gosched, lock_os_thread, num_goroutines, sleep, stats, syscall};

use super::Behaviour;

pub(super) fn behaviours() -> Vec<Behaviour> {
    [
        holds!(10.., also_preempted: every_total_deadlock_is_named, a_slow_wakeup_is_no_deadlock),
        holds!(10..: dump_groups_goroutines_by_state_and_site, stats_count_what_happened),
        holds!(10..: a_locked_threads_changes_stay_on_it, a_locked_goroutine_can_run_a_runtime),
    ]
    .concat()
}

const MOMENT: Duration = Duration::from_millis(2);

fn wait_for_ever() {
    Chan::<()>::new(0).recv();
}

fn every_total_deadlock_is_named(steps: &'static Steps) {
    let programs: [(&str, fn()); 5] = [
        ("a mutex locked twice", || {
            let mutex = Mutex::new(());
            let _both = (mutex.lock(), mutex.lock());
        }),
        ("a timer that was stopped", || {
            let timer = Timer::new(Duration::from_secs(3600));
            timer.stop();
            timer.chan().recv();
        }),
        ("a last sleeper that ends", || {
            go(|| sleep(MOMENT));
            wait_for_ever();
        }),
        ("a last system call that ends", || {
            go(|| syscall(|| thread::sleep(MOMENT)));
            wait_for_ever();
        }),
        ("locked goroutines that wait, and one that ends", || {
            go(lock_os_thread);
            go(|| {
                lock_os_thread();
                wait_for_ever();
            });
            lock_os_thread();
            wait_for_ever();
        }),
    ];
    for (what, program) in programs {
        suspect(&format!("`checkdead` missed the deadlock after {what}"));
        for procs in [1, 4] {
            assert_eq!(
                panic_message(|| run(steps, procs, program)).as_deref(),
                Some("fatal error: all goroutines are asleep - deadlock!"),
                "{what} is a deadlock"
            );
        }
    }
}

/// Every P goes idle again and again, while one goroutine is due back from somewhere.
fn a_slow_wakeup_is_no_deadlock(steps: &'static Steps) {
    let absences: [fn(); 3] = [
        || sleep(MOMENT),
        || syscall(|| thread::sleep(MOMENT)),
        || {
            lock_os_thread();
            sleep(MOMENT);
        },
    ];
    for procs in [1, 4] {
        let ending = panic_message(|| {
            run(steps, procs, move || {
                for absence in absences.repeat(3) {
                    let back = Chan::new(0);
                    let report = back.clone();
                    go(move || {
                        absence();
                        report.send(()).unwrap();
                    });
                    back.recv();
                }
            });
        });
        assert_eq!(ending, None, "a goroutine was still to come back");
    }
}

fn dump_groups_goroutines_by_state_and_site(steps: &'static Steps) {
    let (text, count, line) = run(steps, 1, || {
        go(|| {});
        go(|| sleep(Duration::from_secs(3600)));
        let line = line!() + 2;
        for _ in 0..10 {
            go(wait_for_ever);
        }
        gosched();
        gosched();
        (dump(), num_goroutines(), line)
    });
    let lines = Vec::from_iter(text.lines());
    let groups = Vec::from_iter(
        lines
            .iter()
            .filter_map(|line| Some(line.split_once(" started at ")?.0)),
    );
    assert_eq!(
        groups,
        [
            "10 goroutines [chan receive]",
            "1 goroutine [running]",
            "1 goroutine [sleep]"
        ],
        "the largest group comes first, and a goroutine that has ended is not listed"
    );
    assert!(
        lines[0].contains(&format!("{}:{line}:", file!())),
        "a group names the line that started it: {text}"
    );
    assert_eq!(
        count, 12,
        "`num_goroutines` counts those that have not ended"
    );
}

fn stats_count_what_happened(steps: &'static Steps) {
    let (before, after) = run(steps, 1, || {
        let group = WaitGroup::new();
        for _ in 0..5 {
            let group = group.clone();
            group.add(1);
            go(move || group.done());
        }
        let before = stats();
        group.wait();
        // Locked, it must hand off its P to yield.
        lock_os_thread();
        gosched();
        (before, stats())
    });
    assert_eq!(
        (
            before.procs,
            before.idle_procs,
            before.threads,
            before.goroutines
        ),
        (1, 0, 2, 6),
        "Ps, idle Ps, threads with sysmon, and goroutines"
    );
    assert_eq!(
        (
            after.goroutines,
            after.spawned,
            after.handoffs,
            after.steals
        ),
        (1, 6, 1, 0),
        "goroutines left, goroutines started, handoffs and steals"
    );
}

/// Guards against starting an M from a locked thread, whose signal mask it would inherit.
fn a_locked_threads_changes_stay_on_it(steps: &'static Steps) {
    /// Blocks SIGUSR1 on this thread, and returns whether it was blocked already.
    fn block_signal() -> bool {
        // SAFETY: both sets are locals, and all zeros is the empty set.
        unsafe {
            let [mut set, mut before] = std::mem::zeroed();
            libc::sigaddset(&mut set, libc::SIGUSR1);
            libc::pthread_sigmask(libc::SIG_BLOCK, &set, &mut before);
            libc::sigismember(&before, libc::SIGUSR1) == 1
        }
    }
    let inherited = run(steps, 1, || {
        lock_os_thread();
        block_signal();
        let answer = Chan::new(0);
        let reply = answer.clone();
        go(move || reply.send(block_signal()).unwrap());
        answer.recv()
    });
    let rule = "another goroutine must not run with a locked thread's signal mask";
    assert_eq!(inherited, Some(false), "{rule}");
}

/// Guards against leaving m0 for sysmon to start, in a runtime that has no sysmon yet.
fn a_locked_goroutine_can_run_a_runtime(steps: &'static Steps) {
    let answer = run(steps, 1, move || {
        lock_os_thread();
        syscall(|| run(steps, 1, || 42))
    });
    assert_eq!(answer, 42, "the inner runtime runs its main goroutine");
}
