//! What stage 02 promises, and later stages must keep.

use std::backtrace::Backtrace;
use std::ffi::c_char;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::{io, panic, ptr, thread};

use harness::{allow_seconds, expect_abort, panic_message, run, runtime, skip};
use support::os::memory::page_size;
use support::{Chan, Steps, WaitGroup, getg, go, gosched, goyield};

use super::Behaviour;

pub(super) fn behaviours() -> Vec<Behaviour> {
    [
        holds!(2.., also_preempted:
            locals_survive_a_yield,
            a_caught_panic_harms_nobody,
            an_abandoned_goroutine_keeps_its_frames,
        ),
        holds!(2..:
            a_backtrace_ends_at_the_goroutines_entry,
            an_overflow_names_its_goroutine,
            a_huge_frame_cannot_jump_the_guard,
        ),
        // Later stages cut their stacks with the same code, and this check is a heavy one.
        holds!(2..=2: many_stacks_are_guarded_or_refused),
        // With one thread, nothing to run means a deadlock. Stage 10 learns to see it again.
        holds!(2..=3: a_deadlock_is_named),
    ]
    .concat()
}

/// Runs `work` in a new goroutine, and waits for its result.
fn in_a_goroutine<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let result = Chan::new(1);
    let sender = result.clone();
    go(move || _ = sender.send(work()));
    result.recv().expect("nobody closes it")
}

fn wait_forever() {
    Chan::<()>::new(0).recv();
}

fn locals_survive_a_yield(steps: &'static Steps) {
    fn sum_down(n: usize, pause: fn()) -> usize {
        let mine = black_box([n; 8]);
        pause();
        let below = if n == 0 { 0 } else { sum_down(n - 1, pause) };
        pause();
        below + black_box(mine)[7]
    }
    run(steps, 1, || {
        let done = WaitGroup::new();
        for (n, pause) in (0..20).zip([gosched, goyield].into_iter().cycle()) {
            let done = done.clone();
            done.add(1);
            go(move || {
                let rule = "a goroutine's frames are its own, however often it pauses";
                assert_eq!(sum_down(n, pause), n * (n + 1) / 2, "{rule}");
                done.done();
            });
        }
        done.wait();
    });
}

fn a_caught_panic_harms_nobody(steps: &'static Steps) {
    let caught = run(steps, 1, || {
        in_a_goroutine(|| {
            let outcome = panic::catch_unwind(|| {
                gosched();
                panic::resume_unwind(Box::new(42));
            });
            gosched();
            outcome.unwrap_err().downcast::<i32>().ok()
        })
    });
    let rule = "a goroutine can catch its own panic, and carry on";
    assert_eq!(caught, Some(Box::new(42)), "{rule}");
}

/// Guards against freeing the stack of an unfinished goroutine, which a scoped thread may borrow.
fn an_abandoned_goroutine_keeps_its_frames(steps: &'static Steps) {
    static DROPPED: AtomicBool = AtomicBool::new(false);
    struct Local([u64; 64]);
    impl Drop for Local {
        fn drop(&mut self) {
            DROPPED.store(true, Relaxed);
        }
    }
    let (ask, asked) = mpsc::channel();
    let (answer, answered) = mpsc::channel();
    run(steps, 1, move || {
        let lent = Chan::new(1);
        let announce = lent.clone();
        go(move || {
            let local = &Local(black_box([7; 64]));
            thread::scope(|scope| {
                scope.spawn(move || {
                    asked.recv().unwrap();
                    answer.send(local.0.to_vec()).unwrap();
                });
                announce.send(()).unwrap();
                wait_forever();
            });
        });
        lent.recv();
    });
    ask.send(()).unwrap();
    let rule = "an abandoned goroutine's stack must outlive the run, unchanged";
    assert_eq!(answered.recv(), Ok(vec![7; 64]), "{rule}");
    assert!(
        !DROPPED.load(Relaxed),
        "an abandoned goroutine's locals were dropped"
    );
}

