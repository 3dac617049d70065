//! A runtime with no threads, whose clock stands still.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use harness::rig::{self, g_in, record_startm};
use support::timer::{Action, TimerEntry};
use support::{G, GStatus, M, Nanos, P, Steps, Wakeup};

use crate::stage::{self, runq::runqempty};

/// What the clock always says.
pub const NOW: u64 = 1000;
pub static CLOCK_READS: AtomicUsize = AtomicUsize::new(0);
/// How many Ms were started while some G was queued for them to find.
pub static USEFUL_STARTS: AtomicUsize = AtomicUsize::new(0);

static STEPS: Steps = Steps {
    startm,
    ..stage::STEPS
};

fn nanotime() -> Nanos {
    CLOCK_READS.fetch_add(1, SeqCst);
    Nanos(NOW)
}

fn startm(wakeup: Wakeup) {
    let sched = wakeup.p.sched;
    if sched.runq_len() > 0 || !sched.allp().all(runqempty) {
        USEFUL_STARTS.fetch_add(1, SeqCst);
    }
    record_startm(wakeup);
}

/// `m` holds the first P. The others count as busy until a check puts them on the idle list.
pub struct Scene {
    pub sched: rig::Rig,
    pub m: &'static M,
    pub p: &'static P,
}

impl Scene {
    pub fn new(procs: usize) -> Self {
        let mut config = support::Config::with_procs(procs);
        config.clock = nanotime;
        let sched = rig::Rig::with(&STEPS, config);
        let (m, p) = (sched.m_on(0), sched.p(0));
        Self { sched, m, p }
    }

    /// A G that prints as `G{id}`.
    pub fn g(&self, id: usize, status: GStatus) -> &'static G {
        g_in(self.p, id, status)
    }

    /// A timer that wakes a G whose number is the time that it is due.
    pub fn timer(&self, when: u64) -> TimerEntry {
        TimerEntry {
            when: Nanos(when),
            action: Action::Wake(self.g(when as usize, GStatus::Waiting)),
        }
    }
}
