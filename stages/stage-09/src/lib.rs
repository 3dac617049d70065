//! Stage 09: the netpoller and timers.

#![warn(missing_docs)]

pub mod epoll;
pub mod netpoll;
pub mod polldesc;
pub mod retry;
pub mod sched;
pub mod timers;

pub use previous::*;
pub use sched::STEPS;
#[cfg(not(feature = "own"))]
pub use solution_08 as previous;
#[cfg(feature = "own")]
pub use stage_08 as previous;
