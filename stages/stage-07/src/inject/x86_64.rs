//! Faking a call on x86-64.

use std::ptr;

use libc::{REG_RIP, REG_RSP, ucontext_t};
use support::os::inject::{RED_ZONE, async_preempt, stack_needed};
use support::sync::*;
use support::{G, Injection};

/// Edits the interrupted `context` of `g`, so that when the handler returns, the thread is at the
/// start of [`async_preempt`], as if it had called that. The registers are
/// `context.uc_mcontext.gregs[REG_RSP as usize]` and so on.
///
/// The interrupted function may be using the [`RED_ZONE`], so the return address goes just below
/// that. `g.injection` becomes `Firing`, so that a second signal does not do the same again.
///
/// It changes nothing unless `rsp` is in `g`'s stack, with at least [`stack_needed`] bytes below it.
pub fn inject_call(g: &G, context: &mut ucontext_t) {
    // BEGIN EXERCISE 7.7 inject_call
    support::todo_exercise!("7.7")
    // END EXERCISE
}
