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
    casgstatus(g, Running, Syscall);
    let p = releasep(m);
    m.oldp.set(Some(p));
    (m.steps.handoffp)(p);
    // END EXERCISE
}

/// After the call, on the goroutine, whose M has no P. When this returns, the goroutine is running,
/// on an M that has one. If a P is free there is no switch. If not, [`exitsyscall0`] decides.
pub fn exitsyscall(rt: &mut InRuntime) {
    // BEGIN EXERCISE 6.5 exitsyscall
    if reacquirep(rt.m()) {
        casgstatus(rt.g(), Syscall, Running);
    } else {
        mcall(rt, exitsyscall0);
    }
    // END EXERCISE
}

/// Gives `m` a P that is free, if any is, and returns whether it did. It prefers `m.oldp`, whose
/// caches are still warm. That cell is left empty either way.
///
/// Other Ms may want the same P.
pub fn reacquirep(m: &M) -> bool {
    // BEGIN EXERCISE 6.5 reacquirep
    let mut shared = m.sched.lock();
    let old = m.oldp.take().and_then(|p| shared.pidletake(p));
    let p = old.or_else(|| shared.pidleget());
    let Some(p) = p else { return false };
    acquirep(m, p);
    true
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
    casgstatus(g, Syscall, Runnable);
    m.dropg();
    let mut shared = m.sched.lock();
    let Some(p) = shared.pidleget() else {
        push_back(&mut shared.runq, g);
        return None;
    };
    acquirep(m, p);
    Some(Next::new(g, Source::Resumed))
    // END EXERCISE
}
