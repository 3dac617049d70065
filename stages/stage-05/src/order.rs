//! The order in which a thief visits the Ps.
//!
//! If all thieves began at P0, they would all fight over it. A shuffle would need memory. Stepping
//! round the circle by a well-chosen stride also visits each P once.

use support::sync::*;

/// Yields each of `0..count` once.
#[derive(Clone, Debug)]
pub struct VictimOrder {
    count: usize,
    /// The index to yield next.
    position: usize,
    stride: usize,
    /// How many indexes are still to come.
    left: usize,
}

impl VictimOrder {
    /// An order that begins anywhere, and has any stride.
    pub fn random(count: usize) -> Self {
        Self::new(count, random_below(count), 1 + random_below(count))
    }

    /// The order that begins at `start`, which is below `count`. Its stride is the first number
    /// from `least_stride` up that reaches every index.
    pub fn new(count: usize, start: usize, least_stride: usize) -> Self {
        // BEGIN EXERCISE 5.3 new
        support::todo_exercise!("5.3")
        // END EXERCISE
    }
}

impl Iterator for VictimOrder {
    type Item = usize;

    /// The start, then each index a stride further round, and `None` after `count` of them.
    fn next(&mut self) -> Option<usize> {
        // BEGIN EXERCISE 5.3 next
        support::todo_exercise!("5.3")
        // END EXERCISE
    }
}

/// The greatest common divisor.
pub fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
