//! The closure that a goroutine runs.

use std::panic::Location;

use smallbox::{SmallBox, smallbox, space::S4};

/// A line of the user's program.
pub type Site = &'static Location<'static>;

/// A closure and the line that spawned it. Up to four words of captures need no allocation.
pub struct Task {
    pub(crate) closure: Closure,
    pub(crate) site: Site,
}

pub(crate) type Closure = SmallBox<dyn FnMut() + Send, S4>;

impl Task {
    /// A task that runs `work`, spawned at the caller's line.
    #[inline]
    #[track_caller]
    pub fn new<F: FnOnce() + Send + 'static>(work: F) -> Self {
        // A large one needs a box anyway. Box it first, since a debug build copies it at each move.
        let closure = match const { size_of::<F>() > size_of::<S4>() } {
            true => callable_once(Box::new(work)),
            false => callable_once(work),
        };
        let site = Location::caller();
        Self { closure, site }
    }
}

/// Only a real `Box` can call a `dyn FnOnce`, so this makes an `FnMut` that works once.
#[inline]
fn callable_once(work: impl FnOnce() + Send + 'static) -> Closure {
    let mut work = Some(work);
    smallbox!(move || work.take().expect("a task runs once")())
}
