//! Stacks for ordinary goroutines, cut from large mappings.
//!
//! ```text
//! low addresses                                                high addresses
//! | guard | lo ...... stack 0 ...... hi | guard | lo ...... stack 1 ...... hi | …
//! ```
//!
//! The kernel supplies a page only when it is first touched, so a shallow goroutine costs one.

use std::io;
use std::ops::Range;

use crate::os::memory;
use crate::sync::SpinLock;
use crate::{Fatal, P, Sched, Stack};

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
    /// Gives the memory of the pool's free stacks back to the kernel. Their addresses are kept.
    pub fn release_free_stacks(&self) {
        let used = std::mem::take(&mut self.stacks.state.lock().used);
        for stack in &used {
            // SAFETY: the stack is free, and in no list while we do this.
            unsafe { memory::discard(stack.pages()) };
        }
        self.stacks.state.lock().blank.extend(used);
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
    /// Free stacks that still have their pages.
    used: Vec<Stack>,
    /// Free stacks that have none.
    blank: Vec<Stack>,
    slabs: Vec<Range<usize>>,
    /// The part of the newest slab that has not been cut up yet.
    uncut: Range<usize>,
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
        if let Some(free) = [used, blank].into_iter().find(|free| !free.is_empty()) {
            cache.extend(free.drain(free.len().saturating_sub(CACHED_STACKS / 2)..));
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
