//! Stage 01's scheduler: one thread and one queue, and each goroutine runs to its end.

use support::GStatus::{Dead, Runnable, Running};
use support::{G, InRuntime, M, Next, Place, Source, Steps, Task};

use crate::pool::gfput;
use crate::queue::{pop_front, push_back};
use crate::spawn::newproc1;
use crate::status::casgstatus;

/// This stage's steps. They call each other through `m.steps`, so that a later stage can replace
/// one and keep the rest.
pub const STEPS: Steps = Steps {
    boot,
    ready,
    find_runnable,
    execute,
    schedule,
    entries: support::Entries {
        newproc,
        ..Steps::NONE.entries
    },
    ..Steps::NONE
};

fn boot(m0: &M, main: Task) {
    m0.wed(m0.sched.p(0));
    (m0.steps.newproc)(m0, main);
}

fn newproc(m: &M, task: Task) {
    (m.steps.ready)(m, newproc1(m.p(), task), Place::Next);
}

/// Adds `g` at the back of the only queue, `m.sched.lock().runq`.
fn ready(m: &M, g: &'static G, _place: Place) {
    // BEGIN EXERCISE 1.5 ready
    support::todo_exercise!("1.5")
    // END EXERCISE
}

/// Takes the G that has waited longest, if any, as a [`Next`] from [`Source::Global`].
fn find_runnable(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 1.5 find_runnable
    support::todo_exercise!("1.5")
    // END EXERCISE
}

/// Afterwards `next.g`, which must have been runnable, is running, and is `m`'s current goroutine.
fn execute(m: &M, next: Next) {
    // BEGIN EXERCISE 1.5 execute
    support::todo_exercise!("1.5")
    // END EXERCISE
}

/// Runs goroutines, each to its end, until there are none, or `m.sched.is_exiting()` because one
/// has panicked. It uses the `find_runnable` and `execute` of `m.steps`.
///
/// A G that has ended is dead, on no M, and in the pool. From stage 04 on, another thread may take
/// it the moment that it is there.
fn schedule(m: &M) {
    // BEGIN EXERCISE 1.5 schedule
    support::todo_exercise!("1.5")
    // END EXERCISE
}

/// Calls the current goroutine's closure, as an ordinary function on this thread's stack.
fn run_to_completion() {
    // SAFETY: `execute` has made a G current, and it has not run yet, so it holds no guard.
    let rt = unsafe { InRuntime::assume() }.run_task();
    // Dropping the guard would say that we are going back to the goroutine's own code.
    std::mem::forget(rt);
}
