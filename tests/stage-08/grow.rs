//! 8.5: how far a stack grows, and when it does not.

use std::sync::Mutex;

use behaviour::growable::moves;
use harness::panic_message;
use support::growable::{STACK_GUARD, STACK_PREEMPT};
use support::sync::Relaxed;
use support::{Trace, go_growable, growable};

use super::stacks::{dive, in_runtime, intercepting, stack_and_guard, trapped};
use crate::stage::grow::{AfterNewstack, grown_size, newstack};

pub fn doubles_until_the_frame_fits() {
    let exactly = 4096 - 1800 - STACK_GUARD;
    for (size, used, frame, wanted, rule) in [
        (2048, 1800, 64, 4096, "a stack doubles"),
        (
            1 << 20,
            1800,
            64,
            2 << 20,
            "it always doubles at least once",
        ),
        (2048, 1800, exactly, 4096, "an exact fit is a fit"),
        (
            2048,
            1800,
            exactly + 8,
            8192,
            "STACK_GUARD must be left free as well",
        ),
        (
            2048,
            64,
            40_000,
            65_536,
            "it doubles again until the frame fits",
        ),
    ] {
        let got = grown_size(size, used, frame, 1 << 30);
        assert_eq!(
            got,
            Some(wanted),
            "{rule}: size {size}, used {used}, frame {frame}"
        );
    }
}

pub fn stops_past_the_limit() {
    for (frame, limit, wanted, rule) in [
        (
            64,
            4096,
            Some(4096),
            "a stack may be exactly as large as the limit",
        ),
        (64, 4095, None, "no stack is larger than the limit"),
        (
            4000,
            8000,
            None,
            "the limit applies after the last doubling",
        ),
    ] {
        let got = grown_size(2048, 1800, frame, limit);
        assert_eq!(
            got, wanted,
            "{rule}: size 2048, used 1800, frame {frame}, limit {limit}"
        );
    }
}

/// The sizes that one call of `newstack` moves `start`'s goroutine to.
fn grow_once(start: fn()) -> Vec<usize> {
    let trace = Trace::new(100);
    let main = move || {
        let g = trapped(start);
        let after = in_runtime(|m| newstack(m, g));
        assert_eq!(
            after,
            AfterNewstack::Resume,
            "a goroutine that has grown carries on"
        );
    };
    // SAFETY: nothing here uses a thread-local.
    unsafe { intercepting().trace(&trace).run(main) };
    moves(&trace)
}

pub fn a_full_stack_is_doubled() {
    let sizes = grow_once(|| go_growable(dive, [1000]));
    assert_eq!(
        sizes,
        [4096],
        "the sizes that newstack moves a full 2 KiB stack to"
    );
}

pub fn a_large_frame_takes_one_move() {
    growable! { fn large() spare(500) {} }
    let sizes = grow_once(|| go_growable(large, []));
    assert_eq!(
        sizes,
        [8192],
        "a 4,000-byte frame and the guard do not fit in 4 KiB"
    );
}

pub fn a_poisoned_guard_means_yield() {
    let main = || {
        let g = trapped(|| go_growable(dive, [1000]));
        let (before, _) = stack_and_guard(g);
        g.stackguard0.store(STACK_PREEMPT, Relaxed);
        let after = in_runtime(|m| newstack(m, g));
        assert_eq!(
            after,
            AfterNewstack::Yield,
            "STACK_PREEMPT asks the goroutine to give way"
        );
        let (stack, guard) = stack_and_guard(g);
        assert_eq!(stack, before, "being preempted does not move a stack");
        assert!(
            guard == STACK_GUARD,
            "the real guard was not put back, so every prologue would fail for ever"
        );
    };
    // SAFETY: nothing here uses a thread-local.
    unsafe { intercepting().run(main) };
    // SAFETY: as above.
    let message = panic_message(|| unsafe { intercepting().max_growable_stack(4000).run(main) });
    assert_eq!(
        message, None,
        "a goroutine that cannot grow can still yield: look for STACK_PREEMPT before the limit"
    );
}

pub fn an_overflow_ends_the_program() {
    static ANSWER: Mutex<Option<AfterNewstack>> = Mutex::new(None);
    let main = || {
        let g = trapped(|| go_growable(dive, [1000]));
        let after = in_runtime(|m| newstack(m, g));
        *ANSWER.lock().unwrap() = Some(after);
    };
    // SAFETY: nothing here uses a thread-local.
    let message = panic_message(|| unsafe { intercepting().max_growable_stack(4000).run(main) });
    assert_eq!(
        message.as_deref(),
        Some("fatal error: stack overflow: goroutine 2's stack exceeds the 4000-byte limit"),
        "past config.max_growable_stack, newstack calls m.sched.fail"
    );
    let answer = || *ANSWER.lock().unwrap();
    harness::wait_until("newstack returned", || answer().is_some());
    assert_eq!(
        answer(),
        Some(AfterNewstack::Stop),
        "an overflowed goroutine must not run on"
    );
}

pub fn only_the_bytes_in_use_count() {
    growable! { fn medium() spare(300) {} }
    assert_eq!(
        grow_once(|| go_growable(medium, [])),
        [4096],
        "a 2,400-byte frame on a nearly empty stack fits in 4 KiB: pass on the `used` of `usage`"
    );
}
