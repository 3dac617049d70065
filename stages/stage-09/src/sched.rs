//! Stage 09's scheduler: a goroutine can wait for a socket or a time, and hold no thread meanwhile.

use support::sync::*;
use support::timer::TimerEntry;
use support::{M, Nanos, Next, P, Steps, Task};

use crate::global::next_in_line;
use crate::idle::{go_idle, stopm};
use crate::netpoll::{backstop, poll_now, wait_in_poller, wake_net_poller};
use crate::polldesc::netpollunblock;
use crate::previous;
use crate::retry::when_ready;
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
        when_ready,
        netpollunblock,
        ..previous::STEPS.entries
    },
    ..previous::STEPS
};

fn boot(m0: &M, main: Task) {
    m0.sched.netpollinit();
    (previous::STEPS.boot)(m0, main);
}

/// Looks once for a G, on `m`'s P, without waiting. As in Go, it prefers what is nearest, and
/// leaves the rest untouched:
///
/// - the P's own work, which its due timers are part of even when its queue is never empty;
/// - the network, which costs a system call, but takes nothing from anybody;
/// - other Ps' Gs, and last their timers. Only a spinner may touch another P.
fn search(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 9.6 search
    support::todo_exercise!("9.6")
    // END EXERCISE
}

/// Waits until `m` has a P and a G to run on it, and is not spinning. `m` may have no P at first.
/// Returns `None` once the program `is_exiting`, which can begin at any time.
///
/// An M that finds nothing to do gives up its P. It waits in the poller if it is needed there, and
/// otherwise sleeps. It never waits while it holds a P.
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
