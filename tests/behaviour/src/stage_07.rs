//! What stage 07 promises, and later stages must keep.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use harness::{allow_seconds, cpu_time, run, runtime, suspect, wait_until};
use support::{Chan, Config, Steps, Tenure, WaitGroup, getm, go, gosched, stats, syscall};

use super::Behaviour;

pub(super) fn behaviours() -> Vec<Behaviour> {
    holds!(7..:
        a_bare_loop_starves_nobody,
        an_unwrapped_sleep_starves_nobody,
        an_unwrapped_pipe_read_starves_nobody,
        a_contended_std_mutex_starves_nobody,
        a_runnext_chain_shares_one_slice,
        a_hog_without_a_p_is_frozen,
        long_computations_stay_under_the_thread_limit,
        an_unwinding_goroutine_keeps_its_thread,
        a_quick_syscall_keeps_its_p,
        a_slow_syscall_is_retaken,
        sysmon_hibernates_and_wakes,
        a_late_done_cannot_end_the_next_wait,
    )
}

const SHORT: Duration = Duration::from_millis(1);

/// Runs `main` on one P, with time slices on.
fn run_sliced<T: Send + 'static>(
    steps: &'static Steps,
    slice: Duration,
    change: fn(&mut Config),
    main: impl FnOnce() -> T + Send + 'static,
) -> T {
    suspect("in schedule, a G whose lockedm is set must go to startlockedm, and not be run");
    let runtime = runtime(steps).preempt(true).time_slice(slice);
    // SAFETY: no goroutine here holds on to a thread-local.
    unsafe { runtime.configure(change).run(main) }
}

/// Starts `work`, which does not yield, and returns once the caller has had a turn after it.
fn get_past(work: impl FnOnce() + Send + 'static) {
    let started = Arc::new(AtomicBool::new(false));
    let flag = started.clone();
    go(move || {
        flag.store(true, SeqCst);
        work();
    });
    while !started.load(SeqCst) {
        gosched();
    }
}

fn spin_forever() {
    #[allow(clippy::empty_loop)]
    loop {}
}

fn assert_retaken(retakes: usize) {
    assert!(retakes > 0, "the only P can have come back only by retake");
}

fn a_bare_loop_starves_nobody(steps: &'static Steps) {
    assert_retaken(run_sliced(
        steps,
        SHORT,
        |_| {},
        || {
            get_past(spin_forever);
            (0..5).for_each(|_| gosched());
            stats().retakes
        },
    ));
}

fn an_unwrapped_sleep_starves_nobody(steps: &'static Steps) {
    assert_retaken(run_sliced(
        steps,
        SHORT,
        |_| {},
        || {
            get_past(|| thread::sleep(Duration::MAX));
            stats().retakes
        },
    ));
}

fn an_unwrapped_pipe_read_starves_nobody(steps: &'static Steps) {
    let read = run_sliced(
        steps,
        SHORT,
        |_| {},
        || {
            let (mut reader, mut writer) = io::pipe().unwrap();
            let result = Chan::new(0);
            let report = result.clone();
            get_past(move || {
                let mut byte = [0];
                let count = reader.read(&mut byte).map_err(|error| error.kind());
                report.send((count, byte)).unwrap();
            });
            writer.write_all(&[7]).unwrap();
            result.recv()
        },
    );
    assert_eq!(
        read,
        Some((Ok(1), [7])),
        "the read ends as if nothing had happened"
    );
}

fn a_contended_std_mutex_starves_nobody(steps: &'static Steps) {
    static VALUE: Mutex<u32> = Mutex::new(0);
    let seen = run_sliced(
        steps,
        SHORT,
        |_| {},
        || {
            let result = Chan::new(0);
            let report = result.clone();
            let mut value = VALUE.lock().unwrap();
            get_past(move || {
                let seen = *VALUE.lock().unwrap();
                report.send(seen).unwrap();
            });
            *value = 7;
            drop(value);
            result.recv()
        },
    );
    assert_eq!(seen, Some(7), "the waiter gets the lock after its holder");
}

/// Guards against runnext starvation: two goroutines that wake each other never reach the ring.
fn a_runnext_chain_shares_one_slice(steps: &'static Steps) {
    static THIRD_RAN: AtomicBool = AtomicBool::new(false);
    let by_the_flag_alone = |config: &mut Config| config.async_preempt = false;
    let slices = run_sliced(steps, 5 * SHORT, by_the_flag_alone, || {
        suspect("a G from runnext must inherit the slice, and the request to end it");
        let (ping, pong) = (Chan::new(0), Chan::new(0));
        let (pinged, reply) = (ping.clone(), pong.clone());
        go(|| THIRD_RAN.store(true, SeqCst));
        go(move || pinged.iter().for_each(|()| reply.send(()).unwrap()));
        let p = getm().unwrap().sched.p(0);
        let mut slices = BTreeSet::new();
        while !THIRD_RAN.load(SeqCst) {
            slices.insert(p.schedtick.load(SeqCst));
            ping.send(()).unwrap();
            pong.recv();
        }
        slices.len()
    });
    assert!(slices <= 4, "the third G waited for {slices} time slices");
}

