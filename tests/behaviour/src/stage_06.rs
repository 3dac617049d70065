//! What stage 06 promises, and later stages must keep.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::Duration;

use harness::{panic_message, run, runtime, suspect, wait_until};
use support::{InRuntime, Steps, WaitGroup, go, stats, syscall};

use super::Behaviour;

pub(super) fn behaviours() -> Vec<Behaviour> {
    [
        holds!(6.., also_preempted:
            many_calls_block_at_once_on_one_p,
            a_panic_in_a_call_can_be_caught,
        ),
        holds!(6..:
            threads_are_reused,
            a_returning_call_waits_for_a_p,
            the_thread_limit_is_named,
        ),
    ]
    .concat()
}

/// Runs `work` on `count` goroutines, and waits for them.
fn on_each_of(count: usize, work: impl Fn() + Clone + Send + 'static) {
    let running = WaitGroup::new();
    for _ in 0..count {
        running.add(1);
        let (running, work) = (running.clone(), work.clone());
        go(move || {
            work();
            running.done();
        });
    }
    running.wait();
}

fn many_calls_block_at_once_on_one_p(steps: &'static Steps) {
    const CALLS: usize = 8;
    suspect("a blocked call has kept its P, or the P was handed to nobody");
    let handoffs = run(steps, 1, || {
        let barrier = Arc::new(Barrier::new(CALLS));
        on_each_of(CALLS, move || _ = syscall(|| barrier.wait()));
        stats().handoffs
    });
    assert!(
        handoffs >= CALLS - 1,
        "{CALLS} calls were blocked at once, after only {handoffs} handoffs"
    );
}

/// A call that ends only once another goroutine has had the P.
fn call_that_needs_a_handoff<R>(then: impl FnOnce() -> R) -> R {
    let (ran, has_run) = mpsc::channel();
    go(move || ran.send(()).expect("the call is waiting"));
    syscall(|| has_run.recv().map(|()| then())).expect("the goroutine runs")
}

fn a_panic_in_a_call_can_be_caught(steps: &'static Steps) {
    let outcome = run(steps, 1, || {
        let message = panic_message(|| call_that_needs_a_handoff(|| panic!("in the call")));
        (message, call_that_needs_a_handoff(|| 42))
    });
    assert_eq!(
        outcome,
        (Some("in the call".to_owned()), 42),
        "after a panic in a call, the goroutine has a P again and can make another"
    );
}

fn threads_are_reused(steps: &'static Steps) {
    const CALLS: usize = 12;
    /// The caller, its stand-in, sysmon, and room for Ms that were slow to reach the idle list.
    const ENOUGH: usize = 6;
    let threads = run(steps, 1, || {
        for _ in 0..CALLS {
            call_that_needs_a_handoff(|| {});
            let me = InRuntime::enter().m().handle();
            wait_until("the other Ms are asleep", || {
                (me.sched.allm().into_iter()).all(|m| m == me || harness::is_blocked(m))
            });
        }
        stats().threads
    });
    assert!(
        threads <= ENOUGH,
        "{CALLS} calls, one after another, made {threads} threads: startm must reuse idle Ms"
    );
}

fn a_returning_call_waits_for_a_p(steps: &'static Steps) {
    const PROCS: usize = 2;
    // Only counts: they order nothing.
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    static MOST: AtomicUsize = AtomicUsize::new(0);
    run(steps, PROCS, || {
        on_each_of(6, || {
            for _ in 0..5 {
                syscall(|| thread::sleep(Duration::from_micros(200)));
                MOST.fetch_max(RUNNING.fetch_add(1, Relaxed) + 1, Relaxed);
                thread::yield_now();
                RUNNING.fetch_sub(1, Relaxed);
            }
        })
    });
    let most = MOST.load(Relaxed);
    assert!(
        most <= PROCS,
        "{most} goroutines ran at once on {PROCS} Ps: a call that returns must get a P first"
    );
}

/// Guards against a hang, or a machine full of threads, when calls pile up without end.
fn the_thread_limit_is_named(steps: &'static Steps) {
    const LIMIT: usize = 5;
    let main = || {
        let never_full = Arc::new(Barrier::new(LIMIT + 2));
        on_each_of(LIMIT + 1, move || _ = syscall(|| never_full.wait()));
    };
    // SAFETY: `main` uses no thread-local.
    let message = panic_message(|| unsafe { runtime(steps).max_threads(LIMIT).run(main) });
    let message = message.unwrap_or_default();
    assert!(
        message.contains(&format!("{LIMIT}-thread limit")),
        "the run must end with an error that names the limit, but ended with {message:?}"
    );
}
