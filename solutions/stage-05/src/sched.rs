//! Stage 05's scheduler: a P with nothing to do steals, and sleeps only when there is nothing to
//! steal.

use support::{G, M, Next, Place, Steps};

use crate::global::{enqueue, next_in_line};
use crate::previous;
use crate::spinning::{resetspinning, stop_spinning_and_recheck, try_spin, wakep};
use crate::steal::steal_work;

/// This stage's steps.
pub const STEPS: Steps = Steps {
    ready,
    find_runnable,
    ..previous::STEPS
};

fn ready(m: &M, g: &'static G, place: Place) {
    enqueue(m.p(), g, place);
    // A G that yields to its own P adds no work: that P is about to look at its queue.
    if place != Place::Local {
        wakep(m.sched);
    }
}

/// Looks once for a G: the next in line, or else, if `m` may spin, a stolen one. It begins to spin
/// only in order to steal.
///
/// An M that has found a G, wherever it was, owes what [`resetspinning`] does. One that has found
/// none is left spinning, if it was.
pub fn search(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 5.5 search
    let mut next = next_in_line(m.p());
    if next.is_none() && try_spin(m) {
        next = steal_work(m.p());
    }
    next.inspect(|_| resetspinning(m))
    // END EXERCISE
}

/// Searches until it has a G. With none to be had, the M sleeps, not spinning, with its P on the
/// idle list. It does so too if it is not allowed to steal. The [`Wakeup`](support::Wakeup) says
/// whether it is then counted as a spinner. Returns `None` only when `m.sleep()` does.
///
/// Meanwhile others queue Gs and call [`wakep`], which may take any P off the idle list, and wake
/// its M. No G may be left queued with a P idle and nobody looking for it.
fn find_runnable(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 5.5 find_runnable
    loop {
        if let Some(next) = search(m) {
            return Some(next);
        }
        m.sched.lock().pidleput(m.p());
        if stop_spinning_and_recheck(m) {
            wakep(m.sched);
        }
        m.set_spinning(m.sleep()?.spinning);
    }
    // END EXERCISE
}
