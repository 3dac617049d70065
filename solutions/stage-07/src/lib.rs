//! Stage 07: sysmon and preemption.

#![warn(missing_docs)]

pub mod decide;
pub mod freeze;
pub mod inject;
pub mod lazy;
pub mod preempt;
pub mod retake;
pub mod sched;
pub mod strays;
pub mod sysmon;
pub mod tenure;
pub mod thaw;
pub mod tied;

pub use previous::*;
pub use sched::STEPS;
pub use solution_06 as previous;
