//! The records that the stages work on, and the table that joins the stages to the API. This is
//! the only given code that a learner needs to read. In order:
//!
//! | File | Holds | Needed from stage |
//! |---|---|---|
//! | `g.rs`, `m.rs`, `p.rs` | A goroutine, a thread, and the right to run goroutines | 01 |
//! | `sched.rs` | What they all share: the global queue, the idle lists and their lock | 01 |
//! | `steps.rs` | The twelve functions that make up a scheduler | 01 |
//! | `entries.rs` | The functions by which the API reaches a stage | 01 |
//! | `guard.rs` | The border between a goroutine's own code and the runtime's | 02 |
//! | `commit.rs` | What a parking goroutine leaves for g0 to do | 02 |
//! | `stack.rs` | Where stacks come from | 02 |
//! | `timer.rs`, `poll.rs` | A timer, and a socket's place in the poller | 09 |
//!
//! `allgs.rs`, `free_list.rs`, `owned.rs` and `task.rs` only store the records and the closures.

pub mod poll;
pub mod timer;

pub(crate) mod allgs;
pub(crate) mod commit;
pub(crate) mod entries;
pub(crate) mod free_list;
pub(crate) mod g;
pub(crate) mod guard;
pub(crate) mod m;
pub(crate) mod owned;
pub(crate) mod p;
pub(crate) mod sched;
pub(crate) mod stack;
pub(crate) mod steps;
pub(crate) mod task;
