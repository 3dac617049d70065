//! What stage 08 promises, and later stages must keep.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use harness::{expect_abort, panic_message, suspect};
use support::{Parked, Steps, go, go_growable, gosched, growable};

use super::Behaviour;
use crate::growable::{
    a_million_frames, current_stack, let_the_others_end, poisoning, run_to_the_end, wake_at_once,
};

pub(super) fn behaviours() -> Vec<Behaviour> {
    holds!(8..:
        a_million_frames_grow_while_being_stolen,
        endless_recursion_names_the_goroutine,
        a_loop_of_calls_is_preempted_without_signals,
        a_loop_of_parks_is_preempted_without_signals,
        a_loop_without_calls_loses_its_p,
        rust_on_g0_cannot_yield,
        a_null_pointer_is_named,
        a_growable_g_is_reused_by_ordinary_rust,
    )
}

fn a_million_frames_grow_while_being_stolen(steps: &'static Steps) {
    let sizes = a_million_frames(poisoning(steps));
    let doubling: Vec<_> = (12..=26).map(|power| 1 << power).collect();
    assert_eq!(sizes, doubling, "the stack doubles from 2 KiB to 64 MiB");
}

fn endless_recursion_names_the_goroutine(steps: &'static Steps) {
    growable! { fn endless(n: word) { n = call endless(n); } }
    suspect("newstack does not stop at the limit");
    let limited = poisoning(steps).max_growable_stack(100_000);
    let message = panic_message(|| run_to_the_end(limited, || go_growable(endless, [0])));
    assert_eq!(
        message.as_deref(),
        Some("fatal error: stack overflow: goroutine 2's stack exceeds the 100000-byte limit"),
        "how endless recursion ends"
    );
}

static STARTED: AtomicBool = AtomicBool::new(false);
static KEEP_GOING: AtomicUsize = AtomicUsize::new(1);

fn keep_going(_: usize, _: usize) -> usize {
    STARTED.store(true, SeqCst);
    KEEP_GOING.load(SeqCst)
}

fn wake_with_keep_going(parked: Parked, _: usize) {
    wake_at_once(parked, keep_going(0, 0));
}

/// On one P, the main goroutine has to run again after `start_hog`'s goroutine has begun.
fn outlast(steps: &'static Steps, signals: bool, start_hog: fn()) {
    let runtime = poisoning(steps).preempt(true);
    let main = move || {
        start_hog();
        while !STARTED.load(SeqCst) {
            gosched();
        }
        KEEP_GOING.store(0, SeqCst);
    };
    // SAFETY: nothing here uses a thread-local.
    unsafe { (runtime.configure(|config| config.async_preempt = signals)).run(main) }
}

fn a_loop_of_calls_is_preempted_without_signals(steps: &'static Steps) {
    growable! {
        fn nothing() {}
        fn hog() locals(on: word, unused: word) {
            on = rust keep_going(0, 0);
            while on { unused = call nothing(); }
        }
    }
    suspect(
        "preemptone does not poison stackguard0, or newstack does not yield when it is poisoned",
    );
    outlast(steps, false, || go_growable(hog, []));
}

/// Guards against a request that is lost because the goroutine keeps entering the runtime.
fn a_loop_of_parks_is_preempted_without_signals(steps: &'static Steps) {
    growable! {
        fn hog() locals(on: word) {
            on = 1;
            while on { on = park wake_with_keep_going(0); }
        }
    }
    suspect("newstack does not yield when stackguard0 is poisoned");
    outlast(steps, false, || go_growable(hog, []));
}

/// No prologue runs, so stage 07 must step in. Its signal's frame would not fit on this stack.
fn a_loop_without_calls_loses_its_p(steps: &'static Steps) {
    growable! {
        fn hog() locals(on: word) {
            on = rust keep_going(0, 0);
            while on {}
        }
    }
    suspect("preemptone no longer does what stage 07's did");
    outlast(steps, true, || go_growable(hog, []));
}

fn rust_on_g0_cannot_yield(steps: &'static Steps) {
    fn yields(_: usize, _: usize) -> usize {
        gosched();
        0
    }
    growable! { fn start(x: word) { x = rust yields(0, 0); } }
    let message = panic_message(|| run_to_the_end(poisoning(steps), || go_growable(start, [0])));
    assert!(
        message.as_ref().is_some_and(|it| it.contains("runs on g0")),
        "yielding on g0 should end the program with a panic that says why, but got {message:?}"
    );
}

fn a_null_pointer_is_named(steps: &'static Steps) {
    growable! { fn start() locals(null: pointer) { *null = 1; } }
    expect_abort(&["goroutine 2 used a null pointer"], || {
        run_to_the_end(poisoning(steps), || go_growable(start, []));
    });
}

/// Both kinds of goroutine share the pool of Gs, and each must get its own kind of stack.
fn a_growable_g_is_reused_by_ordinary_rust(steps: &'static Steps) {
    static BYTES: AtomicUsize = AtomicUsize::new(0);
    fn measure(_: usize, _: usize) -> usize {
        BYTES.swap(current_stack().size(), SeqCst)
    }
    fn size_given_to(spawn: fn()) -> usize {
        spawn();
        let_the_others_end();
        BYTES.swap(0, SeqCst)
    }
    growable! { fn start(x: word) { x = rust measure(0, 0); } }
    run_to_the_end(poisoning(steps), || {
        for _ in 0..3 {
            let small = size_given_to(|| go_growable(start, [0]));
            assert_eq!(small, 2048, "the bytes in a new growable stack");
            let large = size_given_to(|| go(|| _ = measure(0, 0)));
            assert!(
                large >= 256 << 10,
                "Rust was given a stack of {large} bytes"
            );
        }
    });
}
