//! sysmon: the M that has no P, and so keeps running whatever the goroutines do.

use std::time::Duration;

use support::sync::*;
use support::{M, Nanos, Sched};

use crate::freeze::{FIRST_WAIT, STRAY_GRACE, check_strays};
use crate::retake::{FOLLOW_UP, Seen, retake};

/// The sleep between passes while there is something to do.
pub const SHORTEST_SLEEP: Duration = Duration::from_micros(20);
/// The longest sleep between passes while anything runs.
pub const LONGEST_SLEEP: Duration = Duration::from_millis(10);
/// How many quiet passes go by before the sleeps get longer.
pub const PATIENCE: u32 = 50;

/// How long sysmon sleeps. Passes cost CPU time, and long sleeps make it slow to react.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    /// How many passes in a row have been quiet.
    quiet_passes: u32,
    /// The sleep that [`after_pass`](Backoff::after_pass) last returned.
    sleep: Duration,
}

impl Backoff {
    /// No quiet passes yet.
    pub const START: Self = Self {
        quiet_passes: 0,
        sleep: SHORTEST_SLEEP,
    };

    /// Counts a pass, and returns how long to sleep before the next.
    ///
    /// A pass that `found_a_blocked_thread` starts the count again. The sleep is
    /// [`SHORTEST_SLEEP`] until more than [`PATIENCE`] passes in a row have been quiet. Then each
    /// doubles it, up to [`LONGEST_SLEEP`]. It must keep working however long the quiet lasts.
    pub fn after_pass(&mut self, found_a_blocked_thread: bool) -> Duration {
        // BEGIN EXERCISE 7.1 after_pass
        support::todo_exercise!("7.1")
        // END EXERCISE
    }
}

/// If every P is idle and there are no `strays`, sets `sysmon_asleep` and returns `true`.
///
/// Whoever next takes a P off the idle list sees that flag, and wakes sysmon. So look and set it in
/// one hold of the lock.
pub fn may_hibernate(sched: &Sched) -> bool {
    // BEGIN EXERCISE 7.1 may_hibernate
    support::todo_exercise!("7.1")
    // END EXERCISE
}

/// sysmon's whole life.
pub fn sysmon(m: &M) {
    let sched = m.sched;
    sched.name_in_trace("sysmon");
    support::os::ask_for_prompt_wakeups();
    let mut backoff = Backoff::START;
    let mut seen: Vec<Seen> = Vec::new();
    // When next to look at the strays: never, while none is known.
    let mut strays_due = Nanos::NEVER;
    let mut no_beat_until = Nanos(0);
    while !sched.is_exiting() {
        let now = sched.now();
        let duties_due = (m.steps.sysmon_duties)(m, now);
        let pass = retake(sched, &mut seen, now);
        // A retake may have made a stray, and so may one of the duties.
        if pass.retook || (strays_due == Nanos::NEVER && !sched.lock().strays.is_empty()) {
            strays_due = strays_due.min(now + STRAY_GRACE + FOLLOW_UP);
        }
        if now >= strays_due {
            strays_due = check_strays(sched, now);
        }
        // A thread that is stuck or blocked may need a lock that a frozen one holds. Without the
        // heartbeat, that one thaws.
        if pass.found_an_unwrapped_block {
            no_beat_until = now + 2 * FIRST_WAIT;
        }
        if !pass.stuck && now >= no_beat_until {
            beat(sched);
        }
        let sleep = backoff.after_pass(pass.found_a_blocked_thread);
        let hibernates = sched.npidle() == sched.gomaxprocs() && may_hibernate(sched);
        let due = duties_due.min(sched.release_unused_stacks(now));
        if hibernates {
            sched.sysmon_note.wait_at_most(due.since(now));
            seen.clear();
            backoff = Backoff::START;
        } else {
            let due = due.min(pass.look_again).min(strays_due);
            let sleep = sleep.min(due.since(now)).max(SHORTEST_SLEEP);
            sched.sysmon_note.wait_at_most(sleep);
        }
    }
}

/// Says that all is well, so that no frozen thread need thaw.
fn beat(sched: &Sched) {
    sched.heartbeat.fetch_add(1, Relaxed);
    sched.next_thaw.store(Nanos(0), Relaxed);
}
