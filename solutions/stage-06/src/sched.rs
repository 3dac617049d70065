//! Stage 06's scheduler: Ps pass from thread to thread, so a blocked thread holds nobody up.

use support::sync::Relaxed;
use support::{M, Next, Steps, Task};

use crate::bind::acquirep;
use crate::handoff::handoffp;
use crate::idle::{go_idle, startm, stopm};
use crate::previous::{self, sched::search};
use crate::syscalls::{entersyscallblock, exitsyscall};

/// This stage's steps.
pub const STEPS: Steps = Steps {
    boot,
    find_runnable,
    startm,
    entersyscall: |rt, _| entersyscallblock(rt.m(), rt.g()),
    exitsyscall,
    handoffp,
    ..previous::STEPS
};

/// No P has a thread of its own any more. The first `wakep` that needs one makes it.
fn boot(m0: &M, main: Task) {
    acquirep(m0, m0.sched.p(0));
    for p in m0.sched.allp().rev().filter(|&p| p != m0.p()) {
        m0.sched.lock().pidleput(p);
    }
    (m0.steps.newproc)(m0, main);
}

/// Searches until it has a G, and gives up its P after each search that fails. `m` may have no P
/// from the start. It never searches without one, and never sleeps with one. Returns `None` only
/// when [`stopm`] does.
fn find_runnable(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 6.2 find_runnable
    loop {
        if m.p.load(Relaxed).is_none() {
            stopm(m)?;
        }
        if let Some(next) = search(m) {
            return Some(next);
        }
        go_idle(m);
    }
    // END EXERCISE
}
