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
    /// Wraps `work`.
    #[inline]
    #[track_caller]
    pub fn new(work: impl FnOnce() + Send + 'static) -> Self {
        // Only a real `Box` can call a `dyn FnOnce`, so this is an `FnMut` that works once.
        let mut work = Some(work);
        Self {
            closure: smallbox!(move || work.take().expect("a task runs once")()),
            site: Location::caller(),
        }
    }
}
