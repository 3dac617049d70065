//! Stage 09's scheduler: a goroutine can wait for a socket or a time, and hold no thread meanwhile.

use support::sync::*;
use support::timer::TimerEntry;
use support::{M, Nanos, Next, P, Steps, Task};

use crate::global::next_in_line;
use crate::idle::{go_idle, stopm};
use crate::netpoll::{backstop, poll_now, wait_in_poller, wake_net_poller};
use crate::polldesc::{netpollblock, netpollunblock};
use crate::previous;
use crate::runq::runqget;
use crate::spinning::{resetspinning, try_spin, wakep};
use crate::steal::steal_work;
use crate::timers::{push_timer, run_timers, steal_timers};

/// This stage's steps.
pub const STEPS: Steps = Steps {
    boot,
    find_runnable,
    handoffp,
    sysmon_duties,
    entries: support::Entries {
        addtimer,
        netpollblock,
        netpollunblock,
        ..previous::STEPS.entries
    },
    ..previous::STEPS
};

fn boot(m0: &M, main: Task) {
    m0.sched.netpollinit();
    (previous::STEPS.boot)(m0, main);
}

/// Looks once for a G, on `m`'s P. In order:
///
/// 1. It runs the P's due timers, which may ready goroutines.
/// 2. The next in line.
/// 3. A poll that does not wait.
/// 4. Only if `m` may spin: a stolen G; or else [`steal_timers`], and whatever that readied here.
fn search(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 9.6 search
    support::todo_exercise!("9.6")
    // END EXERCISE
}

/// Calls [`search`] until it has a G, and then [`resetspinning`]. After each search that fails, it
/// calls [`go_idle`]. `m` may have no P from the start, and cannot search until it has one.
///
/// An M that `go_idle` leaves with no P tries [`wait_in_poller`], and sleeps in [`stopm`] only if
/// it has no P after that either. So it may never get there, and the loop must look at
/// `m.sched.is_exiting()` itself. It returns `None` then, or when `stopm` does.
fn find_runnable(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 9.6 find_runnable
    support::todo_exercise!("9.6")
    // END EXERCISE
}

/// Starts a timer on `m`'s P.
pub fn addtimer(m: &M, entry: TimerEntry) {
    let when = entry.when;
    if push_timer(m.p(), entry) {
        wake_net_poller(m.sched, when);
    }
}

/// One more case: if that was the last busy P, some M must still go and wait in the poller.
pub fn handoffp(p: &'static P) {
    (previous::STEPS.handoffp)(p);
    if p.sched.npidle() == p.sched.gomaxprocs() {
        wakep(p.sched);
    }
}

fn sysmon_duties(sysmon: &M, now: Nanos) -> Nanos {
    backstop(sysmon, now);
    Nanos::NEVER
}
