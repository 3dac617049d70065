//! The closure that a parking goroutine leaves for g0 to run.

use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use crate::{G, M};

/// The last thing that a parking goroutine asks for: Go's `unlockf`.
pub struct Commit {
    closure: NonNull<()>,
    call: unsafe fn(NonNull<()>, &M, &'static G) -> bool,
}

impl Commit {
    /// # Safety
    /// `closure` stays in place until [`run`](Commit::run), and is not used or dropped otherwise.
    #[inline]
    pub unsafe fn new<F: FnOnce(&M, &'static G) -> bool>(closure: &mut ManuallyDrop<F>) -> Self {
        Self {
            closure: NonNull::from(closure).cast(),
            // The closure moves to g0's stack first: the moment that it lets anyone find the G,
            // another thread may resume the G and overwrite the frame that it came from.
            // SAFETY: the caller's promise.
            call: |closure, m, g| unsafe { ptr::read(closure.cast::<F>().as_ptr())(m, g) },
        }
    }

    /// Runs it. After `true`, `g` belongs to whoever wakes it. After `false`, it is still ours.
    #[inline]
    pub fn run(self, m: &M, g: &'static G) -> bool {
        // SAFETY: `new`'s caller keeps the closure in place, and taking `self` makes this its only use.
        unsafe { (self.call)(self.closure, m, g) }
    }
}