fn a_hog_without_a_p_is_frozen(steps: &'static Steps) {
    harness::Need::CpuTimer.require();
    allow_seconds(5);
    run_sliced(
        steps,
        10 * SHORT,
        |_| {},
        || {
            let (sender, hogs) = mpsc::channel();
            for sender in [sender.clone(), sender] {
                get_past(move || {
                    sender.send(getm().unwrap()).unwrap();
                    spin_forever();
                });
            }
            syscall(|| {
                let hogs = Vec::from_iter(hogs.iter().take(2));
                for m in hogs {
                    wait_until("SIGURG has put a queued hog's thread to sleep", || {
                        m.tenure.load(SeqCst) == Tenure::Queued && harness::is_blocked(m)
                    });
                    wait_until("that hog has a P again", || m.p.load(SeqCst).is_some());
                }
            });
        },
    );
}

fn long_computations_stay_under_the_thread_limit(steps: &'static Steps) {
    const JOBS: usize = 30;
    static FINISHED: AtomicUsize = AtomicUsize::new(0);
    allow_seconds(5);
    let few_threads = |config: &mut Config| config.max_threads = 20;
    run_sliced(steps, SHORT / 10, few_threads, || {
        let jobs = WaitGroup::new();
        jobs.add(JOBS);
        for jobs in vec![jobs.clone(); JOBS] {
            go(move || {
                let used = || cpu_time(libc::CLOCK_THREAD_CPUTIME_ID).unwrap();
                let end = used() + 8 * SHORT;
                while used() < end {}
                FINISHED.fetch_add(1, SeqCst);
                jobs.done();
            });
        }
        jobs.wait();
    });
    assert_eq!(FINISHED.load(SeqCst), JOBS, "every computation finishes");
}

/// Waits in each possible way while it is dropped, and notes whether it was disturbed.
struct WaitsInDrop<'a> {
    visitor: Chan<bool>,
    undisturbed: &'a mut bool,
}

impl Drop for WaitsInDrop<'_> {
    fn drop(&mut self) {
        let tid = support::os::gettid;
        let home = tid();
        for _ in 0..10 {
            gosched();
            let visitor_was_panicking = self.visitor.recv() == Some(true);
            syscall(|| thread::sleep(SHORT / 4));
            *self.undisturbed &= tid() == home && is_panicking() && !visitor_was_panicking;
        }
    }
}

/// Never inlined, so that it reads the count of the thread that it is on now.
#[inline(never)]
fn is_panicking() -> bool {
    thread::panicking()
}

/// Guards against a thread's panic count leaking into another goroutine, or being left behind.
fn an_unwinding_goroutine_keeps_its_thread(steps: &'static Steps) {
    suspect(
        "schedule must send a G that is panicking to switch_out_tied, and run what that returns",
    );
    for procs in [1, 2] {
        let (undisturbed, poisoned) = run(steps, procs, || {
            let (lock, visitor) = (Mutex::new(()), Chan::new(0));
            let report = visitor.clone();
            go(move || while report.send(is_panicking()).is_ok() {});
            let mut undisturbed = true;
            let _caught = panic::catch_unwind(AssertUnwindSafe(|| {
                let _held = lock.lock().unwrap();
                let undisturbed = &mut undisturbed;
                let _waits = WaitsInDrop {
                    visitor,
                    undisturbed,
                };
                panic::resume_unwind(Box::new(()));
            }));
            (undisturbed && !is_panicking(), lock.is_poisoned())
        });
        assert!(
            undisturbed,
            "a G that switches out while unwinding must keep its thread to itself, by \
             switch_out_tied: thread::panicking() was wrong in it or in another G"
        );
        assert!(poisoned, "a std Mutex that is held in a panic is poisoned");
    }
}

fn a_quick_syscall_keeps_its_p(steps: &'static Steps) {
    let kept = run(steps, 1, || {
        // Any one call may lose its core halfway, and then it really is slow.
        (0..200).any(|_| {
            let before = stats().handoffs;
            (0..50).for_each(|_| syscall(|| {}));
            stats().handoffs == before
        })
    });
    assert!(
        kept,
        "50 quick system calls in a row should need no handoff"
    );
}

fn a_slow_syscall_is_retaken(steps: &'static Steps) {
    assert_retaken(run(steps, 1, || {
        let (sender, receiver) = mpsc::channel();
        go(move || sender.send(()).unwrap());
        syscall(|| receiver.recv()).unwrap();
        stats().retakes
    }));
}

fn sysmon_hibernates_and_wakes(steps: &'static Steps) {
    run_sliced(
        steps,
        SHORT,
        |_| {},
        || {
            let sched = getm().unwrap().sched;
            syscall(|| wait_until("sysmon hibernates", || sched.lock().sysmon_asleep));
            suspect("sysmon did not wake when a P became busy");
            get_past(spin_forever);
        },
    );
}

/// Guards against a worker that is preempted between counting a wait group down to zero and waking
/// its waiters, by when the group is in use again.
fn a_late_done_cannot_end_the_next_wait(steps: &'static Steps) {
    static FINISHED: AtomicBool = AtomicBool::new(false);
    let waited = run(steps, 1, || {
        let group = WaitGroup::new();
        let (first, second) = (group.clone(), group.clone());
        group.add(1);
        get_past(move || {
            getm().unwrap().tenure.store(Tenure::Wanted, SeqCst);
            first.done();
        });
        group.wait();
        group.add(1);
        go(move || {
            (0..3).for_each(|_| gosched());
            FINISHED.store(true, SeqCst);
            second.done();
        });
        group.wait();
        FINISHED.load(SeqCst)
    });
    assert!(waited, "`wait` returned while the count was 1");
}
