//! Faking a call on x86-64.

use std::ptr;

use libc::{REG_RIP, REG_RSP, ucontext_t};
use support::os::inject::{RED_ZONE, async_preempt, stack_needed};
use support::sync::Relaxed;
use support::{G, Injection};

/// Edits the interrupted `context` of `g`, so that when the handler returns, the thread is at the
/// start of [`async_preempt`], with the stack as that function's drawing shows it.
///
/// Nothing that the interrupted function may be using is overwritten, and a second signal must find
/// `g.injection` to be `Firing`.
///
/// It changes nothing unless the thread was on `g`'s stack, with at least [`stack_needed`] bytes to spare.
pub fn inject_call(g: &G, context: &mut ucontext_t) {
    // BEGIN EXERCISE 7.7 inject_call
    let registers = &mut context.uc_mcontext.gregs;
    let sp = registers[REG_RSP as usize] as usize;
    let has_room = |stack: support::Stack| stack.contains(sp) && sp - stack.lo() >= stack_needed();
    if !g.stack.get().is_some_and(has_room) {
        return;
    }
    g.injection.store(Injection::Firing, Relaxed);
    let sp = sp - RED_ZONE - size_of::<usize>();
    // SAFETY: this word is in the goroutine's stack, below everything that it is using.
    unsafe {
        ptr::with_exposed_provenance_mut::<i64>(sp).write_unaligned(registers[REG_RIP as usize])
    };
    registers[REG_RSP as usize] = sp as i64;
    registers[REG_RIP as usize] = async_preempt as *const () as i64;
    // END EXERCISE
}
