//! The table through which given code reaches a stage, and one stage reaches the next.

use crate::growable::{Call, SystemStack};
use crate::poll::{Cause, PollSide};
use crate::timer::TimerEntry;
use crate::{Commit, G, InRuntime, M, Nanos, P, Sched, Site, Task, Wakeup};

/// A scheduler. Each stage restates the steps that it changes, and inherits the rest.
#[derive(Clone, Copy)]
pub struct Steps {
    /// Reads the clock.
    pub nanotime: fn() -> Nanos,

    // Stage 01.
    /// Runs on m0 before anything else: gives it a P, and queues the main goroutine.
    pub boot: fn(&M, Task),
    /// Says that the main goroutine has returned.
    pub main_returned: fn(&Sched),
    /// Starts a goroutine.
    pub newproc: fn(&M, Task),
    /// Puts a runnable G on a run queue.
    pub ready: fn(&M, &'static G, Place),
    /// Picks the G to run. `None` ends the loop.
    pub find_runnable: fn(&M) -> Option<Next>,
    /// Prepares the M and the G for running.
    pub execute: fn(&M, Next),
    /// The scheduling loop.
    pub schedule: fn(&M),

    // Stage 02.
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
    /// Leaves the calling goroutine's stack for good, because the program has ended.
    pub abandon: fn(&mut InRuntime),

    // Stage 04.
    /// Sets an M to work on a P that nobody holds.
    pub startm: fn(Wakeup),

    // Stage 06.
    /// Prepares for a call that may block the thread.
    pub entersyscall: fn(&InRuntime, Site),
    /// Comes back from one.
    pub exitsyscall: fn(&mut InRuntime),
    /// Finds a use for a P whose M cannot run it.
    pub handoffp: fn(&'static P),

    // Stage 07.
    /// Runs on entering the runtime, if the M's tenure is not `Held`.
    pub attend: fn(&mut InRuntime),
    /// Asks an M's goroutine to give way.
    pub preemptone: fn(&M),
    /// Handles SIGURG, given the interrupted context.
    pub sigurg: fn(&M, &mut libc::ucontext_t),
    /// What else sysmon does on each pass. Returns when it is next due even if nothing runs.
    pub sysmon_duties: fn(&M, Nanos) -> Nanos,

    // Stage 08.
    /// Starts a goroutine whose stack can grow.
    pub newproc_growable: fn(&M, Call),
    /// Runs on g0 when such a goroutine needs the scheduler.
    pub trap: OnG0,
    /// Calls a function on g0's stack, and comes back.
    pub systemstack: Option<SystemStack>,

    // Stage 09.
    /// Starts a timer on the M's P.
    pub addtimer: fn(&M, TimerEntry),
    /// Waits until one direction of a socket is ready, or the wait is called off.
    pub netpollblock: fn(&mut InRuntime, &PollSide),
    /// Ends such a wait, and returns the G to ready.
    pub netpollunblock: fn(&PollSide, Cause) -> Option<&'static G>,

    // Stage 10.
    /// Ties the calling goroutine to its thread.
    pub lock_os_thread: fn(&M),
    /// Undoes one such call.
    pub unlock_os_thread: fn(&M),
    /// Changes the number of Ps, and returns the old number.
    pub set_procs: fn(&mut InRuntime, usize) -> usize,
}

/// Work that a G leaves for g0 as it switches out. It may name a G to run at once.
pub type OnG0 = fn(&M, &'static G) -> Option<Next>;

/// Where a runnable G asks to wait. Until stage 03 there is only one queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Ahead of the P's other Gs: it is new, or has just been woken.
    Next,
    /// Behind the P's other Gs.
    Local,
    /// Behind everyone.
    Global,
}

/// A G that has been picked to run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Next {
    /// The G.
    pub g: &'static G,
    /// Where it was found.
    pub from: Source,
}

impl Next {
    /// `g`, found in `from`.
    #[inline]
    pub fn new(g: &'static G, from: Source) -> Self {
        Self { g, from }
    }
}

/// Where a G was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Source {
    /// On the global queue.
    Global,
    /// Nowhere: it switched out, and turned out not to have to wait.
    Resumed,
    /// In the P's `runnext`.
    Runnext,
    /// In the P's ring.
    Ring,
    /// On the global queue, by the 61 check.
    Fairness,
    /// On another P.
    Stolen,
    /// By another M, which handed over its P because the G must stay on this thread.
    Tied,
    /// In the network poller.
    Netpoll,
}

impl Steps {
    /// The table before stage 01. A call made too early names the stage that brings it.
    pub const NONE: Self = Self {
        nanotime: Nanos::now,
        boot: |_, _| too_early("running", 1),
        main_returned: |_| {},
        newproc: |_, _| too_early("go", 1),
        ready: |_, _, _| too_early("go", 1),
        find_runnable: |_| too_early("running", 1),
        execute: |_, _| too_early("running", 1),
        schedule: |_| too_early("running", 1),
        gosched: |_| too_early("gosched", 2),
        goyield: |_| too_early("goyield", 2),
        gopark: |_, _| too_early("waiting", 2),
        goready: |_, _| too_early("waking a goroutine", 2),
        goexit: |_| too_early("goexit", 2),
        abandon: |_| {},
        startm: |_| too_early("a second thread", 4),
        entersyscall: |_, _| too_early("syscall", 6),
        exitsyscall: |_| too_early("syscall", 6),
        handoffp: |_| too_early("handoffp", 6),
        attend: |_| {},
        preemptone: |_| too_early("preemption", 7),
        sigurg: |_, _| {},
        sysmon_duties: |_, _| Nanos::NEVER,
        newproc_growable: |_, _| too_early("go_growable", 8),
        trap: |_, _| too_early("go_growable", 8),
        systemstack: None,
        addtimer: |_, _| too_early("sleep, or any timer,", 9),
        netpollblock: |_, _| too_early("the network", 9),
        netpollunblock: |_, _| too_early("the network", 9),
        lock_os_thread: |_| too_early("lock_os_thread", 10),
        unlock_os_thread: |_| too_early("unlock_os_thread", 10),
        set_procs: |_, _| too_early("set_procs", 10),
    };
}

pub(crate) fn too_early(what: &str, stage: u8) -> ! {
    panic!("{what} needs stage {stage:02}, and this runtime is an earlier one")
}
