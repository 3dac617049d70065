//! Faking a call on x86-64.

use std::ptr;

use libc::{REG_RIP, REG_RSP, ucontext_t};
use support::os::inject::{RED_ZONE, async_preempt, stack_needed};
use support::sync::*;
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
    support::todo_exercise!("7.7")
    // END EXERCISE
}
