//! sysmon's look at each P: has one slice, or one system call, gone on too long?
//!
//! Reading the clock on every switch would cost as much as the switch. So Ps only count, and sysmon
//! notes when it first saw each count.

use std::time::Duration;

use support::sync::Relaxed;
use support::{Config, Injection, M, Mode, Nanos, P, Sched, Tenure};

use crate::decide::{Action, Facts, decide};
use crate::runq::runqempty;
use crate::tenure::{Taking, take_p};
use crate::thaw::is_queued_in_own_code;

/// How long a system call may keep a P that nobody needs.
pub const SYSCALL_GRACE: Duration = Duration::from_millis(10);

/// How soon sysmon comes back to see what came of acting.
pub const FOLLOW_UP: Duration = Duration::from_micros(100);

/// One of a P's counters, as sysmon remembers it: its value, and when that was first seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sighting(Option<(u32, Nanos)>);

impl Sighting {
    /// How long the counter is known to have stood at `tick`, going only by the calls of this function.
    /// `None` if the last call did not see that value. Counters wrap.
    pub fn age(&mut self, tick: u32, now: Nanos) -> Option<Duration> {
        // BEGIN EXERCISE 7.3 age
        match self.0 {
            Some((seen, since)) if seen == tick => Some(now.since(since)),
            _ => {
                self.0 = Some((tick, now));
                None
            }
        }
        // END EXERCISE
    }
}

/// Whether a system call on `p`, whose [`Sighting::age`] is `age`, should lose the P.
///
/// Most calls are quick, so one that sysmon has only just seen is spared. An older one is spared only
/// while the P would not be missed: no G is queued on it, and new work would find an idle P or a
/// spinning M. Even then it is too slow once it has lasted [`SYSCALL_GRACE`].
pub fn syscall_is_too_slow(p: &P, age: Option<Duration>) -> bool {
    // BEGIN EXERCISE 7.3 syscall_is_too_slow
    let others_are_free = p.sched.npidle() + p.sched.nmspinning.load(Relaxed) > 0;
    age.is_some_and(|age| !(runqempty(p) && others_are_free && age < SYSCALL_GRACE))
    // END EXERCISE
}

/// How a time slice stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has time left, or slices never end.
    Leave,
    /// It is over, and the goroutine should be asked to give way.
    Preempt,
    /// It is over, and the goroutine has ignored the request.
    Retake,
}

/// How `m`'s time slice stands, given its [`Sighting::age`]. It changes nothing.
///
/// A slice is over once it has lasted `config.time_slice`, unless `config.preempt` is off. Nothing
/// records that sysmon asked on an earlier pass, apart from `m` itself.
pub fn judge_slice(m: &M, age: Option<Duration>) -> Verdict {
    // BEGIN EXERCISE 7.3 judge_slice
    let config = &m.sched.config;
    if !config.preempt || age.is_none_or(|age| age < config.time_slice) {
        Verdict::Leave
    } else if m.tenure.load(Relaxed) == Tenure::Wanted {
        Verdict::Retake
    } else {
        Verdict::Preempt
    }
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
    /// Gathers the facts about `p`, and does what [`decide`] says.
    fn visit(&mut self, p: &'static P, m: &M, seen: &mut Seen, now: Nanos) {
        let config = &p.sched.config;
        let slice_age = seen.slice.age(p.schedtick.load(Relaxed), now);
        let call_age = seen.syscall.age(p.syscalltick.load(Relaxed), now);
        let slice = judge_slice(m, slice_age);
        let facts = Facts {
            mode: m.mode.load(Relaxed),
            call_is_too_slow: syscall_is_too_slow(p, call_age),
            slice,
            may_take_from_own_code: may_force(config) && !is_injectable(m),
            // It takes the scheduler's lock, so it is worked out only when it can matter.
            is_worth_a_thread: slice == Verdict::Retake && is_worth_a_thread(p, slice_age),
        };
        let seems_blocked = facts.mode == Mode::User
            && slice_age.is_some_and(|age| seen.time_not_running(m, now) > Some(age / 2));
        let action = decide(facts);
        match action {
            Action::Leave => {}
            Action::Ask => (m.steps.preemptone)(m),
            Action::ReportStuck => self.stuck = true,
            Action::Take => {
                let took = self.take(p, m, seen);
                self.found_a_blocked_thread |= took && facts.mode == Mode::Syscall;
                self.found_an_unwrapped_block |= took && seems_blocked;
            }
        }
        let is_only_nagging = action == Action::Ask && slice == Verdict::Retake;
        if action != Action::Leave && !is_only_nagging {
            self.look_by(now + FOLLOW_UP);
        } else if config.preempt {
            self.look_by(now + until_next_look(p, slice_age));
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

impl Seen {
    /// How long `m`'s thread has been blocked, or waiting for a core. A wait for a core is seldom
    /// most of a slice, because slices lengthen when cores are short.
    fn time_not_running(&mut self, m: &M, now: Nanos) -> Option<Duration> {
        self.cpu_time.age(m.thread.cpu_time()?.0 as u32, now)
    }
}

/// Whether `m` is inside `preemptible`, where a signal switches it out at no cost in threads.
fn is_injectable(m: &M) -> bool {
    (m.curg.load(Relaxed)).is_some_and(|g| g.injection.load(Relaxed) != Injection::Off)
}

fn is_worth_a_thread(p: &P, slice_age: Option<Duration>) -> bool {
    let nobody_is_waiting = runqempty(p) && p.sched.npidle() > 0;
    !nobody_is_waiting && slice_age >= Some(slice_before_retaking(p.sched))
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
