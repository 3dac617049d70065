//! sysmon's look at each P: has one slice, or one system call, gone on too long?
//!
//! Reading the clock on every switch would cost as much as the switch. So Ps only count, and sysmon
//! notes when it first saw each count.

use std::time::Duration;

use support::sync::*;
use support::{Config, Injection, M, Mode, Nanos, P, Sched, Tenure};

use crate::freeze::is_queued_in_own_code;
use crate::runq::runqempty;
use crate::tenure::{Taking, take_p};

/// How long a system call may keep a P that nobody needs.
pub const SYSCALL_GRACE: Duration = Duration::from_millis(10);

/// How soon sysmon comes back to see what came of acting.
pub const FOLLOW_UP: Duration = Duration::from_micros(100);

/// One of a P's counters, as sysmon remembers it: its value, and when that was first seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sighting(Option<(u32, Nanos)>);

impl Sighting {
    /// How long the counter has been seen to stand at `tick`. `None` if this is the first sight of
    /// that value, which is then remembered along with `now`.
    pub fn age(&mut self, tick: u32, now: Nanos) -> Option<Duration> {
        // BEGIN EXERCISE 7.3 age
        support::todo_exercise!("7.3")
        // END EXERCISE
    }
}

/// Whether to take `p` from an M that is in a system call, whose [`Sighting::age`] is `age`.
///
/// Never at first sight: most calls are quick. After that, yes, unless all three hold: `p` has no
/// Gs of its own; some P is idle or some M is spinning; and `age` is under [`SYSCALL_GRACE`].
pub fn syscall_is_too_slow(p: &P, age: Option<Duration>) -> bool {
    // BEGIN EXERCISE 7.3 syscall_is_too_slow
    support::todo_exercise!("7.3")
    // END EXERCISE
}

/// What to do about a P.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing.
    Leave,
    /// Ask its goroutine to give way.
    Preempt,
    /// Take it from its M.
    Retake,
}

/// What to do about `m`'s time slice, whose [`Sighting::age`] is `age`.
///
/// Nothing, unless `config.preempt` is on and `age` has reached `config.time_slice`. Then ask
/// first. Retake only if `m`'s tenure is still `Wanted`, from an earlier pass.
pub fn judge_slice(m: &M, age: Option<Duration>) -> Verdict {
    // BEGIN EXERCISE 7.3 judge_slice
    support::todo_exercise!("7.3")
    // END EXERCISE
}

/// Whether a goroutine may be preempted in the middle of its own code.
pub fn may_force(config: &Config) -> bool {
    config.preempt && config.async_preempt
}

/// What sysmon remembers about one P.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen {
    slice: Sighting,
    syscall: Sighting,
    /// The CPU clock of the thread that holds it.
    cpu_time: Sighting,
}

/// What came of one pass over the Ps.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// It took some P from its M.
    pub retook: bool,
    /// It took one from a thread that was blocked in `syscall`, so there may be more.
    pub found_a_blocked_thread: bool,
    /// It took one from a thread that was blocked in its own code, perhaps on a frozen one's lock.
    pub found_an_unwrapped_block: bool,
    /// Some P is between Ms, or its M has overstayed inside the runtime.
    pub stuck: bool,
    /// The latest time for the next pass.
    pub look_again: Nanos,
}

/// Looks at every P once, and acts.
pub fn retake(sched: &Sched, seen: &mut Vec<Seen>, now: Nanos) -> Pass {
    let mut pass = Pass {
        retook: false,
        found_a_blocked_thread: false,
        found_an_unwrapped_block: false,
        stuck: false,
        look_again: Nanos::NEVER,
    };
    let mut held = 0;
    seen.resize(sched.gomaxprocs(), Seen::default());
    for (p, seen) in sched.allp().zip(seen) {
        match p.m.load(Relaxed) {
            Some(m) => {
                held += 1;
                pass.visit(p, m, seen, now);
            }
            None => *seen = Seen::default(),
        }
    }
    pass.stuck |= held + sched.npidle() < sched.gomaxprocs();
    pass
}

