//! Go's `sync.WaitGroup`.

use std::sync::Arc;

use super::goroutine::go;
use super::home::Home;
use super::waiter::{End, Waiters};
use crate::WaitReason;
use crate::sync::{AcqRel, Acquire, Atomic, Lock};

/// A count of unfinished work, which goroutines can wait to reach zero. Clones share the count.
///
/// ```
/// # unsafe { gmp::Runtime::new().run(|| {
/// let workers = gmp::WaitGroup::new();
/// for number in 0..3 {
///     workers.go(move || println!("worker {number}"));
/// }
/// workers.wait();
/// # }) }
/// ```
#[derive(Clone)]
pub struct WaitGroup(Arc<Group>);

struct Group {
    home: Home,
    count: Atomic<usize>,
    waiters: Lock<Waiters>,
}

impl WaitGroup {
    /// A group whose count is zero.
    pub fn new() -> Self {
        Self(Arc::new(Group {
            home: Home::new(),
            count: Atomic::zero(),
            waiters: Lock::new(Waiters::new()),
        }))
    }

    /// Starts a goroutine that runs `work`, and counts it until `work` returns.
    ///
    /// If `work` panics, it stays counted, as in Go. So no `wait` returns and lets the program end
    /// as if all were well.
    #[inline]
    #[track_caller]
    pub fn go(&self, work: impl FnOnce() + Send + 'static) {
        self.add(1);
        let group = self.clone();
        go(move || {
            work();
            group.done();
        });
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
        let waiters = self.0.waiters.lock();
        // Acquire pairs with `change`: we see all that the workers did.
        if self.0.count.load(Acquire) != 0 {
            let (reason, place) = (WaitReason::WaitGroup, (End::Back, ()));
            Waiters::wait(&mut rt, reason, place, waiters, |it| &mut **it);
        }
    }

    #[inline]
    #[track_caller]
    fn change(&self, amount: isize) {
        self.0.home.check_thread();
        // AcqRel: each worker passes its writes on to the last, which wakes the waiters.
        let before = self.0.count.fetch_add(amount.cast_unsigned(), AcqRel);
        let count = before.cast_signed().wrapping_add(amount);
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
        let woken = waiters.take();
        drop(waiters);
        woken.wake_all(&rt);
    }
}

impl Default for WaitGroup {
    fn default() -> Self {
        Self::new()
    }
}
