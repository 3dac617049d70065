//! Stage 08: growing stacks.

#![warn(missing_docs)]

pub mod ackermann;
pub mod copy;
pub mod grow;
pub mod sched;
pub mod stackcache;
pub mod systemstack;

pub use previous::*;
pub use sched::STEPS;
#[cfg(not(feature = "own"))]
pub use solution_07 as previous;
#[cfg(feature = "own")]
pub use stage_07 as previous;
pub use support::growable;
