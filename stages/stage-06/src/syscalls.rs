//! Into a blocking call, and back. The goroutine and its thread stay together, and the P moves on.

use support::GStatus::{Runnable, Running, Syscall};
use support::{G, InRuntime, M, Next, Source};

use crate::bind::{acquirep, releasep};
use crate::context::mcall;
use crate::queue::push_back;
use crate::status::casgstatus;

/// Before the call. Afterwards `g` is in a system call, still on `m`, and `m`'s P is only
/// remembered, in `m.oldp`. The P goes to `m.steps.handoffp`, and another thread may be running it
/// before that returns.
pub fn entersyscallblock(m: &M, g: &G) {
    // BEGIN EXERCISE 6.4 entersyscallblock
    support::todo_exercise!("6.4")
    // END EXERCISE
}

/// After the call, on the goroutine, whose M has no P. When this returns, the goroutine is running,
/// on an M that has one. If a P is free there is no switch. If not, [`exitsyscall0`] decides.
pub fn exitsyscall(rt: &mut InRuntime) {
    // BEGIN EXERCISE 6.5 exitsyscall
    support::todo_exercise!("6.5")
    // END EXERCISE
}

/// Gives `m` a P that is free, if any is, and returns whether it did. It prefers `m.oldp`, whose
/// caches are still warm. That cell is left empty either way.
///
/// Other Ms may want the same P.
pub fn reacquirep(m: &M) -> bool {
    // BEGIN EXERCISE 6.5 reacquirep
    support::todo_exercise!("6.5")
    // END EXERCISE
}

/// On g0, when there was no P. Afterwards `g` is runnable, and on no M. If a P is free by now, `m`
/// holds it, and `g` carries on at once, from [`Source::Resumed`]. If not, `g` is at the back of
/// the global queue, where another M may take it at once, and `m` has no P.
///
/// Meanwhile the last busy M may be going idle. Nobody is woken for `g`, so it must not be queued
/// at a moment when a P is idle.
pub fn exitsyscall0(m: &M, g: &'static G) -> Option<Next> {
    // BEGIN EXERCISE 6.5 exitsyscall0
    support::todo_exercise!("6.5")
    // END EXERCISE
}
