//! Looking at a runtime from outside the scheduler. Nothing is stopped for it, so a busy
//! runtime's figures may not add up exactly.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use crate::sync::{Acquire, Relaxed};
use crate::trace::Record;
use crate::{GStatus, InRuntime, M, Mode, P, PStatus, Sched};

/// The scheduler's counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// How many Ps there are.
    pub procs: usize,
    /// How many of them are idle.
    pub idle_procs: usize,
    /// How many threads there are, sysmon included.
    pub threads: usize,
    /// How many goroutines exist.
    pub goroutines: usize,
    /// How many of them are on the global queue.
    pub global_queue: usize,
    /// How many goroutines have been started.
    pub spawned: usize,
    /// How many times a P has stolen from another.
    pub steals: usize,
    /// How many times a P has been handed off.
    pub handoffs: usize,
    /// How many times a goroutine has been asked to give way.
    pub preemptions: usize,
    /// How many times a P has been taken from its M.
    pub retakes: usize,
}

/// The counters of the calling goroutine's runtime.
///
/// ```
/// # unsafe { gmp::Runtime::new().procs(2).run(|| {
/// assert_eq!(gmp::stats().procs, 2);
/// # }) }
/// ```
#[track_caller]
pub fn stats() -> Stats {
    InRuntime::enter().m().sched.stats()
}

/// How many goroutines exist, the caller included.
///
/// ```
/// # unsafe { gmp::Runtime::new().run(|| {
/// gmp::go(|| gmp::sleep(std::time::Duration::from_secs(60)));
/// assert_eq!(gmp::num_goroutines(), 2);
/// # }) }
/// ```
#[track_caller]
pub fn num_goroutines() -> usize {
    stats().goroutines
}

/// Lists the goroutines, grouped by state and by the line that started them, the largest group
/// first. A leak is a group that keeps growing.
///
/// ```
/// # unsafe { gmp::Runtime::new().run(|| {
/// assert!(gmp::dump().starts_with("1 goroutine [running]"));
/// # }) }
/// ```
#[track_caller]
pub fn dump() -> String {
    InRuntime::enter().m().sched.dump()
}

impl Sched {
    /// See [`stats`].
    pub fn stats(&self) -> Stats {
        let exited: usize = self.every_p().map(|p| p.exited.load(Relaxed)).sum();
        let spawned: usize = self.every_p().map(|p| p.spawned.load(Relaxed)).sum();
        Stats {
            procs: self.gomaxprocs(),
            idle_procs: self.npidle(),
            threads: self.mcount(),
            goroutines: spawned.saturating_sub(exited),
            global_queue: self.runq_len(),
            spawned,
            steals: self.counters.steals.load(Relaxed),
            handoffs: self.counters.handoffs.load(Relaxed),
            preemptions: self.counters.preemptions.load(Relaxed),
            retakes: self.counters.retakes.load(Relaxed),
        }
    }

