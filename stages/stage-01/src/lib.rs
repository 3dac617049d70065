//! Stage 01: the G pool.

#![warn(missing_docs)]

pub mod pool;
pub mod queue;
pub mod sched;
pub mod spawn;
pub mod status;

pub use sched::STEPS;
pub use support::api::*;
