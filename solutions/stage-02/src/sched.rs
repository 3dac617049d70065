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
    let mut resume = None;
    while !m.sched.is_exiting()
        && let Some(next) = resume.or_else(|| (m.steps.find_runnable)(m))
    {
        (m.steps.execute)(m, next);
        // SAFETY: we own the G, which is paused, and g0's context is ours to write.
        unsafe { switch(m.g0.get(), next.g.sched.get()) };
        resume = m.on_g0.get()(m, next.g);
    }
    // END EXERCISE
}

/// On g0: `g` has ended. Afterwards it is dead, on no M, and in the pool, and `m`'s P has its
/// stack. Another thread may take it the moment that it is in the pool. Nothing is resumed.
fn goexit0(m: &M, g: &'static G) -> Option<Next> {
    // BEGIN EXERCISE 2.3 goexit0
    casgstatus(g, Running, Dead);
    m.dropg();
    m.p().stackfree(g.stack.take().expect("it has run"));
    gfput(m.p(), g);
    None
    // END EXERCISE
}

/// Called on a goroutine, which it parks by [`park_m`], with `commit` as the commit. It returns
/// when the goroutine is resumed.
fn gopark(rt: &mut InRuntime, commit: Commit) {
    // BEGIN EXERCISE 2.5 gopark
    rt.m().commit.set(Some(commit));
    mcall(rt, |m, g| {
        let commit = m.commit.take().expect("gopark left one");
        park_m(m, g, || commit.run(m, g))
    });
    // END EXERCISE
}

/// Wakes `g`, which must be waiting. It is queued at [`Place::Next`], through `m.steps`, where
/// another thread may take it at once. The caller keeps running.
fn goready(m: &M, g: &'static G) {
    // BEGIN EXERCISE 2.5 goready
    casgstatus(g, Waiting, Runnable);
    (m.steps.ready)(m, g, Place::Next);
    // END EXERCISE
}