    /// See [`dump`].
    pub fn dump(&self) -> String {
        const IDS_SHOWN: usize = 8;
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for g in self.allgs() {
            let state = match g.status.load(Relaxed) {
                GStatus::Dead => continue,
                GStatus::Waiting => g.wait_reason.load(Relaxed).to_string(),
                status => format!("{status:?}").to_lowercase(),
            };
            let key = (state, g.site.load(Relaxed));
            groups.entry(key).or_default().push(g.goid().0);
        }
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(_, ids)| std::cmp::Reverse(ids.len()));
        let describe = |((state, site), mut ids): ((String, Option<crate::Site>), Vec<usize>)| {
            ids.sort_unstable();
            let plural = if ids.len() == 1 { "" } else { "s" };
            let site = site.map_or_else(String::new, |site| format!(" started at {site}"));
            let more = if ids.len() > IDS_SHOWN { " …" } else { "" };
            let shown = Vec::from_iter(ids.iter().take(IDS_SHOWN).map(|id| format!("G{id}")));
            format!(
                "{} goroutine{plural} [{state}]{site}: {}{more}\n",
                ids.len(),
                shown.join(" ")
            )
        };
        groups.into_iter().map(describe).collect()
    }

    /// What every G, M and P is doing, for someone who is looking at a hang. It takes no lock that
    /// a stage can hold, since the hang may be inside one.
    pub fn report(&self) -> String {
        const EVENTS_SHOWN: usize = 12;
        let mut text = format!(
            "global queue: {} Gs; idle Ps: {}; spinning Ms: {}\n",
            self.runq_len(),
            self.npidle(),
            self.nmspinning.load(Relaxed)
        );
        text.extend(self.allp().map(describe_p));
        text.extend(self.allm().into_iter().map(describe_m));
        text += &self.dump();
        if let Some(trace) = &self.config.trace {
            let records = trace.records();
            text += "last events:\n";
            let last = &records[records.len().saturating_sub(EVENTS_SHOWN)..];
            text.extend(last.iter().map(describe_record));
        }
        text
    }
}

pub(crate) fn ring_len(p: &P) -> u32 {
    // Acquire keeps the loads in this order, so that the tail is never behind the head.
    let head = p.runq.head.load(Acquire);
    p.runq.tail.load(Relaxed).wrapping_sub(head)
}

fn describe_p(p: &P) -> String {
    // In stages 04 and 05 a P keeps its M, and so its status, even on the idle list.
    let status = match p.on_idle_list.load(Relaxed) {
        true => PStatus::Idle,
        false => p.status.load(Relaxed),
    };
    format!(
        "{p:?}: {status:?}; M: {}; runnext: {}; ring: {} Gs; schedtick: {}\n",
        Maybe(p.m.load(Relaxed)),
        Maybe(p.runq.runnext.load(Relaxed)),
        ring_len(p),
        p.schedtick.load(Relaxed)
    )
}

fn describe_m(m: &M) -> String {
    let doing = match (m.curg.load(Relaxed), m.mode.load(Relaxed)) {
        _ if m.asleep.load(Relaxed) => "asleep".to_owned(),
        (Some(g), Mode::User) => format!("running {g:?}"),
        (Some(g), Mode::Syscall) => format!("in a system call of {g:?}"),
        (Some(g), Mode::Runtime) => format!("in the runtime, for {g:?}"),
        (None, _) if m.is_spinning() => "spinning".to_owned(),
        (None, _) => "in the scheduler".to_owned(),
    };
    let (p, tenure) = (Maybe(m.p.load(Relaxed)), m.tenure.load(Relaxed));
    format!("{m:?}: {doing}; P: {p}; tenure: {tenure:?}\n")
}

fn describe_record(record: &Record) -> String {
    let (m, g) = (Maybe(record.m), Maybe(record.g));
    format!("  {m} {g}: {:?}\n", record.event)
}

/// Prints `None` as Go would.
pub(crate) struct Maybe<T>(pub(crate) Option<T>);

impl<T: fmt::Debug> fmt::Display for Maybe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(value) => value.fmt(f),
            None => f.write_str("nil"),
        }
    }
}

/// Only for [`report_all`]. No scheduling goes through it.
static RUNTIMES: Mutex<Vec<Weak<Sched>>> = Mutex::new(Vec::new());

pub(crate) fn register(sched: &Arc<Sched>) {
    let mut runtimes = RUNTIMES.lock().expect("nothing panics under this lock");
    runtimes.retain(|runtime| runtime.strong_count() > 0);
    runtimes.push(Arc::downgrade(sched));
}

/// The [`Sched::report`] of every runtime in the process. Any thread may call it.
pub fn report_all() -> String {
    let runtimes = RUNTIMES
        .lock()
        .expect("nothing panics under this lock")
        .clone();
    (runtimes.iter().filter_map(Weak::upgrade))
        .map(|sched| sched.report())
        .collect()
}
