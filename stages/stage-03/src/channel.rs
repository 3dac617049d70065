//! A channel, built on parking and readying.
//!
//! Nothing else in the runtime uses it. Programs use the API's `Chan`, which follows the same rules
//! and adds `select!` and timers.

use std::collections::VecDeque;
use std::sync::Arc;

use support::sync::*;
use support::{Closed, G, InRuntime, WaitReason};

/// Carries values from goroutines that send to goroutines that receive, in the order sent.
///
/// - Goroutines on other threads may call any method at any moment, so it is `Send` and `Sync`.
/// - A goroutine that cannot go on parks. It never stays parked once it could go on, and it is
///   readied only once, and only when it really is parked.
/// - Those that wait are served in the order that they came. Once one has been readied, its result
///   is settled: nothing that happens before it runs again can change it.
/// - Whoever wakes another goroutine keeps running.
/// - Every value is received, or given back, or dropped with the channel.
pub struct Channel<T> {
    // BEGIN EXERCISE 3.5 fields
    your_fields_go_here: std::marker::PhantomData<T>,
    // END EXERCISE
}

// Your own types, functions and `impl` blocks go here, so that `just skip` and `reset` find them.
// BEGIN EXERCISE 3.5 helpers
// END EXERCISE

impl<T> Channel<T> {
    /// An open channel, whose buffer holds up to `capacity` values that nobody has received yet.
    /// With 0, every send must meet a receive.
    pub fn new(capacity: usize) -> Self {
        // BEGIN EXERCISE 3.5 new
        support::todo_exercise!("3.5")
        // END EXERCISE
    }

    /// Returns once `value` belongs to a receiver or is in the buffer. Until then it waits, for
    /// [`WaitReason::ChanSend`]. If the channel is closed first, it gives the value back.
    pub fn send(&self, rt: &mut InRuntime, value: T) -> Result<(), Closed<T>> {
        // BEGIN EXERCISE 3.5 send
        support::todo_exercise!("3.5")
        // END EXERCISE
    }

    /// Takes the oldest value. While there is none it waits, for [`WaitReason::ChanReceive`].
    /// `None` means that the channel is closed, and that its buffer is empty.
    pub fn recv(&self, rt: &mut InRuntime) -> Option<T> {
        // BEGIN EXERCISE 3.5 recv
        support::todo_exercise!("3.5")
        // END EXERCISE
    }

    /// Closes the channel, which ends every wait on it. Closing it again does nothing.
    ///
    /// On one P, the waiters then run in Go's order: first the one that has waited longest, and
    /// then the others from the newest to the oldest.
    pub fn close(&self, rt: &InRuntime) {
        // BEGIN EXERCISE 3.5 close
        support::todo_exercise!("3.5")
        // END EXERCISE
    }
}
