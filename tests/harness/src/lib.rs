//! Runs each of a stage's checks in its own process, and explains how it ended.
//!
//! # Writing a stage's checks
//!
//! `tests/stage-NN/mod.rs` registers them. `crate::stage` is the learner's crate or the reference.
//! Stage 03's is a short one to copy. It hands its [`checks!`] to `main`, and under loom its models
//! to [`main_checks`].
//!
//! A check is a `fn()` that panics to fail. It has a process to itself, so it may leak, set
//! limits and leave threads behind. Write `assert_eq!(got, expected, "the rule")`, in that order:
//! the learner sees the rule, then "got" and "expected". Output is shown on failure, or
//! with `--nocapture`.
//!
//! | To | Call |
//! |---|---|
//! | run goroutines | `run(steps, procs, ..)`, or `runtime(steps)` to set more; preemption is off |
//! | drive steps by hand, with no threads | [`rig`] |
//! | compare long run queues by number, or play a thief | [`rig::Gs`], [`rig::Theft`] |
//! | read events in a demo | `trace(limit)`, in place of `Trace::new`, so that `just trace` sees them too |
//! | name the likely cause of a crash or hang | [`suspect`] |
//! | wait for another thread | [`wait_until`], never a fixed sleep |
//! | expect a panic | [`panic_message`] |
//! | expect the process to end | [`expect_abort`], [`expect_exit`] |
//! | skip, with a reason | [`skip`], [`skip_if_emulated`], [`emulated`] |
//! | skip where the machine refuses something without an error | [`Need::require`] |
//! | take longer | [`allow_seconds`] |
//! | compare with a simple model | `property(rule, strategy, ..)`, with `harness::proptest` |
//! | note the order of events | [`Log`] |
//! | explore interleavings, under `cfg(loom)` | `model(property, preemption_bound, ..)` |
//! | the same, with named threads started in both orders | `race::race` |
//! | hold later stages to a behaviour | a line in `tests/behaviour/src/stage_NN.rs` |
//!
//! # Time
//!
//! A check has hung when all its threads wait with no timeout, or when it has spent 2 s computing,
//! or 2 s asleep. Time spent waiting for a core does not count, so load cannot fail a right answer.
//! Keep the reference under a fifth of its allowance: `GMP_PATIENCE=0.2` scales every allowance,
//! and tells you. Emulation multiplies them by 15, and a loom model may compute for two minutes.
//!
//! A check is also stopped at 1 GiB of memory, and the processes that it starts end with it.
//!
//! # The program
//!
//! | Arguments | Does |
//! |---|---|
//! | libtest's, such as `5.1` | Runs checks; with `GMP_REPORT_JSON` set, prints a verdict a line |
//! | `alone 5.1::rounds_up` | Runs one check in this process with no watchdog, for a debugger |
//! | `describe` | Prints the checks' names as a JSON array |
//! | `demo` | Runs the demo on the previous stage, where it may hang or crash, then on this one |
//! | `scenario FILE` | Prints a scenario's log |
//! | `record OUTPUT [FILE]` | Runs the demo on this stage, or a scenario, and writes its recording |

mod child;
mod log;
mod machine;
mod message;
mod needs;
mod registry;
mod suite;
mod supervisor;

pub mod rig;

#[cfg(not(loom))]
mod demo;
#[cfg(not(loom))]
pub mod oracle;
#[cfg(not(loom))]
mod property;
#[cfg(not(loom))]
mod recorder;
#[cfg(not(loom))]
mod running;
#[cfg(not(loom))]
mod stage;

#[cfg(loom)]
mod model;
#[cfg(loom)]
pub mod race;

pub use child::helpers::{
    allow_seconds, expect_abort, expect_exit, panic_message, skip, skip_if_emulated, suspect,
    wait_until,
};
pub use log::Log;
pub use machine::{cpu_time, emulated, is_blocked, limit_address_space, this_program};
pub use needs::Need;
pub use registry::Checks;
pub use suite::main_checks;

#[cfg(not(loom))]
pub use {
    property::property,
    proptest,
    recorder::trace,
    running::{run, runtime},
    stage::{Inherited, StageChecks, main, stage_number},
};

#[cfg(loom)]
pub use {loom, model::model};
