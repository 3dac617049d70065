//! The functions by which the API reaches a stage.
//!
//! The API is in this crate, below the stages, so it cannot name their functions. Each entry is
//! filled in by one stage, and does the same thing in every later one.

use std::io;

use crate::growable::{Call, SystemStack};
use crate::poll::{Cause, PollSide, SocketCall};
use crate::timer::TimerEntry;
use crate::{Commit, G, InRuntime, M, OnG0, Task};

/// The API's ways into a scheduler.
#[derive(Clone, Copy)]
pub struct Entries {
    // From stage 01.
    /// Starts a goroutine.
    pub newproc: fn(&M, Task),

    // From stage 02.
    /// Yields, to the back of the global queue.
    pub gosched: fn(&mut InRuntime),
    /// Yields, to the back of the local queue.
    pub goyield: fn(&mut InRuntime),
    /// Waits until readied.
    pub gopark: fn(&mut InRuntime, Commit),
    /// Ends another G's wait.
    pub goready: fn(&M, &'static G),
    /// Ends the calling goroutine. It does not return.
    pub goexit: fn(&mut InRuntime),
    /// Leaves the calling goroutine's stack for good, because the program has ended. A stage that
    /// cannot do that runs every goroutine to its end, even after main has returned.
    pub abandon: Option<fn(&mut InRuntime)>,

    // From stage 07.
    /// Handles SIGURG, given the interrupted context. `None` in a stage that never preempts.
    pub sigurg: Option<fn(&M, &mut libc::ucontext_t)>,

    // From stage 08.
    /// Starts a goroutine whose stack can grow.
    pub newproc_growable: fn(&M, Call),
    /// Runs on g0 when such a goroutine needs the scheduler.
    pub trap: OnG0,
    /// Calls a function on g0's stack, and comes back.
    pub systemstack: Option<SystemStack>,

    // From stage 09.
    /// Starts a timer on the M's P.
    pub addtimer: fn(&M, TimerEntry),
    /// Sees a call on a socket through, parking whenever it would block.
    pub when_ready: fn(&mut InRuntime, &mut dyn SocketCall) -> io::Result<()>,
    /// Ends a wait for a socket, and returns the G to ready.
    pub netpollunblock: fn(&PollSide, Cause) -> Option<&'static G>,

    // From stage 10.
    /// Ties the calling goroutine to its thread.
    pub lock_os_thread: fn(&M),
    /// Undoes one such call.
    pub unlock_os_thread: fn(&M),
    /// Changes the number of Ps, and returns the old number.
    pub set_procs: fn(&mut InRuntime, usize) -> usize,
}

impl Entries {
    /// The entries before stage 01. A call made too early names the stage that brings it.
    pub const NONE: Self = Self {
        newproc: |_, _| too_early("go", 1),
        gosched: |_| too_early("gosched", 2),
        goyield: |_| too_early("goyield", 2),
        gopark: |_, _| too_early("waiting", 2),
        goready: |_, _| too_early("waking a goroutine", 2),
        goexit: |_| too_early("goexit", 2),
        abandon: None,
        sigurg: None,
        newproc_growable: |_, _| too_early("go_growable", 8),
        trap: |_, _| too_early("go_growable", 8),
        systemstack: None,
        addtimer: |_, _| too_early("sleep, or any timer,", 9),
        when_ready: |_, _| too_early("the network", 9),
        netpollunblock: |_, _| too_early("the network", 9),
        lock_os_thread: |_| too_early("lock_os_thread", 10),
        unlock_os_thread: |_| too_early("unlock_os_thread", 10),
        set_procs: |_, _| too_early("set_procs", 10),
    };
}

pub(crate) fn too_early(what: &str, stage: u8) -> ! {
    panic!("{what} needs stage {stage:02}, and this runtime is an earlier one")
}
