//! What a channel's lock protects, and the rules of Go's `chan.go` for one send or receive.
//!
//! A value travels through a *slot*, an `Option<T>` on a goroutine's stack. A sender's starts
//! full and a receiver's empty, and the partner moves the value. So a goroutine that wakes to
//! find its slot unchanged knows that the channel was closed.

use std::collections::VecDeque;
use std::iter;
use std::ptr::{self, NonNull};

use super::select::Entrant;
use super::waiter::Waiters;
use crate::{G, WaitReason};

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
    pub(super) buffer: VecDeque<T>,
    pub(super) capacity: usize,
    closed: bool,
    senders: Waiters<Offer>,
    pub(super) receivers: Waiters<Offer>,
}

impl<T> State<T> {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            buffer: VecDeque::new(),
            capacity,
            closed: false,
            senders: Waiters::new(),
            receivers: Waiters::new(),
        }
    }

    /// Marks it closed, and moves its waiters to `woken`, receivers first.
    pub(super) fn close(&mut self, woken: &mut Vec<&'static G>) {
        self.closed = true;
        for queue in [&mut self.receivers, &mut self.senders] {
            woken.extend(iter::from_fn(|| claim(queue)).map(|(g, _)| g));
        }
    }

    /// Sends from `slot`, or receives into it, unless that would have to wait.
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
