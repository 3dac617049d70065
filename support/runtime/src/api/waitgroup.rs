//! Go's `sync.WaitGroup`.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicIsize;

use super::home::Home;
use crate::sync::{AcqRel, Acquire, SpinLock};
use crate::{G, WaitReason};

/// A count of unfinished work, which goroutines can wait to reach zero. Clones share the count.
///
/// ```
/// # unsafe { gmp::Runtime::new().run(|| {
/// let workers = gmp::WaitGroup::new();
/// for _ in 0..3 {
///     workers.add(1);
///     let workers = workers.clone();
///     gmp::go(move || workers.done());
/// }
/// workers.wait();
/// # }) }
/// ```
#[derive(Clone)]
pub struct WaitGroup(Arc<Group>);

struct Group {
    home: Home,
    count: AtomicIsize,
    waiters: SpinLock<Vec<&'static G>>,
}

impl WaitGroup {
    /// A group whose count is zero.
    pub fn new() -> Self {
        Self(Arc::new(Group {
            home: Home::new(),
            count: AtomicIsize::new(0),
            waiters: SpinLock::default(),
        }))
    }

    /// Adds `amount` to the count. Do so before starting the work, not inside it. To use a
    /// group again, as in Go, let every `wait` return before the next round's `add`.
    #[inline]
    #[track_caller]
    pub fn add(&self, amount: usize) {
        self.change(amount.try_into().expect("the count overflowed"));
    }

    /// Takes one off the count.
    ///
    /// # Panics
    /// If the count was zero.
    #[inline]
    #[track_caller]
    pub fn done(&self) {
        self.change(-1);
    }

    /// Waits until the count is zero.
    #[track_caller]
    pub fn wait(&self) {
        let mut rt = self.0.home.enter();
        let mut waiters = self.0.waiters.lock();
        // Acquire pairs with `change`: we see all that the workers did.
        if self.0.count.load(Acquire) != 0 {
            rt.park(WaitReason::WaitGroup, move |_, g| {
                waiters.push(g);
                true
            });
        }
    }

    #[inline]
    #[track_caller]
    fn change(&self, amount: isize) {
        self.0.home.check_thread();
        // AcqRel: each worker passes its writes on to the last, which wakes the waiters.
        let count = self.0.count.fetch_add(amount, AcqRel).wrapping_add(amount);
        assert!(count >= 0, "negative WaitGroup counter");
        if count == 0 {
            self.wake_all();
        }
    }

    fn wake_all(&self) {
        let rt = self.0.home.enter();
        let mut waiters = self.0.waiters.lock();
        // While we were getting here, a `wait` may have seen our zero, and the group gone on to
        // another round. Whoever ends that round wakes its waiters.
        // Acquire pairs with `change`: if that round is over too, we pass on its workers' writes.
        if self.0.count.load(Acquire) != 0 {
            return;
        }
        let woken = mem::take(&mut *waiters);
        drop(waiters);
        woken.into_iter().for_each(|g| rt.ready(g));
    }
}

impl Default for WaitGroup {
    fn default() -> Self {
        Self::new()
    }
}
