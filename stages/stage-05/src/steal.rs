//! Taking work from another P, without a lock and without its help.

use std::time::Duration;

use support::sync::*;
use support::trace::Event;
use support::{G, Next, P, Source};

use crate::global::HALF_RING;
use crate::order::VictimOrder;

/// How many times a thief goes round the other Ps before it gives up.
pub const STEAL_PASSES: usize = 4;

/// Takes the older half of `victim`'s ring, rounded up, and returns how many Gs that is: at most
/// [`HALF_RING`], and 0 only if the ring was empty.
///
/// They end up, oldest first, in `thief`'s slots from its tail on. That tail is left alone, so
/// nobody else can see them yet. `thief`'s ring is empty, and the caller owns it.
///
/// The owner and other thieves are at work meanwhile, and any number of Gs may come and go between
/// two of your steps. The owner may refill a slot as soon as it sees the head pass it. Each G goes
/// to exactly one taker, who must see all that was done to it before.
pub fn runqgrab(victim: &P, thief: &P) -> u32 {
    // Acquire: as in `put_tail`. Whoever robbed us has finished reading the slots that we reuse.
    let is_empty = thief.runq.head.load(Acquire) == thief.runq.tail.load(Relaxed);
    assert!(is_empty, "{thief:?} has Gs of its own, so it may not steal");
    // BEGIN EXERCISE 5.1 runqgrab
    support::todo_exercise!("5.1")
    // END EXERCISE
}

/// What a theft brought in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loot {
    /// The G for the thief to run now.
    pub g: &'static G,
    /// How many Gs were taken, that one included.
    pub count: u32,
}

/// Steals half of `victim`'s ring for `thief`, whose own is empty.
///
/// The *last* G taken is the one to run. The others become `thief`'s ring, in order, where other
/// thieves may find them.
pub fn runqsteal(thief: &P, victim: &P) -> Option<Loot> {
    // BEGIN EXERCISE 5.2 runqsteal
    support::todo_exercise!("5.2")
    // END EXERCISE
}

/// Steals the G in `victim`'s `runnext`, but only one that has had a [`head_start`] since it was
/// seen there. If that G has gone, there is no loot.
///
/// Meanwhile the owner may run it, and put another G there, or the same one again. The thief must
/// see all that was done to the G that it takes.
pub fn steal_runnext(victim: &P) -> Option<Loot> {
    // BEGIN EXERCISE 5.2 steal_runnext
    support::todo_exercise!("5.2")
    // END EXERCISE
}

/// Lets a P get to its own `runnext`. A goroutine that wakes another is usually about to wait, and
/// stealing the one that it woke would only drag the pair from core to core.
pub fn head_start() {
    nap(Duration::from_micros(3));
}

/// Makes one theft from another P, for `thief`, whose own queue is empty. The result comes from
/// [`stolen`].
///
/// It gives up after [`STEAL_PASSES`] passes over the Ps, each in a [`VictimOrder::random`] of its
/// own. A victim loses its `runnext` only on the last pass, and only if its ring is empty.
pub fn steal_work(thief: &P) -> Option<Next> {
    // BEGIN EXERCISE 5.3 steal_work
    support::todo_exercise!("5.3")
    // END EXERCISE
}

/// Records a theft from `victim`, and returns the G to run.
pub fn stolen(loot: Loot, victim: &P) -> Next {
    victim.sched.record(Event::Steal {
        victim: victim.id,
        count: loot.count as usize,
    });
    Next::new(loot.g, Source::Stolen)
}
