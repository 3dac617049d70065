//! Stopping the world, to change the number of Ps.
//!
//! Goroutines need not stop, only let go of their Ps. The stopper raises `gcwaiting`, and collects
//! each P as it comes to the idle list.

use std::time::Duration;

use support::sync::*;
use support::trace::Event;
use support::{GQueue, InRuntime, M, Nanos, P, PStatus, Sched, Tenure};

use crate::bind::{acquirep, releasep};
use crate::queue::{append, push_back};
use crate::runq::runqget;
use crate::spinning::stop_spinning;
use crate::tenure::{Taking, take_p};
use crate::timers::pop_due;

/// Changes the number of Ps to `procs`, and returns the old number.
pub fn set_procs(rt: &mut InRuntime, procs: usize) -> usize {
    let sched = rt.m().sched;
    // Acquire pairs with the store in `start_the_world`. While we wait, it needs our P too.
    while sched.gcwaiting.swap(true, Acquire) {
        (rt.m().steps.gosched)(rt);
    }
    let (m, old) = (rt.m(), sched.gomaxprocs());
    if stop_the_world(sched) {
        procresize(m, procs);
        sched.record(Event::Resize { procs });
        start_the_world(m);
    }
    old
}

/// Waits until every P but the caller's is `GcStop`. Returns `false` if the program ends first.
fn stop_the_world(sched: &Sched) -> bool {
    let mut to_collect = sched.gomaxprocs() - 1;
    while !sched.is_exiting() {
        let mut shared = sched.lock();
        while let Some(p) = shared.pidleget() {
            p.status.store(PStatus::GcStop, Relaxed);
            to_collect -= 1;
        }
        drop(shared);
        if to_collect == 0 {
            return true;
        }
        // Only sysmon can get the rest, in `preemptall`, and it may be in a long sleep.
        sched.sysmon_note.send(());
        nap(Duration::from_micros(100));
    }
    false
}

/// Passes on every P but `m`'s own, so that each one with work gets an M.
fn start_the_world(m: &M) {
    let stopped = Vec::from_iter(m.sched.allp().rev().filter(|&p| p != m.p()));
    for p in &stopped {
        p.status.store(PStatus::Idle, Relaxed);
    }
    // Release pairs with the next stopper's swap.
    m.sched.gcwaiting.store(false, Release);
    stopped.into_iter().for_each(m.steps.handoffp);
}

/// Gives up `m`'s P to the M that is stopping the world.
#[cold]
pub fn gcstopm(m: &M) {
    stop_spinning(m);
    let p = releasep(m);
    m.sched.lock().pidleput(p);
}

/// On sysmon, which alone may take a P: while the world is stopping, asks every M for its P, and
/// takes it from any that was asked before.
pub fn preemptall(sched: &Sched) {
    if !sched.gcwaiting.load(Relaxed) {
        return;
    }
    for p in sched.allp() {
        let Some(m) = p.m.load(Relaxed) else { continue };
        if m.tenure.load(Relaxed) != Tenure::Wanted {
            (m.steps.preemptone)(m);
        } else if take_p(m, p) == Taking::Taken {
            (m.steps.handoffp)(p);
        }
    }
}

/// With the world stopped, makes the Ps number `procs`. Before and after, `m` holds one P, and
/// every other is `GcStop`, and on no list. `m` keeps its P if that stays, and otherwise has P0.
/// No work is lost with the Ps that go: see [`destroy`].
pub fn procresize(m: &M, procs: usize) {
    // BEGIN EXERCISE 10.7 procresize
    support::todo_exercise!("10.7")
    // END EXERCISE
}

/// Makes `p` `Dead`, and saves its work. Its Gs go to the *front* of the global queue, in the
/// order in which it would have run them. Its timers become those of `m`'s P.
///
/// Even now, an M that is back from a system call may add its G to the global queue, and an M may
/// be waiting in the poller, which must wake in time for each of the timers.
pub fn destroy(m: &M, p: &P) {
    // BEGIN EXERCISE 10.7 destroy
    support::todo_exercise!("10.7")
    // END EXERCISE
}
