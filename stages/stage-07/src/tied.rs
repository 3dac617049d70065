//! Goroutines that must stay on their thread.
//!
//! One that was stopped in the middle of its own code may hold anything that belongs to the thread,
//! such as malloc's cache. One that is unwinding is counted in the thread's panic count. They wait
//! on the run queues like any other, marked with `g.lockedm`, and whoever picks one cannot run it,
//! so sends its P to that M instead.

use support::GStatus::{Runnable, Running};
use support::Tenure::{Held, Lost, Queued};
use support::sync::*;
use support::trace::Event;
use support::{G, M, Next, P, Source, Tenure, Wakeup};

use crate::bind::{acquirep, releasep};
use crate::idle::take_up;
use crate::queue::push_back;
use crate::runq::begin_slice;
use crate::status::casgstatus;

/// Gets a P for `m`, whose own was taken while it ran its goroutine's code. Both `m` itself and
/// sysmon call this, so all of it happens in one hold of the scheduler's lock.
///
/// It does nothing unless `m`'s tenure is `Lost` and its goroutine's status is `Running`. If a P is
/// idle, [`give_p`] gives it to `m`. If not, [`tie`] prepares the goroutine, which then goes to the
/// back of the global queue.
pub fn rejoin(m: &M) {
    // BEGIN EXERCISE 7.5 rejoin
    support::todo_exercise!("7.5")
    // END EXERCISE
}

/// Makes `g` runnable, but only on `m`, which is still in the middle of it.
pub fn tie(m: &M, g: &G) {
    m.sched.record(Event::Tie {
        g: g.goid(),
        m: m.id,
    });
    casgstatus(g, Running, Runnable);
    g.lockedm.store(Some(m.handle()), Relaxed);
    // Relaxed: the queue that `g` goes on publishes this. It fails only if the program is over.
    let _ = m.tenure.compare_exchange(Lost, Queued, Relaxed, Relaxed);
}

/// Gives `p` and a new time slice to `m`, whose tenure is `from`, without any help from it: it may
/// be frozen, computing or blocked.
pub fn give_p(m: &M, p: &'static P, from: Tenure) {
    m.sched.record(Event::Wake { m: m.id, p: p.id });
    begin_slice(p, Source::Tied);
    acquirep(m, p);
    // Release pairs with `m`'s next load of its tenure. It fails only if the program is over.
    let _ = m.tenure.compare_exchange(from, Held, Release, Relaxed);
    m.tenure_changed();
}

/// `m` has picked `g`, which only `owner` may run. So `m` gives up its P to `owner`.
///
/// - If `owner`'s tenure is `Queued`, it is still in the middle of `g`. Clear `g.lockedm` and mark
///   `g` as running, and only then [`give_p`].
/// - Otherwise it is in [`stoplockedm`], or on its way there. Wake it, not spinning.
pub fn startlockedm(m: &M, g: &G, owner: &M) {
    // BEGIN EXERCISE 7.5 startlockedm
    support::todo_exercise!("7.5")
    // END EXERCISE
}

/// On g0, when `m` may run nothing but `g`, which has switched out.
///
/// If `m` has a P, that goes to `m.steps.handoffp`. Then it sleeps, *not* on the list of idle Ms,
/// until [`startlockedm`] wakes it, and takes up the P that it is sent. Returns `g`, from
/// [`Source::Tied`], or `None` if the program ends instead.
pub fn stoplockedm(m: &M, g: &'static G) -> Option<Next> {
    // BEGIN EXERCISE 7.5 stoplockedm
    support::todo_exercise!("7.5")
    // END EXERCISE
}

/// On g0: does what `g` switched out for, and then keeps this thread for `g` alone. Returns `None`
/// if the program ends before `g` can run again.
#[cold]
pub fn switch_out_tied(m: &M, g: &'static G) -> Option<Next> {
    // Before `on_g0` lets anyone else find it.
    g.lockedm.store(Some(m.handle()), Relaxed);
    // Even if the program is over: this may release a lock that another M is spinning on.
    let next = match m.on_g0.get()(m, g) {
        Some(next) => next,
        None if m.sched.is_exiting() => return None,
        None => stoplockedm(m, g)?,
    };
    g.lockedm.store(None, Relaxed);
    Some(next)
}
