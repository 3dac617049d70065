//! Stage 02's scheduler: each goroutine has a stack, so it can stop halfway.
//!
//! Stopping takes two functions. The first runs on the goroutine and only calls `mcall`. The second
//! runs on g0, once the goroutine's context is saved, and does the work.

use support::GStatus::{Dead, Runnable, Running, Waiting};
use support::{Commit, G, InRuntime, M, Next, Place, Steps};

use crate::context::{ensure_stack, mcall, switch};
use crate::pause::{park_m, yield_to};
use crate::pool::gfput;
use crate::previous;
use crate::status::casgstatus;

/// This stage's steps.
pub const STEPS: Steps = Steps {
    execute,
    schedule,
    entries: support::Entries {
        gosched: |rt| mcall(rt, |m, g| yield_to(m, g, Place::Global)),
        goyield: |rt| mcall(rt, |m, g| yield_to(m, g, Place::Local)),
        gopark,
        goready,
        goexit: |rt| mcall(rt, goexit0),
        // A goroutine can now be left unfinished, so the program ends with the main one, as in Go.
        abandon: Some(|rt| mcall(rt, |_, _| None)),
        ..previous::STEPS.entries
    },
    ..previous::STEPS
};

fn execute(m: &M, next: Next) {
    ensure_stack(m.p(), next.g);
    (previous::STEPS.execute)(m, next);
}

/// The loop on g0. It runs goroutines, each on its own stack, with the `find_runnable` and
/// `execute` of `m.steps`. It runs no more once there are none, or `m.sched.is_exiting()`.
///
/// A G that switches back is dealt with by the function that it left in `m.on_g0`. If that returns
/// a [`Next`], that G runs next, ahead of any that are queued.
fn schedule(m: &M) {
    // BEGIN EXERCISE 2.3 schedule
    support::todo_exercise!("2.3")
    // END EXERCISE
}

/// On g0: `g` has ended. Afterwards it is dead, on no M, and in the pool, and `m`'s P has its
/// stack. Another thread may take it the moment that it is in the pool. Nothing is resumed.
fn goexit0(m: &M, g: &'static G) -> Option<Next> {
    // BEGIN EXERCISE 2.3 goexit0
    support::todo_exercise!("2.3")
    // END EXERCISE
}

/// Called on a goroutine, which it parks by [`park_m`], with `commit` as the commit. It returns
/// when the goroutine is resumed.
fn gopark(rt: &mut InRuntime, commit: Commit) {
    // BEGIN EXERCISE 2.5 gopark
    support::todo_exercise!("2.5")
    // END EXERCISE
}

/// Wakes `g`, which must be waiting. It is queued at [`Place::Next`], through `m.steps`, where
/// another thread may take it at once. The caller keeps running.
fn goready(m: &M, g: &'static G) {
    // BEGIN EXERCISE 2.5 goready
    support::todo_exercise!("2.5")
    // END EXERCISE
}
