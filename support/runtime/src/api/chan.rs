//! Channels, with the rules of Go's `chan.go`.
//!
//! A value travels through a *slot*, an `Option<T>` on a goroutine's stack. A sender's starts
//! full and a receiver's empty, and the partner moves the value. So a goroutine that wakes to
//! find its slot unchanged knows that the channel was closed.

use std::collections::VecDeque;
use std::error::Error;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::{fmt, iter};

use super::clock::Clock;
use super::home::Home;
use super::select::{self, Entrant};
use super::waiter::{End, Waiters};
use crate::sync::{Lock, LockGuard, UnsafeCell};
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
    pub(super) lock: ChannelLock,
    /// The timer that sends on it. Only a `Channel<Instant>` has one.
    pub(super) clock: Option<Arc<Clock>>,
    pub(super) state: UnsafeCell<State<T>>,
}

// SAFETY: `state` is touched only under `lock`. All that passes between threads is values of `T`.
unsafe impl<T: Send> Sync for Channel<T> {}

/// The error of a send on a closed channel. It gives the value back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Closed<T>(pub T);

impl<T> Closed<T> {
    #[inline]
    pub(super) fn unless_sent(slot: &mut Option<T>) -> Result<(), Self> {
        match slot {
            None => Ok(()),
            Some(_) => Self::give_back(slot),
        }
    }

    #[cold]
    fn give_back(slot: &mut Option<T>) -> Result<(), Self> {
        Err(Self(slot.take().expect("the slot is full")))
    }
}

// `send` and `recv` are inlined for the reason given at `InRuntime::park`, but not in a debug
// build. There, each inlined call would add its own copies of a `T` to the caller's frame.
impl<T> Chan<T> {
    /// A channel that holds up to `capacity` values. With 0, each send waits for a receiver.
    pub fn new(capacity: usize) -> Self {
        Self(Arc::new(Channel::new(capacity, None)))
    }

    /// Sends `value`, waiting for room or for a receiver. Fails once the channel is closed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn send(&self, value: T) -> Result<(), Closed<T>> {
        let mut slot = Some(value);
        self.exchange(Direction::Send, &mut slot);
        Closed::unless_sent(&mut slot)
    }

    /// Waits for a value. `None` means that the channel is closed and has none left.
    #[cfg_attr(not(debug_assertions), inline(always))]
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
        let rt = self.0.home.enter();
        let mut woken = Vec::new();
        self.0.close(rt.m(), &mut woken);
        ready_oldest_first(rt.m(), woken);
    }

    /// How many values its buffer holds. Another goroutine may change that at once.
    #[track_caller]
    pub fn len(&self) -> usize {
        let rt = self.0.home.enter();
        self.0.lock(rt.m()).get().buffer.len()
    }

    /// Whether its buffer holds no value.
    #[track_caller]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many values its buffer can hold.
    #[track_caller]
    pub fn capacity(&self) -> usize {
        let rt = self.0.home.enter();
        self.0.lock(rt.m()).get().capacity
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
            Attempt::MustWait if self.0.clock.is_some() => {
                drop(state);
                select::wait_on_timer(&mut rt, &self.0, direction, slot);
            }
            Attempt::MustWait => {
                let offer = Offer {
                    slot: NonNull::from(slot).cast(),
                    select: None,
                };
                let (reason, place) = (direction.wait_reason(), (End::Back, offer));
                Waiters::wait(&mut rt, reason, place, state, move |state| {
                    state.get().waiters(direction)
                });
            }
        }
    }
}

impl<T> Channel<T> {
    pub(super) fn new(capacity: usize, clock: Option<Arc<Clock>>) -> Self {
        Self {
            home: Home::new(),
            lock: ChannelLock(Lock::new(())),
            clock,
            state: UnsafeCell::new(State {
                buffer: VecDeque::new(),
                capacity,
                closed: false,
                senders: Waiters::new(),
                receivers: Waiters::new(),
            }),
        }
    }

    #[inline(always)]
    pub(super) fn lock(&self, m: &M) -> Locked<'_, T> {
        Locked {
            _guard: self.lock.take_if_needed(m),
            state: &self.state,
        }
    }

    /// Marks it closed, and moves its waiters to `woken`, for [`ready_oldest_first`].
    pub(super) fn close(&self, m: &M, woken: &mut Vec<&'static G>) {
        let mut locked = self.lock(m);
        let state = locked.get();
        state.closed = true;
        for direction in [Direction::Receive, Direction::Send] {
            woken.extend(iter::from_fn(|| claim(state.waiters(direction))).map(|(g, _)| g));
        }
    }
}

/// Readies the newest first, as Go does. Each displaces the last from runnext, so the oldest runs
/// first.
pub(super) fn ready_oldest_first(m: &M, woken: Vec<&'static G>) {
    woken.into_iter().rev().for_each(|g| m.ready(g));
}

/// The lock of a channel's state.
pub(super) struct ChannelLock(Lock<()>);

