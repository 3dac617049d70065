//! A P's dead Gs.

use std::cell::{Ref, RefCell, RefMut};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::GQueue;

/// A `RefCell<GQueue>` whose length other threads can read, for `GODEBUG=scheddetail`.
#[derive(Default)]
pub struct FreeList {
    queue: RefCell<GQueue>,
    /// std's atomic, so that keeping it true is not a step of a loom model.
    len: AtomicUsize,
}

impl FreeList {
    /// The queue, to look at. Only the P's holder may call it.
    pub fn borrow(&self) -> Ref<'_, GQueue> {
        self.queue.borrow()
    }

    /// The queue, to change. Only the P's holder may call it.
    #[inline]
    #[track_caller]
    pub fn borrow_mut(&self) -> FreeListMut<'_> {
        FreeListMut {
            queue: self.queue.borrow_mut(),
            len: &self.len,
        }
    }

    /// Its length when it was last changed.
    pub(crate) fn len(&self) -> usize {
        self.len.load(Relaxed)
    }
}

/// Lends a [`FreeList`]'s queue until it is dropped.
pub struct FreeListMut<'a> {
    queue: RefMut<'a, GQueue>,
    len: &'a AtomicUsize,
}

impl Deref for FreeListMut<'_> {
    type Target = GQueue;

    #[inline]
    fn deref(&self) -> &GQueue {
        &self.queue
    }
}

impl DerefMut for FreeListMut<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut GQueue {
        &mut self.queue
    }
}

impl Drop for FreeListMut<'_> {
    #[inline]
    fn drop(&mut self) {
        self.len.store(self.queue.len, Relaxed);
    }
}
