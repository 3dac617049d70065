//! Stage 03's scheduler: the P has its own queue, and a G that is woken runs next.

use support::{G, M, Next, Place, Steps};

use crate::previous;
use crate::runq::{begin_slice, put_next, put_tail, runqget};

/// This stage's steps.
pub const STEPS: Steps = Steps {
    ready,
    find_runnable,
    execute,
    ..previous::STEPS
};

/// Queues `g`: in `runnext` for [`Place::Next`], in the ring for [`Place::Local`], and on the old
/// queue for [`Place::Global`].
///
/// A G that is displaced from `runnext` belongs in the ring, and any G that does not fit there
/// belongs on the old queue.
fn ready(m: &M, g: &'static G, place: Place) {
    // BEGIN EXERCISE 3.4 ready
    let left_over = match place {
        Place::Next => put_next(m.p(), g).and_then(|old| put_tail(m.p(), old).err()),
        Place::Local => put_tail(m.p(), g).err(),
        Place::Global => Some(g),
    };
    if let Some(g) = left_over {
        (previous::STEPS.ready)(m, g, Place::Global);
    }
    // END EXERCISE
}

/// The G to run next. The old queue gets a turn only when the P has nothing of its own.
fn find_runnable(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 3.4 find_runnable
    runqget(m.p()).or_else(|| (previous::STEPS.find_runnable)(m))
    // END EXERCISE
}

fn execute(m: &M, next: Next) {
    begin_slice(m.p(), next.from);
    (previous::STEPS.execute)(m, next);
}
