//! The data behind timers. Stage 09 decides when they run.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::Arc;

use crate::sync::{Atomic, Lock};
use crate::trace::Event;
use crate::{G, M, Nanos, P};

/// One P's timers. Any M that holds a P may run them.
pub struct Timers {
    /// The entries, and the lock that an M takes to push or pop one.
    pub heap: Lock<TimerHeap>,
    /// When the earliest is due, or [`Nanos::NEVER`]. Written under the lock, read without it.
    pub earliest: Atomic<Nanos>,
}

impl Default for Timers {
    fn default() -> Self {
        Self {
            heap: Lock::new(TimerHeap::default()),
            earliest: Atomic::new(Nanos::NEVER),
        }
    }
}

/// What the lock of a P's timers protects.
#[derive(Default)]
pub struct TimerHeap {
    /// `peek` and `pop` give the entry that is due first.
    pub entries: BinaryHeap<TimerEntry>,
    /// How many entries were left the last time that stopped ones were swept out.
    pub len_after_sweep: usize,
}

/// One firing of one timer.
pub struct TimerEntry {
    /// When it is due.
    pub when: Nanos,
    /// What it does.
    pub action: Action,
}

/// What a timer does when it is due.
pub enum Action {
    /// Readies a sleeping goroutine.
    Wake(&'static G),
    /// Rings an alarm, unless that has been stopped or set again since.
    Ring(Arc<dyn Alarm>, Setting),
}

/// Numbers the times that an alarm has been set. Stopping an alarm only raises its number, so that
/// the old entry does nothing. That entry stays in its heap, which may belong to another P.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Setting(pub u64);

/// A channel timer, a context's deadline, or a socket's.
pub trait Alarm: Send + Sync {
    /// Whether anyone still wants `setting` to ring. Once it is `false`, it stays so. It is called
    /// with a heap locked.
    fn is_set(&self, setting: Setting) -> bool;

    /// Rings, if `setting` is still the current one. It runs on g0, and may start a timer.
    fn ring(self: Arc<Self>, m: &M, setting: Setting);
}

impl TimerEntry {
    /// Whether it has been stopped, so that firing it would do nothing.
    pub fn is_stopped(&self) -> bool {
        matches!(&self.action, Action::Ring(alarm, setting) if !alarm.is_set(*setting))
    }

    /// Does what the timer is for, having taken it from `owner`'s heap. Hold no lock.
    pub fn fire(self, m: &M, owner: &P) {
        m.sched.record(Event::TimerFire { p: owner.id });
        match self.action {
            Action::Wake(g) => m.ready(g),
            Action::Ring(alarm, setting) => alarm.ring(m, setting),
        }
    }
}

impl M {
    pub(crate) fn start_timer(&self, when: Nanos, action: Action) {
        self.sched.record(Event::TimerStart);
        (self.steps.addtimer)(self, TimerEntry { when, action });
    }
}

/// Reversed, because [`BinaryHeap`] gives its greatest entry first.
impl Ord for TimerEntry {
    fn cmp(&self, other: &Self) -> Ordering {
        other.when.cmp(&self.when)
    }
}

impl PartialOrd for TimerEntry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for TimerEntry {
    fn eq(&self, other: &Self) -> bool {
        self.when == other.when
    }
}

impl Eq for TimerEntry {}
