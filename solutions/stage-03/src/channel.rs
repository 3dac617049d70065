//! A channel, built on parking and readying.
//!
//! Nothing else in the runtime uses it. Programs use the API's `Chan`, which follows the same rules
//! and adds `select!` and timers.

use std::collections::VecDeque;
use std::sync::Arc;

use support::sync::*;
use support::{Closed, G, InRuntime, WaitReason};

/// Carries values from goroutines that send to goroutines that receive, in the order sent.
///
/// - Goroutines on other threads may call any method at any moment, so it is `Send` and `Sync`.
/// - A goroutine that cannot go on parks. It never stays parked once it could go on, and it is
///   readied only once, and only when it really is parked.
/// - Those that wait are served in the order that they came. Once one has been readied, its result
///   is settled: nothing that happens before it runs again can change it.
/// - Whoever wakes another goroutine keeps running.
/// - Every value is received, or given back, or dropped with the channel.
pub struct Channel<T> {
    // BEGIN EXERCISE 3.5 fields
    capacity: usize,
    state: Lock<State<T>>,
    // END EXERCISE
}

// Your own types, functions and `impl` blocks go here, so that `just skip` and `reset` find them.
// BEGIN EXERCISE 3.5 helpers
/// Senders wait only while the buffer is full, and receivers only while it is empty and no sender
/// waits. So at most one of the two queues has anyone in it.
struct State<T> {
    buffer: VecDeque<T>,
    senders: VecDeque<Waiter<T>>,
    receivers: VecDeque<Waiter<T>>,
    closed: bool,
}

/// A parked goroutine: Go's `sudog`.
struct Waiter<T> {
    g: &'static G,
    /// A sender's starts full and a receiver's empty. Its partner changes that, and `close` does not.
    slot: Arc<Lock<Option<T>>>,
}

/// Parks in one of the queues with `value` in a slot, and returns what the slot holds on waking.
fn wait<T>(
    rt: &mut InRuntime,
    reason: WaitReason,
    mut state: LockGuard<State<T>>,
    value: Option<T>,
) -> Option<T> {
    let slot = Arc::new(Lock::new(value));
    let waiter = Waiter {
        g: rt.g(),
        slot: Arc::clone(&slot),
    };
    match reason {
        WaitReason::ChanSend => state.senders.push_back(waiter),
        _ => state.receivers.push_back(waiter),
    }
    // The lock is held from our decision to wait until we are parked. So nobody can change the
    // channel without finding us, and nobody can find us too early.
    rt.park(reason, move |_, _| {
        drop(state);
        true
    });
    slot.lock().take()
}
// END EXERCISE

impl<T> Channel<T> {
    /// An open channel, whose buffer holds up to `capacity` values that nobody has received yet.
    /// With 0, every send must meet a receive.
    pub fn new(capacity: usize) -> Self {
        // BEGIN EXERCISE 3.5 new
        let state = Lock::new(State {
            buffer: VecDeque::new(),
            senders: VecDeque::new(),
            receivers: VecDeque::new(),
            closed: false,
        });
        Self { capacity, state }
        // END EXERCISE
    }

    /// Returns once `value` belongs to a receiver or is in the buffer. Until then it waits, for
    /// [`WaitReason::ChanSend`]. If the channel is closed first, it gives the value back.
    pub fn send(&self, rt: &mut InRuntime, value: T) -> Result<(), Closed<T>> {
        // BEGIN EXERCISE 3.5 send
        let mut state = self.state.lock();
        if state.closed {
            return Err(Closed(value));
        }
        if let Some(receiver) = state.receivers.pop_front() {
            // Off the queue, the receiver is ours alone.
            drop(state);
            *receiver.slot.lock() = Some(value);
            rt.ready(receiver.g);
            return Ok(());
        }
        if state.buffer.len() < self.capacity {
            state.buffer.push_back(value);
            return Ok(());
        }
        match wait(rt, WaitReason::ChanSend, state, Some(value)) {
            None => Ok(()),
            Some(unsent) => Err(Closed(unsent)),
        }
        // END EXERCISE
    }

    /// Takes the oldest value. While there is none it waits, for [`WaitReason::ChanReceive`].
    /// `None` means that the channel is closed, and that its buffer is empty.
    pub fn recv(&self, rt: &mut InRuntime) -> Option<T> {
        // BEGIN EXERCISE 3.5 recv
        let mut state = self.state.lock();
        if let Some(sender) = state.senders.pop_front() {
            // Its value goes behind those in the buffer. With no buffer, it comes straight out.
            state.buffer.extend(sender.slot.lock().take());
            let oldest = state.buffer.pop_front();
            drop(state);
            rt.ready(sender.g);
            return oldest;
        }
        if !state.buffer.is_empty() || state.closed {
            return state.buffer.pop_front();
        }
        wait(rt, WaitReason::ChanReceive, state, None)
        // END EXERCISE
    }

    /// Closes the channel, which ends every wait on it. Closing it again does nothing.
    ///
    /// On one P, the waiters then run in Go's order: first the one that has waited longest, and
    /// then the others from the newest to the oldest.
    pub fn close(&self, rt: &InRuntime) {
        // BEGIN EXERCISE 3.5 close
        let mut state = self.state.lock();
        state.closed = true;
        let mut waiters = std::mem::take(&mut state.receivers);
        waiters.append(&mut state.senders);
        drop(state);
        // Each displaces the one before from `runnext`, so the last to be readied runs first.
        for waiter in waiters.iter().rev() {
            rt.ready(waiter.g);
        }
        // END EXERCISE
    }
}
