//! Memory for stacks that can move. They need no guard page: every prologue checks.

use std::alloc::{self, Layout};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::os::memory;
use crate::{Sched, Stack};

/// How many more bytes of stack have been freed than allocated. `Relaxed`: it is only a tally.
#[derive(Default)]
pub(crate) struct FreedBytes(AtomicUsize);

impl FreedBytes {
    /// Whether the allocator may be sitting on enough to be worth asking for.
    pub(crate) fn are_many(&self) -> bool {
        self.0.load(Relaxed) >= 16 << 20
    }

    /// Has the allocator give its free pages back to the kernel.
    pub(crate) fn release(&self) {
        self.0.store(0, Relaxed);
        memory::trim_heap();
    }
}

impl Sched {
    /// A new stack of `size` bytes, a power of two.
    pub fn alloc_movable_stack(&self, size: usize) -> Stack {
        let start = if self.config.poison_stacks {
            memory::map(size).ok().map(|pages| pages.start)
        } else {
            let reused = |freed: usize| freed.checked_sub(size);
            let _ = self.freed_movable.0.fetch_update(Relaxed, Relaxed, reused);
            // SAFETY: a stack's size is not zero.
            Some(unsafe { alloc::alloc(layout(size)) }.expose_provenance()).filter(|&at| at != 0)
        };
        let start = start.unwrap_or_else(|| alloc::handle_alloc_error(layout(size)));
        Stack::new(start..start + size)
    }

    /// Frees a stack. With `poison_stacks`, its addresses are never reused and any touch faults.
    ///
    /// # Safety
    /// It came from [`alloc_movable_stack`](Sched::alloc_movable_stack), and nothing uses it.
    pub unsafe fn free_movable_stack(&self, stack: Stack) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.config.poison_stacks {
                memory::discard(stack.lo()..stack.hi());
                memory::forbid(stack.lo()..stack.hi()).expect("too many poisoned stacks");
            } else {
                self.freed_movable.0.fetch_add(stack.size(), Relaxed);
                alloc::dealloc(
                    ptr::with_exposed_provenance_mut(stack.lo()),
                    layout(stack.size()),
                );
            }
        }
    }
}

fn layout(size: usize) -> Layout {
    Layout::from_size_align(size, 16).expect("a stack fits in memory")
}
