//! Channels, with the rules of Go's `chan.go`.
//!
//! A value travels through a *slot*, an `Option<T>` on a goroutine's stack. A sender's starts
//! full and a receiver's empty, and the partner moves the value. So a goroutine that wakes to
//! find its slot unchanged knows that the channel was closed.

use std::collections::VecDeque;
use std::error::Error;
use std::ptr::NonNull;
use std::sync::Arc;
use std::{fmt, iter, mem};

use super::home::Home;
use super::waiter::{Waiter, Waiters};
use crate::sync::SpinLock;
use crate::{G, M, WaitReason};

/// A channel. Clones are the same channel, and any of them may send, receive or close.
///
/// ```
/// # unsafe { gmp::Runtime::new().run(|| {
/// let squares = gmp::Chan::new(2);
/// let tx = squares.clone();
/// gmp::go(move || {
///     (1..=3).for_each(|n| tx.send(n * n).unwrap());
///     tx.close();
/// });
/// assert_eq!(squares.iter().collect::<Vec<_>>(), [1, 4, 9]);
/// # }) }
/// ```
pub struct Chan<T>(pub(super) Arc<Channel<T>>);

pub(super) struct Channel<T> {
    pub(super) home: Home,
    pub(super) state: SpinLock<State<T>>,
}

// SAFETY: the waiters in `State` are touched only under its lock, while their goroutines are
// parked. All that passes between threads is values of `T`.
unsafe impl<T: Send> Send for Channel<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Send> Sync for Channel<T> {}

/// The error of a send on a closed channel. It gives the value back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Closed<T>(pub T);

impl<T> Closed<T> {
    #[inline]
    pub(super) fn unless_sent(slot: Option<T>) -> Result<(), Self> {
        slot.map_or(Ok(()), |unsent| Err(Self(unsent)))
    }
}

impl<T> Chan<T> {
    /// A channel that holds up to `capacity` values. With 0, each send waits for a receiver.
    pub fn new(capacity: usize) -> Self {
        Self(Arc::new(Channel {
            home: Home::new(),
            state: SpinLock::new(State {
                buffer: VecDeque::new(),
                capacity,
                closed: false,
                senders: Waiters::default(),
                receivers: Waiters::default(),
            }),
        }))
    }

    /// Sends `value`, waiting for room or for a receiver. Fails once the channel is closed.
    #[inline(always)] // As for `InRuntime::park`.
    #[track_caller]
    pub fn send(&self, value: T) -> Result<(), Closed<T>> {
        let mut slot = Some(value);
        self.exchange(Direction::Send, &mut slot);
        Closed::unless_sent(slot)
    }

    /// Waits for a value. `None` means that the channel is closed and has none left.
    #[inline(always)] // As for `InRuntime::park`.
    #[track_caller]
    pub fn recv(&self) -> Option<T> {
        let mut slot = None;
        self.exchange(Direction::Receive, &mut slot);
        slot
    }

    /// Receives until the channel is closed and has no values left.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        iter::from_fn(|| self.recv())
    }

    /// Closes the channel and wakes everyone who waits on it. Closing it again does nothing.
    #[track_caller]
    pub fn close(&self) {
        self.0.close(self.0.home.enter().m());
    }

    #[inline(always)]
    #[track_caller]
    fn exchange(&self, direction: Direction, slot: &mut Option<T>) {
        let mut rt = self.0.home.enter();
        let mut state = self.0.lock(rt.m());
        match state.get().attempt(direction, slot) {
            Attempt::Done { wake } => {
                drop(state);
                if let Some(partner) = wake {
                    rt.ready(partner);
                }
            }
            Attempt::MustWait => {
                let waiter = &Waiter::new(&rt, NonNull::from(slot).cast(), None);
                rt.park(direction.wait_reason(), move |_, _| {
                    // SAFETY: we stay parked until a partner has taken the waiter off the queue.
                    unsafe { state.get().waiters(direction).push(waiter) };
                    true
                });
            }
        }
    }
}

