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

/// Queues `g` at `place`. Then, if the global queue has anything in it, takes one P off the idle
/// list with `pidleget` and passes it to `m.steps.startm`, not spinning.
///
/// Release the lock first: waking a thread is a system call.
fn ready(m: &M, g: &'static G, place: Place) {
    // BEGIN EXERCISE 4.4 ready
    support::todo_exercise!("4.4")
    // END EXERCISE
}

/// The next G in line. While there is none, the P goes on the idle list with `pidleput`, and the
/// M sleeps in `m.sleep()`. Returns `None` only when that does, because the program has ended.
///
/// Whoever adds to the global queue wakes only a P that is on the list. So make sure that the queue
/// is empty, and join the list, in one hold of the lock. Release it before sleeping.
fn find_runnable(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 4.4 find_runnable
    support::todo_exercise!("4.4")
    // END EXERCISE
}
