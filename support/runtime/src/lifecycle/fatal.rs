//! The errors that end a program. Each names the limit that was reached.

use std::time::Duration;
use std::{fmt, io};

use crate::Goid;

/// Why a runtime cannot go on.
#[derive(Debug)]
pub enum Fatal {
    /// Every goroutine waits, and nothing is left that could wake one.
    Deadlock,
    /// It needs more threads than this.
    ThreadLimit(usize),
    /// The kernel refused it a thread.
    NoThread(io::Error),
    /// The kernel refused it a stack.
    NoStack(io::Error),
    /// The kernel refused it a poller.
    NoPoller(io::Error),
    /// A growable stack needs more bytes than the limit.
    StackOverflow(Goid, usize),
    /// The main goroutine returned this long ago, and another is still unwinding from a panic.
    StillUnwinding(Duration),
}

impl fmt::Display for Fatal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Deadlock => write!(f, "all goroutines are asleep - deadlock!"),
            Self::ThreadLimit(limit) => write!(
                f,
                "thread exhaustion: the program exceeds the {limit}-thread limit (max_threads)"
            ),
            Self::NoThread(error) => write!(
                f,
                "cannot create a thread: {error}. Check the limits `ulimit -u`, `ulimit -v` and \
                 the cgroup's pids.max"
            ),
            Self::NoStack(error) => write!(
                f,
                "cannot map a goroutine's stack: {error}. Before Linux 6.13 each stack takes two \
                 mappings, of the limit vm.max_map_count. Also check `ulimit -v`. If \
                 vm.overcommit_memory is 2, each stack counts in full, so lower `stack_size`"
            ),
            Self::NoPoller(error) => write!(
                f,
                "cannot create the network poller: {error}. Check the limit on descriptors, \
                 `ulimit -n`"
            ),
            Self::StackOverflow(Goid(goid), limit) => write!(
                f,
                "stack overflow: goroutine {goid}'s stack exceeds the {limit}-byte limit"
            ),
            Self::StillUnwinding(time) => write!(
                f,
                "a goroutine panicked before main returned, and is still unwinding {time:?} \
                 later. Does one of its destructors wait for ever?"
            ),
        }
    }
}
