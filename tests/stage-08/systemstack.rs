//! 8.1: one call through `systemstack`, from assembly that records everything about it.

#[cfg_attr(target_arch = "x86_64", path = "systemstack/on_x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "systemstack/on_aarch64.rs")]
mod arch;

use harness::suspect;
use support::Stack;

use super::stacks::{PAINT, painted, words};
use crate::stage::systemstack::systemstack;

/// The first callee-saved register holds this, the second one more, and so on.
const MARK: usize = 100;
const RESULT: usize = 77;

/// Filled in by the assembly, in this order.
#[derive(Clone, Copy)]
#[repr(C)]
struct Observed {
    arguments: [usize; 3],
    /// The stack pointer just before `function` was called.
    sp_at_call: usize,
    result: usize,
    sp_after: usize,
    registers: [usize; arch::CALLEE_SAVED.len()],
}

static mut OBSERVED: Observed = Observed {
    arguments: [0; 3],
    sp_at_call: 0,
    result: 0,
    sp_after: 0,
    registers: [0; _],
};

struct Call {
    observed: Observed,
    caller: Stack,
    g0: Stack,
    g0_sp: usize,
}

/// Calls `systemstack(1, 2, 3, …)`, with `g0_sp` that many bytes below the top of g0's stack.
fn call(g0_used: usize) -> Call {
    // An unwritten exercise prints on the caller's stack, so that is large.
    let (caller, g0) = (painted(64 << 10), painted(4096));
    let g0_sp = g0.hi() - g0_used;
    suspect(
        "systemstack did not find its way back. The old stack pointer, and the return address, \
         must be kept where `function` cannot overwrite them.",
    );
    // SAFETY: both stacks are free, and a check has only this thread.
    let observed = unsafe {
        arch::call_from(caller.hi(), g0_sp, systemstack);
        OBSERVED
    };
    Call {
        observed,
        caller,
        g0,
        g0_sp,
    }
}

pub fn passes_the_arguments_and_the_result() {
    let Call { observed, .. } = call(64);
    assert_eq!(
        observed.arguments,
        [1, 2, 3],
        "`function` is called with a, b and c"
    );
    assert_eq!(
        observed.result, RESULT,
        "systemstack returns what `function` did"
    );
}

pub fn runs_the_function_below_g0_sp() {
    for g0_used in arch::G0_USED {
        let Call {
            observed,
            g0,
            g0_sp,
            ..
        } = call(g0_used);
        assert!(
            (g0.lo()..=g0_sp).contains(&observed.sp_at_call),
            "`function` should run on g0's stack, just below {g0_sp:#x}, but the stack pointer \
             was {:#x}",
            observed.sp_at_call
        );
        assert!(
            words(g0_sp, g0.hi()).iter().all(|&word| word == PAINT),
            "a word at or above g0_sp was overwritten. The paused scheduler's frames are there."
        );
    }
}

pub fn aligns_the_stack_for_the_call() {
    for g0_used in arch::G0_USED {
        let Call {
            observed, g0_sp, ..
        } = call(g0_used);
        assert!(
            observed.sp_at_call.is_multiple_of(16),
            "the stack pointer must be a multiple of 16 at a call, but with g0_sp = {g0_sp:#x} \
             it was {:#x}",
            observed.sp_at_call
        );
    }
}

pub fn keeps_the_callers_registers() {
    let Call {
        observed, caller, ..
    } = call(64);
    assert_eq!(
        observed.sp_after,
        caller.hi(),
        "the caller's stack pointer, after the call"
    );
    for ((name, found), mark) in arch::CALLEE_SAVED
        .iter()
        .zip(observed.registers)
        .zip(MARK..)
    {
        assert_eq!(
            found, mark,
            "{name} is callee-saved: if you use it, put the caller's value back"
        );
    }
}

pub fn takes_little_of_the_callers_stack() {
    let Call { caller, .. } = call(64);
    let stack = words(caller.lo(), caller.hi());
    let untouched = stack.iter().take_while(|&&word| word == PAINT).count();
    let pushed = caller.size() - 8 * untouched - arch::PUSHED_BY_A_CALL;
    assert!(
        pushed <= 64,
        "systemstack used {pushed} bytes of the caller's stack. It has no prologue to check for \
         room, so it may use only 64."
    );
}
