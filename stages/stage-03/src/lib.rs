//! Stage 03: the local run queue.

#![warn(missing_docs)]

pub mod channel;
pub mod runq;
pub mod sched;

pub use previous::*;
pub use sched::STEPS;
#[cfg(not(feature = "own"))]
pub use solution_02 as previous;
#[cfg(feature = "own")]
pub use stage_02 as previous;