impl Pass {
    fn visit(&mut self, p: &'static P, m: &M, seen: &mut Seen, now: Nanos) {
        let config = &p.sched.config;
        let slice_age = seen.slice.age(p.schedtick.load(Relaxed), now);
        let call_age = seen.syscall.age(p.syscalltick.load(Relaxed), now);
        let mode = m.mode.load(Relaxed);
        let in_slow_call = mode == Mode::Syscall && syscall_is_too_slow(p, call_age);
        let is_suspect = mode == Mode::User && slice_age.is_some();
        let cpu_time = is_suspect.then(|| m.thread.cpu_time()).flatten();
        let not_run_for = cpu_time.and_then(|time| seen.cpu_time.age(time.0 as u32, now));
        let verdict = match judge_slice(m, slice_age) {
            _ if in_slow_call => Verdict::Retake,
            Verdict::Retake if mode == Mode::User => judge_own_code(p, m, slice_age),
            verdict => verdict,
        };
        match verdict {
            Verdict::Leave if config.preempt => self.look_by(now + until_next_look(p, slice_age)),
            Verdict::Leave => {}
            Verdict::Preempt => (m.steps.preemptone)(m),
            // If it left the runtime just now, `take_p` would succeed without `judge_own_code`.
            Verdict::Retake if mode == Mode::Runtime => self.stuck = true,
            Verdict::Retake => {
                if self.take(p, m, seen) {
                    self.found_a_blocked_thread |= in_slow_call;
                    self.found_an_unwrapped_block |= not_run_for >= Some(config.time_slice / 2);
                }
            }
        }
        if verdict != Verdict::Leave {
            self.look_by(now + FOLLOW_UP);
        }
    }

    /// Takes `p` from `m` and hands it off, if it can. Returns whether it did.
    fn take(&mut self, p: &'static P, m: &M, seen: &mut Seen) -> bool {
        let taking = take_p(m, p);
        self.stuck |= taking == Taking::InRuntime;
        if taking == Taking::Taken {
            *seen = Seen::default();
            self.retook = true;
            (m.steps.handoffp)(p);
        }
        taking == Taking::Taken
    }

    fn look_by(&mut self, time: Nanos) {
        self.look_again = self.look_again.min(time);
    }
}

/// What to do about a goroutine that has ignored the request to give way, whether it is computing
/// or blocked. Taking its P costs a thread, so that comes last.
fn judge_own_code(p: &P, m: &M, slice_age: Option<Duration>) -> Verdict {
    let injectable = |g: &support::G| g.injection.load(Relaxed) != Injection::Off;
    let nobody_is_waiting = runqempty(p) && p.sched.npidle() > 0;
    if m.curg.load(Relaxed).is_some_and(injectable) {
        Verdict::Preempt
    } else if !may_force(&p.sched.config) {
        // Ask again, since the M may be on another goroutine by now, but expect no quick answer.
        (m.steps.preemptone)(m);
        Verdict::Leave
    } else if nobody_is_waiting || slice_age < Some(slice_before_retaking(p.sched)) {
        Verdict::Leave
    } else {
        Verdict::Retake
    }
}

/// How long a goroutine may stay in its own code before its P is taken. Usually that is one slice.
fn slice_before_retaking(sched: &Sched) -> Duration {
    const A_FEW: usize = 3;
    let shared = sched.lock();
    let threads_in_use = shared.strays.len() + sched.gomaxprocs();
    let nearly_all = sched.config.max_threads / 4 * 3;
    let is_late = |m: &&&M| is_queued_in_own_code(m) && !m.is_frozen.load(Relaxed);
    if (nearly_all..nearly_all + A_FEW).contains(&threads_in_use) {
        // So thousands of long computations run one after another, and stay under the limit. If a
        // few outlast even this, they may be waiting for goroutines that have not started. To go
        // on waiting would then be a silent hang, where reaching the limit is a clear error.
        Duration::from_secs(1)
    } else if shared.strays.iter().filter(is_late).count() > sched.gomaxprocs() {
        // A thread must run to be frozen, so the machine is short of cores. New strays at the
        // usual rate would pile up.
        sched.config.time_slice.saturating_mul(10)
    } else {
        sched.config.time_slice
    }
}

/// The end of the slice, or sooner: a new slice is timed only from when we first see it.
fn until_next_look(p: &P, slice_age: Option<Duration>) -> Duration {
    let slice = p.sched.config.time_slice;
    let left = slice.checked_sub(slice_age.unwrap_or_default());
    left.unwrap_or(slice).min(slice / 4)
}