impl ChannelLock {
    /// Keeps other threads away from the state. `m` must be in the runtime, and hold a P.
    ///
    /// With just one P, holding that P already keeps them away, so this takes no lock and returns
    /// `None`. That saves the dearest instruction of a send or a receive. It is sound because:
    ///
    /// - Whoever uses a channel holds a P until it has finished. A goroutine that has lost its P
    ///   waits for one as it enters the runtime, one that parks is queued by g0 before the P moves
    ///   on, and sysmon fires no timers.
    /// - No P is taken from an M that is in the runtime, and no thread is frozen there. Passing a P
    ///   on orders its old holder's writes before the new one's reads, as the lock would.
    /// - `set_procs` changes the number only once it has every P, when nobody is using a channel.
    #[inline(always)]
    pub(super) fn take_if_needed(&self, m: &M) -> Option<LockGuard<'_, ()>> {
        (m.sched.gomaxprocs() > 1).then(|| self.0.lock())
    }
}

/// Keeps everyone else away from a channel's state, until it is dropped.
pub(super) struct Locked<'a, T> {
    _guard: Option<LockGuard<'a, ()>>,
    state: &'a UnsafeCell<State<T>>,
}

impl<T> Locked<'_, T> {
    #[inline(always)]
    pub(super) fn get(&mut self) -> &mut State<T> {
        // SAFETY: we hold the lock, or the only P.
        unsafe { &mut *self.state.get() }
    }
}

/// What a goroutine in a channel's queue leaves for its partner.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    /// Its slot, an `Option<T>`.
    pub(super) slot: NonNull<()>,
    /// Set if it is in a `select!`, where another channel may wake it first.
    pub(super) select: Option<Entrant>,
}

// SAFETY: an offer points into the stack of a goroutine that waits until the offer is used or taken
// back. A channel is `Send` only if its values are.
unsafe impl Send for Offer {}

/// Takes the oldest waiter that no other channel has woken, and returns its G and its slot.
#[inline(always)]
pub(super) fn claim(waiters: &mut Waiters<Offer>) -> Option<(&'static G, NonNull<()>)> {
    loop {
        let (g, offer) = waiters.pop()?;
        // SAFETY: a `select!` does not end until it has had the lock of this queue, which we hold.
        if offer.select.is_none_or(|arm| unsafe { arm.try_win() }) {
            return Some((g, offer.slot));
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Send,
    Receive,
}

impl Direction {
    #[inline]
    pub(super) fn wait_reason(self) -> WaitReason {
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
    buffer: VecDeque<T>,
    capacity: usize,
    closed: bool,
    senders: Waiters<Offer>,
    pub(super) receivers: Waiters<Offer>,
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
        if let Some((receiver, their_slot)) = claim(&mut self.receivers) {
            // SAFETY: a claimed waiter's slot is an `Option<T>` of a goroutine that is parked.
            move_value(slot, unsafe { their_slot.cast().as_mut() });
            return Attempt::Done {
                wake: Some(receiver),
            };
        }
        if self.buffer.len() == self.capacity {
            return Attempt::MustWait;
        }
        self.push_from(slot);
        Attempt::Done { wake: None }
    }

    #[inline(always)]
    fn try_receive(&mut self, slot: &mut Option<T>) -> Attempt {
        self.pop_into(slot);
        let Some((sender, their_slot)) = claim(&mut self.senders) else {
            return match slot.is_some() || self.closed {
                true => Attempt::Done { wake: None },
                false => Attempt::MustWait,
            };
        };
        // SAFETY: a claimed waiter's slot is an `Option<T>` of a goroutine that is parked.
        let their_slot = unsafe { their_slot.cast().as_mut() };
        match slot {
            // The buffer was full. The waiting sender's value takes the place that we freed.
            Some(_) => self.push_from(their_slot),
            None => move_value(their_slot, slot),
        }
        Attempt::Done { wake: Some(sender) }
    }

    #[inline]
    fn push_from(&mut self, slot: &mut Option<T>) {
        let Some(value) = slot else { return };
        // Not `slot.take()`, which costs a debug build two more copies on the stack.
        // SAFETY: the slot is emptied without dropping what has been moved out of it. Only a lack
        // of memory could stop `push_back` in between, and that aborts.
        self.buffer.push_back(unsafe { ptr::read(value) });
        forget_value(slot);
    }

    #[inline]
    fn pop_into(&mut self, slot: &mut Option<T>) {
        *slot = self.buffer.pop_front();
    }

    #[inline]
    pub(super) fn waiters(&mut self, direction: Direction) -> &mut Waiters<Offer> {
        match direction {
            Direction::Send => &mut self.senders,
            Direction::Receive => &mut self.receivers,
        }
    }
}

/// Moves a value to an empty slot.
///
/// Each step that moves a value is a function of its own. A debug build gives every temporary its
/// own place in the frame, so one function that did them all would need room for a dozen values.
#[inline]
fn move_value<T>(from: &mut Option<T>, to: &mut Option<T>) {
    *to = from.take();
}

/// Empties a slot without dropping its value.
#[inline]
fn forget_value<T>(slot: &mut Option<T>) {
    // SAFETY: a `&mut` is valid for writing.
    unsafe { ptr::write(slot, None) }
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
