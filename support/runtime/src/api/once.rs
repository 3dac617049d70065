//! Go's `sync.Once`.

use std::mem;

use super::mutex::Mutex;
use crate::sync::{Acquire, Atomic, Release, const_unless_loom};

const FINISHED: usize = 1;

/// Runs one closure, however many goroutines ask. Unlike std's, it parks those that must wait, and
/// the closure may call the runtime.
///
/// ```
/// # unsafe { gmp::Runtime::new().run(|| {
/// let (once, mut calls) = (gmp::Once::new(), 0);
/// once.call_once(|| calls += 1);
/// once.call_once(|| calls += 1);
/// assert_eq!(calls, 1);
/// # }) }
/// ```
pub struct Once {
    /// Zero, and then [`FINISHED`]. It spares later callers the lock.
    state: Atomic<usize>,
    /// Held while the closure runs.
    has_started: Mutex<bool>,
}

impl Once {
    const_unless_loom! {
        /// One that has run nothing yet.
        pub fn new() -> Self {
            Self {
                state: Atomic::zero(),
                has_started: Mutex::new(false),
            }
        }
    }

    /// Runs `work` if this is the first call. No call returns until that first one has finished, so
    /// `work` must not call this again. If it panics, it still counts as having run, as in Go.
    #[inline]
    #[track_caller]
    pub fn call_once(&self, work: impl FnOnce()) {
        self.has_started.home().check_thread();
        // Acquire pairs with the store below: we see all that the closure did.
        if self.state.load(Acquire) == FINISHED {
            return;
        }
        let mut has_started = self.has_started.lock();
        if !mem::replace(&mut *has_started, true) {
            work();
        }
        self.state.store(FINISHED, Release);
    }
}

impl Default for Once {
    fn default() -> Self {
        Self::new()
    }
}
