//! Queues of Gs that need no memory of their own: each G holds the link to the next.
//!
//! A G has one link, so it is on at most one queue. A G that is on none may have any link left
//! over from the last.

use support::{G, GQueue};

/// Adds `g` at the back. Its link may be left over from another queue.
#[inline]
pub fn push_back(queue: &mut GQueue, g: &'static G) {
    // BEGIN EXERCISE 1.2 push_back
    support::todo_exercise!("1.2")
    // END EXERCISE
}

/// Adds `g` at the front. Its link may be left over from another queue.
#[inline]
pub fn push_front(queue: &mut GQueue, g: &'static G) {
    // BEGIN EXERCISE 1.2 push_front
    support::todo_exercise!("1.2")
    // END EXERCISE
}

/// Takes the G at the front. An emptied queue has no head and no tail.
#[inline]
pub fn pop_front(queue: &mut GQueue) -> Option<&'static G> {
    // BEGIN EXERCISE 1.2 pop_front
    support::todo_exercise!("1.2")
    // END EXERCISE
}

/// Adds all of `batch` at the back, in order, without walking it. Either may be empty.
#[inline]
pub fn append(queue: &mut GQueue, batch: GQueue) {
    // BEGIN EXERCISE 1.2 append
    support::todo_exercise!("1.2")
    // END EXERCISE
}
