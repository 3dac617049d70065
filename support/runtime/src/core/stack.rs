//! Stacks for ordinary goroutines, cut from large mappings.
//!
//! ```text
//! low addresses                                                high addresses
//! | guard | lo ...... stack 0 ...... hi | guard | lo ...... stack 1 ...... hi | …
//! ```
//!
//! The kernel supplies a page only when it is first touched, so a shallow goroutine costs one.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;
use std::{io, mem};

use crate::os::memory;
use crate::sync::SpinLock;
use crate::{Fatal, Nanos, P, Sched, Stack};

/// A P keeps at most this many free stacks, and trades half as many at a time with the pool.
const CACHED_STACKS: usize = 64;

impl P {
    /// A stack with a guard page under it, the most recently used if there is one.
    ///
    /// Call it on g0. If the kernel refuses, the program ends with that error, and so does this M.
    #[inline]
    pub fn stackalloc(&self) -> Stack {
        let cached = self.stacks.borrow_mut().pop();
        cached.unwrap_or_else(|| self.refill_stacks())
    }

    /// Keeps `stack` for another goroutine. Nobody may still be running on it.
    #[inline]
    pub fn stackfree(&self, stack: Stack) {
        let mut cache = self.stacks.borrow_mut();
        cache.push(stack);
        if cache.len() == CACHED_STACKS {
            let coldest = cache.drain(..CACHED_STACKS / 2);
            self.sched.stacks.state.lock().used.extend(coldest);
        }
    }

    #[cold]
    fn refill_stacks(&self) -> Stack {
        let mut cache = self.stacks.borrow_mut();
        if let Err(error) = self.sched.stacks.supply(&mut cache) {
            self.sched.fail(Fatal::NoStack(error));
        }
        // Unwinding this way prints nothing: the error above is the one to read.
        (cache.pop()).unwrap_or_else(|| std::panic::resume_unwind(Box::new("no stack")))
    }
}

impl Sched {
    /// On sysmon: gives back to the kernel the memory of stacks that nobody has needed for a second.
    /// Their addresses are kept. Returns when to call it again.
    pub fn release_unused_stacks(&self, now: Nanos) -> Nanos {
        let mut state = self.stacks.state.lock();
        let period_is_over = state.end_period_if_due(now);
        let mut batch = state.take_unused();
        let (next_period, has_more) = (state.period_ends, !state.used.is_empty());
        drop(state);
        if period_is_over && self.freed_movable.are_many() {
            self.freed_movable.release();
        }
        // Neighbours go in one system call, which leaves the guards between them in place.
        batch.sort_by_key(|stack| stack.lo());
        for row in batch.chunk_by(|low, high| high.lo() - low.lo() == self.stacks.stride) {
            // SAFETY: the stacks are free, and in no list while we do this.
            unsafe { memory::discard(row[0].lo()..row[row.len() - 1].pages().end) };
        }
        if !batch.is_empty() {
            self.stacks.state.lock().blank.extend(batch);
            now
        } else if has_more || self.freed_movable.are_many() {
            next_period
        } else {
            Nanos::NEVER
        }
    }
}

/// The stacks that no P has, and the mappings that all stacks come from.
pub(crate) struct StackPool {
    /// From one stack to the next, guard included.
    stride: usize,
    state: SpinLock<PoolState>,
}

#[derive(Default)]
struct PoolState {
    /// Free stacks that still have their pages, the most recently used last.
    used: VecDeque<Stack>,
    /// The fewest that `used` has held in this period. So many at its front have lain untouched.
    fewest_used: usize,
    period_ends: Nanos,
    /// How many at its front lay untouched for all of the last period, and are still to be released.
    to_release: usize,
    /// Free stacks that have no pages.
    blank: VecDeque<Stack>,
    slabs: Vec<Range<usize>>,
    /// The part of the newest slab that has not been cut up yet.
    uncut: Range<usize>,
}

