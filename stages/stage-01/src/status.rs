//! A G's life. Every change of state comes through here, so a scheduler's mistake, such as running
//! a G twice, stops the program where it is made.

use support::GStatus::*;
use support::sync::*;
use support::{G, GStatus};

/// Whether the scheduler may move a G from `from` straight to `to`.
///
/// The chapter's figure has the twelve legal moves. Staying in a state is not one of them.
#[inline]
pub fn is_legal(from: GStatus, to: GStatus) -> bool {
    // BEGIN EXERCISE 1.1 is_legal
    support::todo_exercise!("1.1")
    // END EXERCISE
}

/// Moves `g` from the state `from` to the state `to`.
///
/// Only a G's owner calls this, so no other thread writes `g.status` meanwhile.
///
/// # Panics
/// If the move is not legal, with a message of your own. Or if `g` is not in the state `from`, for
/// which there is [`wrong_state`]. Either way, the state is left as it was.
#[inline(always)] // Callers pass constants, so the test of legality is done by the compiler.
#[track_caller]
pub fn casgstatus(g: &G, from: GStatus, to: GStatus) {
    // BEGIN EXERCISE 1.1 casgstatus
    support::todo_exercise!("1.1")
    // END EXERCISE
}

/// Panics, because `g` was in the state `found` when it was to go from `from` to `to`.
#[cold]
#[track_caller]
pub fn wrong_state(g: &G, found: GStatus, from: GStatus, to: GStatus) -> ! {
    panic!("{g:?} should go from {from:?} to {to:?}, but it is {found:?}")
}
