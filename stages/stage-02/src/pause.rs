//! What g0 does with a goroutine that has stopped halfway.
//!
//! From stage 04 on, another thread may run a G the very instant that it can be found.

use support::GStatus::{Runnable, Running, Waiting};
use support::{G, M, Next, Place, Source};

use crate::status::casgstatus;

/// On g0: `g` gives up its turn. Afterwards it is on no M, and waits to run at `place`, by way of
/// `m.steps`. Another thread may take it the moment that it is there. Nothing is resumed. Go's
/// `goschedImpl`.
pub fn yield_to(m: &M, g: &'static G, place: Place) -> Option<Next> {
    // BEGIN EXERCISE 2.4 yield_to
    support::todo_exercise!("2.4")
    // END EXERCISE
}

/// On g0: parks `g`, which is then waiting, and on no M. Go's `park_m`.
///
/// `commit` is called once. It lets a waker find `g`, and that waker may be on another thread, and
/// act before `commit` has even returned `true`. If it returns `false`, nobody will wake `g`, which
/// carries on at once, from [`Source::Resumed`].
#[inline]
pub fn park_m(m: &M, g: &'static G, commit: impl FnOnce() -> bool) -> Option<Next> {
    // BEGIN EXERCISE 2.5 park_m
    support::todo_exercise!("2.5")
    // END EXERCISE
}
