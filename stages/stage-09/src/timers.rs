//! A heap of timers for each P.
//!
//! No thread is set aside for them. An M runs its own P's timers whenever it looks for work, and
//! other Ps' timers when it has found none, so a busy P does not make them late.
//!
//! `earliest` is written only under the heap's lock, and equals the heap's [`top`] whenever the
//! lock is free. `Relaxed` will do: a reader that must not miss a timer has a fence, in
//! `netpoll.rs`.

use support::sync::*;
use support::timer::{TimerEntry, TimerHeap};
use support::{M, Nanos, P, Sched};

/// Adds `entry` to `p`'s heap, which each push also has to [`sweep`], and keeps `earliest` true.
/// Returns whether `entry` is due strictly before everything that was there. Other Ms may be
/// taking timers from the heap at the same time.
pub fn push_timer(p: &P, entry: TimerEntry) -> bool {
    // BEGIN EXERCISE 9.3 push_timer
    support::todo_exercise!("9.3")
    // END EXERCISE
}

/// Takes the earliest of `p`'s timers, if it is due at `now` or before, and keeps `earliest` true.
/// Other Ms may be calling this, or pushing, at the same time. `now` may be [`Nanos::NEVER`].
pub fn pop_due(p: &P, now: Nanos) -> Option<TimerEntry> {
    // BEGIN EXERCISE 9.3 pop_due
    support::todo_exercise!("9.3")
    // END EXERCISE
}

/// Fires those of `p`'s timers that are due, earliest first, on `m`, which may hold another P.
/// Returns whether there were any. Other Ms may be running `p`'s timers too, and a timer that
/// fires may start another.
///
/// This runs on every switch, and the clock, `m.sched.now()`, is dear. It is read once at most,
/// and not at all for a P with no timers.
#[inline]
pub fn run_timers(m: &M, p: &P) -> bool {
    // BEGIN EXERCISE 9.3 run_timers
    support::todo_exercise!("9.3")
    // END EXERCISE
}

/// Runs the due timers of every P. Returns whether there were any.
pub fn steal_timers(m: &M) -> bool {
    // Not `any`: it would stop at a P with a fast ticker, and never reach the Ps after that.
    m.sched.allp().filter(|p| run_timers(m, p)).count() > 0
}

/// When the first timer of any P is due, or [`Nanos::NEVER`].
pub fn earliest_timer(sched: &Sched) -> Nanos {
    let each = sched.allp().map(|p| p.timers.earliest.load(Relaxed));
    each.min().expect("there is always a P")
}

/// When the heap's first timer is due, or [`Nanos::NEVER`].
pub fn top(heap: &TimerHeap) -> Nanos {
    heap.entries.peek().map_or(Nanos::NEVER, |entry| entry.when)
}

/// Throws out stopped timers whenever the heap has doubled. A server that sets a long deadline on
/// every read would otherwise keep them all.
pub fn sweep(heap: &mut TimerHeap) {
    heap.len_after_sweep = heap.len_after_sweep.min(heap.entries.len());
    if heap.entries.len() >= TOO_FEW_TO_MATTER.max(2 * heap.len_after_sweep) {
        keep_only_live(heap);
    }
}

/// Throws out stopped timers that no push has come to [`sweep`] away: all of them if the heap seems
/// to hold little else, and otherwise those at the top. So no M wakes for a stopped timer, and a
/// search for a live one ends at the first entry.
pub fn tidy_timers(p: &P) {
    if p.timers.earliest.load(Relaxed) == Nanos::NEVER {
        return;
    }
    let mut heap = p.timers.heap.lock();
    if seems_mostly_stopped(heap.entries.as_slice()) {
        keep_only_live(&mut heap);
        heap.entries.shrink_to_fit();
    }
    while heap.entries.peek().is_some_and(TimerEntry::is_stopped) {
        heap.entries.pop();
    }
    p.timers.earliest.store(top(&heap), Relaxed);
}

/// Judges by a few entries, spread evenly, since looking at them all would cost as much as a sweep.
fn seems_mostly_stopped(entries: &[TimerEntry]) -> bool {
    const SAMPLES: usize = 8;
    let gap = entries.len() / (SAMPLES + 1);
    entries.len() >= TOO_FEW_TO_MATTER && (1..=SAMPLES).all(|n| entries[n * gap].is_stopped())
}

fn keep_only_live(heap: &mut TimerHeap) {
    heap.entries.retain(|entry| !entry.is_stopped());
    heap.len_after_sweep = heap.entries.len();
}

/// A heap smaller than this is not worth sweeping.
const TOO_FEW_TO_MATTER: usize = 64;
