//! The end of a run, with goroutines that are unwinding, locked or growable still under way.

use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use gmp::{Chan, Runtime, WaitGroup, go, gosched};
use scopeguard::defer;
use solution_10 as gmp;
use support::Nanos;

/// Runs `main`, and returns the message that `run` panicked with, if any. A hang is a failure.
pub fn failure(runtime: Runtime, main: impl FnOnce() + Send + 'static) -> Option<String> {
    let (sender, outcome) = mpsc::channel();
    thread::spawn(move || {
        // SAFETY: no goroutine here uses a thread-local.
        let run = AssertUnwindSafe(|| unsafe { runtime.run(main) });
        sender.send(panic::catch_unwind(run))
    });
    let outcome = outcome.recv_timeout(Duration::from_secs(120));
    let payload = outcome.expect("`run` returns").err()?;
    Some(*payload.downcast().expect("the payload is a String"))
}

pub fn on(procs: usize) -> Runtime {
    Runtime::new().procs(procs)
}

/// The two ways to begin a panic. The second does not call the panic hook.
const WAYS_TO_PANIC: [fn(); 2] = [
    || panic::panic_any("boom".to_owned()),
    || panic::resume_unwind(Box::new("boom".to_owned())),
];

#[test]
fn a_panic_that_lets_main_return_is_reported() {
    for (procs, boom) in [1, 2, 4].into_iter().zip(WAYS_TO_PANIC.into_iter().cycle()) {
        let main = move || {
            let group = WaitGroup::new();
            group.add(1);
            let done = group.clone();
            go(move || {
                let _slow_to_drop = vec![String::from("text"); 200_000];
                defer!((0..3).for_each(|_| gosched()));
                defer!(done.done());
                boom();
            });
            group.wait();
        };
        assert_eq!(failure(on(procs), main).as_deref(), Some("boom"));
    }
}

#[test]
fn so_is_one_that_never_calls_the_runtime_or_is_in_a_system_call() {
    for in_syscall in [false, true] {
        let main = move || {
            let (sender, hung_up) = mpsc::channel::<()>();
            let work = move || {
                let _slow_to_drop = vec![String::from("text"); 200_000];
                let _sender = sender;
                WAYS_TO_PANIC[0]();
            };
            go(move || {
                if in_syscall {
                    gmp::syscall(work)
                } else {
                    work()
                }
            });
            gmp::syscall(|| hung_up.recv()).unwrap_err();
        };
        assert_eq!(failure(on(2), main).as_deref(), Some("boom"));
    }
}

#[test]
fn a_panic_that_is_caught_is_no_failure() {
    static IS_OVER: AtomicBool = AtomicBool::new(false);
    let main = || {
        let unwinding = Chan::new(0);
        for boom in WAYS_TO_PANIC {
            let report = unwinding.clone();
            go(move || {
                let _ = panic::catch_unwind(AssertUnwindSafe(|| {
                    defer!(report.send(()).unwrap());
                    boom();
                }));
                // From here on it never calls the runtime, so nothing says that it has recovered.
                while !IS_OVER.load(SeqCst) {
                    thread::sleep(Duration::from_millis(1));
                }
            });
            unwinding.recv();
        }
    };
    assert_eq!(failure(on(2), main), None);
    IS_OVER.store(true, SeqCst);
}

#[test]
fn an_unwinding_that_never_ends_is_named() {
    static SECONDS: AtomicU64 = AtomicU64::new(0);
    let racing_clock = || Nanos(0) + Duration::from_secs(SECONDS.fetch_add(1, SeqCst));
    let runtime = on(1).configure(|config| config.clock = racing_clock);
    let message = failure(runtime.preempt(false), || {
        let unwinding = Chan::new(0);
        let report = unwinding.clone();
        go(move || {
            defer!(while report.send(()).is_ok() {});
            WAYS_TO_PANIC[1]();
        });
        unwinding.recv();
    });
    assert!(message.unwrap().contains("is still unwinding"));
}

#[test]
fn locked_goroutines_that_share_a_channel_do_not_hang_the_end() {
    for round in 0..200 {
        let main = move || {
            let chan = Chan::new(0);
            for (index, chan) in vec![chan.clone(); 6].into_iter().enumerate() {
                go(move || {
                    gmp::lock_os_thread();
                    loop {
                        match index % 2 {
                            0 => chan.send(()).unwrap(),
                            _ => chan.recv().unwrap(),
                        }
                    }
                });
            }
            chan.iter().take(1 + round % 8).for_each(drop);
        };
        assert_eq!(failure(on(4), main), None);
    }
}

static HAS_LENT: AtomicBool = AtomicBool::new(false);
static RUN_HAS_RETURNED: AtomicBool = AtomicBool::new(false);
static STILL_INTACT: std::sync::OnceLock<bool> = std::sync::OnceLock::new();

fn lend_a_local(_: usize, _: usize) -> usize {
    let data = [7u8; 4096];
    thread::scope(|scope| {
        scope.spawn(|| {
            HAS_LENT.store(true, SeqCst);
            while !RUN_HAS_RETURNED.load(SeqCst) {
                thread::yield_now();
            }
            // If the lender's thread has ended, these are given its stack, and overwrite it.
            for _ in 0..8 {
                let fill = || black_box(&mut [0u8; 256 << 10]).len();
                thread::spawn(fill).join().unwrap();
            }
            STILL_INTACT.set(black_box(&data).iter().all(|&byte| byte == 7))
        });
        loop {
            gmp::num_goroutines();
        }
    })
}

gmp::growable! {
    fn call_the_lender() locals(result: word) {
        result = rust lend_a_local(0, 0);
    }
}

#[test]
fn rust_called_by_a_growable_goroutine_keeps_its_frames() {
    let main = || {
        gmp::go_growable(call_the_lender, []);
        while !HAS_LENT.load(SeqCst) {
            gosched();
        }
    };
    assert_eq!(failure(on(2), main), None);
    RUN_HAS_RETURNED.store(true, SeqCst);
    assert!(STILL_INTACT.wait(), "the borrowed array was overwritten");
}
