//! Stage 04's scheduler: several Ps, each with a thread for life, that share the global queue.

use support::sync::*;
use support::{G, M, Next, Place, Steps, Task, Wakeup};

use crate::global::{enqueue, next_in_line};
use crate::previous;

/// This stage's steps.
pub const STEPS: Steps = Steps {
    boot,
    ready,
    find_runnable,
    startm,
    ..previous::STEPS
};

fn boot(m0: &M, main: Task) {
    for p in m0.sched.allp().skip(1) {
        m0.sched.newm(move |m| {
            m.wed(p);
            (m.steps.schedule)(m);
        });
    }
    (previous::STEPS.boot)(m0, main);
}

/// Wakes the M that a P is wed to.
fn startm(wakeup: Wakeup) {
    let m = wakeup.p.m.load(Relaxed).expect("every P has its M");
    m.wake(wakeup);
}

/// Queues `g` at `place`. If that leaves anything on the global queue, whoever put it there, one
/// idle P is set to work by `m.steps.startm`, not spinning.
///
/// Other Ms may be waking Ps, or going to sleep. Waking a thread is a system call, and nobody may
/// be kept waiting for the lock during one.
fn ready(m: &M, g: &'static G, place: Place) {
    // BEGIN EXERCISE 4.4 ready
    support::todo_exercise!("4.4")
    // END EXERCISE
}

/// The next G in line. While there is none, the M sleeps, with its P on the idle list. Returns
/// `None` only when `m.sleep()` does, because the program has ended.
///
/// Meanwhile other Ms take Gs from the global queue, and add them by [`ready`]. The M must not
/// sleep through a G for which nobody was woken.
fn find_runnable(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 4.4 find_runnable
    support::todo_exercise!("4.4")
    // END EXERCISE
}