impl<T> Channel<T> {
    /// Locks the state, for an M that is in the runtime.
    ///
    /// If there is just one P, holding it is as good as holding the lock, and the dearest instruction
    /// of a send or a receive can be left out. `select!`, `close` and timers always take the lock.
    /// The two ways can be mixed, because:
    ///
    /// - Whoever touches the state, in either way, is in the runtime and holds a P from locking to
    ///   unlocking. A goroutine that has lost its P waits for one as it enters, one that parks has
    ///   g0 unlock first, and sysmon fires no timers.
    /// - No P is taken from an M that is in the runtime, and no thread is frozen there. Passing a P
    ///   on orders its old holder's writes before the new one's reads, as the lock would.
    /// - `set_procs` changes the number only once it has every P, when nobody is using a channel.
    #[inline(always)]
    fn lock(&self, m: &M) -> Locked<'_, T> {
        if m.sched.gomaxprocs() > 1 {
            mem::forget(self.state.lock());
        }
        Locked(&self.state)
    }

    pub(super) fn close(&self, m: &M) {
        let mut woken = Vec::new();
        let mut state = self.state.lock();
        state.closed = true;
        for direction in [Direction::Receive, Direction::Send] {
            woken.extend(iter::from_fn(|| state.waiters(direction).claim()).map(|(g, _)| g));
        }
        drop(state);
        // Newest first, as Go does. Each displaces the last from runnext, so the oldest runs first.
        woken.into_iter().rev().for_each(|g| m.ready(g));
    }
}

/// Keeps everyone else away from a channel's state, until it is dropped.
struct Locked<'a, T>(&'a SpinLock<State<T>>);

impl<T> Locked<'_, T> {
    #[inline(always)]
    fn get(&mut self) -> &mut State<T> {
        // SAFETY: we hold the lock, or the only P.
        unsafe { &mut *self.0.as_mut_ptr() }
    }
}

impl<T> Drop for Locked<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: we hold the lock, or else the only P, and then nobody holds the lock.
        unsafe { self.0.force_unlock() }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Send,
    Receive,
}

impl Direction {
    #[inline]
    fn wait_reason(self) -> WaitReason {
        match self {
            Self::Send => WaitReason::ChanSend,
            Self::Receive => WaitReason::ChanReceive,
        }
    }
}

/// How far an operation got without waiting.
pub(super) enum Attempt {
    /// It is over. The partner, if there was one, is to be readied once the lock is released.
    Done {
        wake: Option<&'static G>,
    },
    MustWait,
}

pub(super) struct State<T> {
    pub(super) buffer: VecDeque<T>,
    capacity: usize,
    pub(super) closed: bool,
    senders: Waiters,
    receivers: Waiters,
}

impl<T> State<T> {
    #[inline(always)]
    pub(super) fn attempt(&mut self, direction: Direction, slot: &mut Option<T>) -> Attempt {
        match direction {
            Direction::Send => self.try_send(slot),
            Direction::Receive => self.try_receive(slot),
        }
    }

    #[inline(always)]
    fn try_send(&mut self, slot: &mut Option<T>) -> Attempt {
        if self.closed {
            return Attempt::Done { wake: None };
        }
        if let Some((receiver, their_slot)) = self.receivers.claim() {
            // SAFETY: a claimed waiter's slot is an empty `Option<T>` of a goroutine that is parked.
            unsafe { their_slot.cast().write(slot.take()) };
            return Attempt::Done {
                wake: Some(receiver),
            };
        }
        if self.buffer.len() == self.capacity {
            return Attempt::MustWait;
        }
        if let Some(value) = slot.take() {
            self.buffer.push_back(value);
        }
        Attempt::Done { wake: None }
    }

    #[inline(always)]
    fn try_receive(&mut self, slot: &mut Option<T>) -> Attempt {
        *slot = self.buffer.pop_front();
        let Some((sender, their_slot)) = self.senders.claim() else {
            return match slot.is_some() || self.closed {
                true => Attempt::Done { wake: None },
                false => Attempt::MustWait,
            };
        };
        // SAFETY: a claimed waiter's slot is an `Option<T>` of a goroutine that is parked.
        let offered = unsafe { their_slot.cast::<Option<T>>().as_mut() }.take();
        match slot {
            // The buffer was full. The waiting sender's value takes the place that we freed.
            Some(_) => self.buffer.extend(offered),
            None => *slot = offered,
        }
        Attempt::Done { wake: Some(sender) }
    }

    #[inline]
    pub(super) fn waiters(&mut self, direction: Direction) -> &mut Waiters {
        match direction {
            Direction::Send => &mut self.senders,
            Direction::Receive => &mut self.receivers,
        }
    }
}

impl<T> Clone for Chan<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> fmt::Debug for Chan<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Chan({:p})", self.0)
    }
}

impl<T> fmt::Debug for Closed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Closed(..)")
    }
}

impl<T> fmt::Display for Closed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("send on closed channel")
    }
}

impl<T> Error for Closed<T> {}
