//! How a runtime owns the Gs, Ms and Ps that it lends out as `&'static`.

use std::ptr::NonNull;

/// A `Box` whose contents are lent for longer than the compiler can check. A real `Box` would
/// claim that nothing else points at them.
pub(crate) struct Owned<T: ?Sized>(NonNull<T>);

// SAFETY: it gives out only shared references, and frees records that no thread uses any more.
unsafe impl<T: ?Sized + Sync> Send for Owned<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: ?Sized + Sync> Sync for Owned<T> {}

impl<T: ?Sized> Owned<T> {
    pub(crate) fn new(value: Box<T>) -> Self {
        Self(NonNull::from(Box::leak(value)))
    }

    #[inline]
    pub(crate) fn get(&self) -> &'static T {
        // SAFETY: only a `Sched` holds an `Owned`, and whoever made that has promised to use no
        // such reference once it is dropped.
        unsafe { self.0.as_ref() }
    }
}

impl<T: ?Sized> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the pointer is the box that `new` was given.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
