//! `LockOSThread`: a goroutine and a thread that have each other to themselves. Stage 07 built the
//! machinery, for goroutines that had no choice.

use std::thread;

use support::sync::*;
use support::{G, M, Next};

use crate::bind::releasep;
use crate::tied::switch_out_tied;

/// Counts one more lock in `m.locks`. Only `m`'s own thread writes that, so a `Relaxed` load and
/// store will do.
pub fn lock_os_thread(m: &M) {
    // BEGIN EXERCISE 10.2 lock_os_thread
    support::todo_exercise!("10.2")
    // END EXERCISE
}

/// Counts one fewer, if there are any.
pub fn unlock_os_thread(m: &M) {
    // BEGIN EXERCISE 10.2 unlock_os_thread
    support::todo_exercise!("10.2")
    // END EXERCISE
}

/// Whether the goroutine that has just switched out must come back to this thread.
#[inline]
pub fn must_stay(m: &M) -> bool {
    m.locks.load(Relaxed) > 0 || thread::panicking()
}

/// On g0, in place of calling `m.on_g0`, when `g` [`must_stay`]. `None` ends this M's loop.
///
/// Usually this is [`switch_out_tied`]. But if `m.retiring` is set, `g` is ending while locked. It
/// may have changed the thread in any way, so the thread must end too. In this order: call
/// `m.on_g0`, clear `m.locks`, part `m` from its P and pass that to `m.steps.handoffp`, and return
/// `None`. Leave `m.retiring` set: it tells the given code that only this thread is ending, and not
/// the program.
#[cold]
pub fn switch_out_locked(m: &M, g: &'static G) -> Option<Next> {
    // BEGIN EXERCISE 10.2 switch_out_locked
    support::todo_exercise!("10.2")
    // END EXERCISE
}
