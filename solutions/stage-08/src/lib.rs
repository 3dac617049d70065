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
pub use solution_07 as previous;
pub use support::growable;
