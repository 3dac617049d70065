//! sysmon: the M that has no P, and so keeps running whatever the goroutines do.

use std::time::Duration;

use support::{M, Sched};

use crate::retake::{Seen, retake};
use crate::strays::StrayWatch;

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

/// Whether sysmon may sleep until it is woken, which it may if every P is idle and there are no
/// `strays`. `sysmon_asleep` is left equal to the answer.
///
/// Any M may be taking a P off the idle list meanwhile. It wakes sysmon only if it finds
/// `sysmon_asleep` set, and sysmon must never sleep through a busy P.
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
    let mut strays = StrayWatch::START;
    while !sched.is_exiting() {
        let now = sched.now();
        let duties_due = (m.steps.sysmon_duties)(m, now);
        let pass = retake(sched, &mut seen, now);
        let strays_due = strays.after_pass(sched, &pass, now);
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
