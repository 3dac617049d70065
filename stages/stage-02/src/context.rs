//! Pausing one stack and resuming another.
//!
//! A goroutine never switches straight to another. It goes to its thread's own stack, g0, because
//! nobody may be told about a G, or given its stack, while that stack is still in use.

#[cfg(target_arch = "aarch64")]
mod aarch64;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
pub use aarch64::{gostartcall, stack_bottom, switch};
use support::{G, InRuntime, OnG0, P};
#[cfg(target_arch = "x86_64")]
pub use x86_64::{gostartcall, stack_bottom, switch};

/// Pauses the calling goroutine, and resumes its M's g0, which finds `on_g0` in `m.on_g0`. It
/// returns when some M resumes the goroutine.
#[inline(always)]
pub fn mcall(rt: &mut InRuntime, on_g0: OnG0) {
    // BEGIN EXERCISE 2.3 mcall
    support::todo_exercise!("2.3")
    // END EXERCISE
}

/// Afterwards `g` can be switched to. A G that has never run gets a stack from `p`, and will begin
/// at [`gostart`]. Any other will carry on where it paused.
///
/// Waiting until now means that a goroutine which is only queued costs no stack.
#[inline]
pub fn ensure_stack(p: &P, g: &G) {
    // BEGIN EXERCISE 2.3 ensure_stack
    support::todo_exercise!("2.3")
    // END EXERCISE
}

/// The first function on every goroutine's stack.
///
/// # Safety
/// Only a switch from `schedule` may lead here.
pub unsafe extern "C" fn gostart() -> ! {
    // SAFETY: `schedule` has made this G current, and it has not run yet, so it holds no guard.
    let mut rt = unsafe { InRuntime::assume() }.run_task();
    (rt.m().steps.goexit)(&mut rt);
    unreachable!("a dead goroutine was resumed");
}
