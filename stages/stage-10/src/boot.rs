//! From one bare thread to the main goroutine, and the stacks that every M has.

use support::sync::*;
use support::{M, Nanos, Place, Sched, Task};

use crate::bind::acquirep;
use crate::global::enqueue;
use crate::spawn::newproc1;
use crate::sysmon::sysmon;

/// The three kinds of stack that an M runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackKind {
    /// The thread's own, where the scheduler runs.
    G0,
    /// The one for signal handlers.
    Gsignal,
    /// That of its current goroutine.
    Goroutine,
}

/// Which of `m`'s stacks holds `address`, if any. Only `m`'s own thread may ask, from any of them.
pub fn stack_holding(m: &M, address: usize) -> Option<StackKind> {
    // BEGIN EXERCISE 10.1 stack_holding
    support::todo_exercise!("10.1")
    // END EXERCISE
}

/// Prepares the scheduler, while m0 is its only thread. Afterwards there is a poller, and `m0`
/// holds P0. Every other P is idle, and they will be put to work in order: P1, P2, and so on.
pub fn schedinit(m0: &M) {
    // BEGIN EXERCISE 10.1 schedinit
    support::todo_exercise!("10.1")
    // END EXERCISE
}

/// All that m0 does before it enters `schedule`, like any other M. Afterwards the scheduler is
/// ready, `main` is a goroutine in P0's `runnext`, and [`sysmon`] has a thread.
///
/// The main goroutine must begin on m0. sysmon looks at the Ps from the moment that it exists,
/// and must not find the boot half done.
pub fn rt0_go(m0: &M, main: Task) {
    // BEGIN EXERCISE 10.1 rt0_go
    support::todo_exercise!("10.1")
    // END EXERCISE
}

/// On sysmon: prints the report that `GODEBUG=schedtrace` asks for. Returns when the next is due.
pub fn schedtrace(sched: &Sched, now: Nanos) -> Nanos {
    let Some(period) = sched.config.schedtrace else {
        return Nanos::NEVER;
    };
    if now >= sched.next_schedtrace.load(Relaxed) {
        sched.next_schedtrace.store(now + period, Relaxed);
        support::os::write_to_stderr(&sched.schedtrace());
    }
    sched.next_schedtrace.load(Relaxed)
}