/// Guards against an unwinder that runs past the first frame, into an earlier goroutine's data.
fn a_backtrace_ends_at_the_goroutines_entry(steps: &'static Steps) {
    #[inline(never)]
    fn the_users_function() -> Backtrace {
        black_box(Backtrace::force_capture())
    }
    fn own_stack() -> support::Stack {
        getg().and_then(|g| g.stack.get()).expect("it has a stack")
    }
    allow_seconds(10); // Finding the functions' names is slow.
    let trace = run(steps, 1, || {
        let used = in_a_goroutine(own_stack);
        gosched();
        // SAFETY: that goroutine has ended, and its stack is mapped and waits in our P's cache.
        unsafe { ptr::with_exposed_provenance_mut::<u8>(used.hi() - 8192).write_bytes(0xa5, 8192) };
        let (stack, trace) = in_a_goroutine(|| (own_stack(), the_users_function()));
        assert_eq!(
            stack, used,
            "an ended goroutine's stack is the next to be used"
        );
        trace
    });
    let text = trace.to_string();
    let mut frames = text.lines().filter(|line| !line.trim().starts_with("at "));
    assert!(
        text.contains("the_users_function")
            && frames
                .next_back()
                .is_some_and(|last| last.contains("goexit")),
        "a backtrace should name the goroutine's functions, and end at goexit:\n{text}"
    );
}

fn overflow<const FRAME: usize>(steps: &'static Steps) {
    fn recurse<const FRAME: usize>() -> u8 {
        let mut frame = [0; FRAME];
        if black_box(&mut frame)[0] == 0 {
            frame[0] = recurse::<FRAME>();
        }
        black_box(&frame)[0]
    }
    // The message comes only for a fault in the goroutine's own guard page. Main's stack lies
    // just beyond that, so this also shows that the neighbour was not reached.
    expect_abort(&["stack overflow", "goroutine 2 "], || {
        run(steps, 1, || in_a_goroutine(recurse::<FRAME>))
    });
}

/// Guards against an overflow that ends in a bare segmentation fault.
fn an_overflow_names_its_goroutine(steps: &'static Steps) {
    overflow::<64>(steps);
}

/// Guards against a frame that is larger than the guard page, and lands beyond it.
fn a_huge_frame_cannot_jump_the_guard(steps: &'static Steps) {
    overflow::<100_000>(steps);
}

/// Guards against guard pages that use up the process's mappings, or are silently left out.
fn many_stacks_are_guarded_or_refused(steps: &'static Steps) {
    /// Without guard markers, this takes more than the usual limit of 65,530 mappings.
    const COUNT: usize = 34_000;
    if page_size() > 4096 {
        skip("with pages larger than 4 KiB, so many stacks take too much memory");
    }
    allow_seconds(20);
    let main = || {
        let (started, gate) = (WaitGroup::new(), Chan::<()>::new(0));
        for _ in 0..COUNT {
            let (started, gate) = (started.clone(), gate.clone());
            started.add(1);
            go(move || {
                let stack = getg().and_then(|g| g.stack.get()).expect("it has a stack");
                assert!(faults(stack.lo() - 1), "a stack has no guard page");
                started.done();
                gate.recv();
            });
        }
        started.wait();
    };
    // SAFETY: these goroutines hold no thread-local.
    let refusal = panic_message(|| unsafe { runtime(steps).stack_size(64 << 10).run(main) });
    assert!(
        (refusal.as_ref()).is_none_or(|it| it.contains("vm.max_map_count")),
        "all the goroutines should start, or the error should name the limit: {refusal:?}"
    );
}

/// Whether the kernel cannot read the byte at `address`.
fn faults(address: usize) -> bool {
    // SAFETY: `access` reports a bad address as an error.
    let result = unsafe { libc::access(ptr::with_exposed_provenance::<c_char>(address), 0) };
    result != 0 && io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT)
}

fn a_deadlock_is_named(steps: &'static Steps) {
    let message = panic_message(|| run(steps, 1, || in_a_goroutine(wait_forever)));
    assert!(
        (message.as_ref()).is_some_and(|it| it.contains("deadlock")),
        "when every goroutine waits, the run should end in a deadlock. Its panic: {message:?}"
    );
}