impl PoolState {
    fn end_period_if_due(&mut self, now: Nanos) -> bool {
        let is_due = now >= self.period_ends;
        if is_due {
            self.to_release = mem::replace(&mut self.fewest_used, self.used.len());
            self.period_ends = now + Duration::from_secs(1);
        }
        is_due
    }

    /// The next stacks to release.
    fn take_unused(&mut self) -> Vec<Stack> {
        /// Few enough that sysmon is soon back at its other work.
        const BATCH: usize = 1024;
        let count = self.to_release.min(self.fewest_used).min(BATCH);
        self.to_release -= count;
        self.fewest_used -= count;
        self.used.drain(..count).collect()
    }
}

/// A processor's cache files each line by the low bits of its address. If every stack began at the
/// top of a page, all their busiest frames would compete for the same few places. So each begins
/// this many bytes lower than the one before, in a cycle of [`STAGGERS`].
const STAGGER: usize = 256;
/// Few enough that a shallow goroutine still fits in one page.
const STAGGERS: usize = 8;

impl StackPool {
    pub(crate) fn new(stack_size: usize) -> Self {
        // With an odd number of pages between them, the tops of stacks spread over the
        // processor's TLB, where a power of two would put them all in one set.
        let largest = stack_size + STAGGERS * STAGGER;
        let pages = (largest.div_ceil(memory::page_size()) + 1) | 1;
        Self {
            stride: pages * memory::page_size(),
            state: SpinLock::default(),
        }
    }

    /// Adds at least one stack to `cache`.
    fn supply(&self, cache: &mut Vec<Stack>) -> io::Result<()> {
        let mut state = self.state.lock();
        let PoolState { used, blank, .. } = &mut *state;
        let free = if used.is_empty() { blank } else { used };
        if !free.is_empty() {
            cache.extend(free.drain(free.len().saturating_sub(CACHED_STACKS / 2)..));
            state.fewest_used = state.fewest_used.min(state.used.len());
            return Ok(());
        }
        let start = self.cut(&mut state)?;
        drop(state);
        // SAFETY: this page of our slab has never been used.
        unsafe { memory::guard_page(start)? };
        let stagger = start / self.stride % STAGGERS * STAGGER;
        let (lo, hi) = (start + memory::page_size(), start + self.stride - stagger);
        cache.push(Stack::new(lo..hi));
        Ok(())
    }

    fn cut(&self, state: &mut PoolState) -> io::Result<usize> {
        const LARGEST_SLAB: usize = 256 << 20;
        if state.uncut.is_empty() {
            // Slabs double, so that a small program stays small and a large one has few mappings.
            let wanted = 16 << state.slabs.len().min(10);
            let stacks = (LARGEST_SLAB / self.stride).clamp(1, wanted);
            state.uncut = memory::map(stacks * self.stride)?;
            state.slabs.push(state.uncut.clone());
        }
        state.uncut.start += self.stride;
        Ok(state.uncut.start - self.stride)
    }

    /// Unmaps the slabs. One that holds an abandoned stack stays, with that stack's contents only.
    pub(crate) fn unmap_all_but(&mut self, mut abandoned: Vec<Stack>) {
        abandoned.sort_by_key(|stack| stack.lo());
        let first_from = |address| abandoned.partition_point(|stack| stack.lo() < address);
        for slab in self.state.get_mut().slabs.drain(..) {
            let kept = &abandoned[first_from(slab.start)..first_from(slab.end)];
            if kept.is_empty() {
                // SAFETY: no goroutine will run again, and none has frames here.
                unsafe { memory::unmap(slab) };
                continue;
            }
            let starts = [slab.start]
                .into_iter()
                .chain(kept.iter().map(|stack| stack.pages().end));
            let ends = kept.iter().map(|stack| stack.lo()).chain([slab.end]);
            // SAFETY: as above, for the gaps between the abandoned stacks.
            (starts.zip(ends)).for_each(|(start, end)| unsafe { memory::discard(start..end) });
        }
    }
}
