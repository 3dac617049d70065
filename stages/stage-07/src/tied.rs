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

/// Finds a P for the stray `m`, or else a place in line. An idle P goes to it by [`give_p`]. Failing
/// that, its goroutine waits at the back of the global queue, after [`tie`].
///
/// It does nothing unless `m` is a stray: `Lost`, with a goroutine whose status is `Running`.
///
/// sysmon and `m` itself may both be calling this, and `m` may have got a P and finished its goroutine
/// since sysmon last looked. Meanwhile the last busy M may be going idle, and the goroutine must never
/// be left queued beside an idle P.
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

/// `m` has picked `g`, which only `owner` may run. So `m` is left with no P, and `owner` runs `g` on it.
///
/// - An owner whose tenure is `Queued` is still in the middle of `g`, and will never call `execute`. It
///   may carry on the instant that it has a P, and must find `g` running and no longer tied.
/// - Any other owner is in [`stoplockedm`], or on its way there, and will see to `g` itself. It is not
///   to count as spinning.
pub fn startlockedm(m: &M, g: &G, owner: &M) {
    // BEGIN EXERCISE 7.5 startlockedm
    support::todo_exercise!("7.5")
    // END EXERCISE
}

/// On g0, when `m` may run nothing but `g`, which has switched out. Waits until [`startlockedm`] sends
/// it a P, and returns `g`, from [`Source::Tied`], with that P held. `None` if the program ends instead.
///
/// `m` may have a P when this is called, or not. No P may go to waste while it waits, and nobody but
/// `startlockedm` may wake it.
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
