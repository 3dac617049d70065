//! Waiting on several channels at once, with the rules of Go's `selectgo`.
//!
//! With every channel locked, it tries the arms in a random order. If none is ready, it joins every
//! channel's queue and parks. The first partner to come wins it, and it then leaves the other queues.

use std::array;
use std::ptr::{self, NonNull};
use std::time::Instant;

use super::chan::{Channel, ChannelLock};
use super::chan_state::{Attempt, Direction, Offer};
use super::clock;
use super::select_macro::AnyCase;
use super::waiter::{End, Waiter};
use crate::sync::{Atomic, LockGuard, Relaxed, random_below};
use crate::timer::TimerEntry;
use crate::{InRuntime, M, WaitReason};

/// Runs one of `cases` and marks it as chosen. Unless `wait` is set, it may run none.
#[track_caller]
pub fn selectgo<const N: usize>(mut cases: [&mut dyn AnyCase; N], wait: bool) {
    let mut rt = InRuntime::enter();
    if wait {
        rt.assert_can_switch();
    }
    for index in 1..N {
        cases.swap(index, random_below(index + 1));
    }
    let arms = cases.each_mut().map(|case| case.arm(rt.m()));
    if let Some(chosen) = run_one(&mut rt, &arms, wait.then_some(WaitReason::Select)) {
        cases[chosen].choose();
    }
}

/// A plain send or receive on a timer's channel. It is a select of one arm, so that only this file
/// need tell a timer who is waiting.
#[cold]
pub(super) fn wait_on_timer<T>(
    rt: &mut InRuntime,
    channel: &Channel<T>,
    direction: Direction,
    slot: &mut Option<T>,
) {
    rt.assert_can_switch();
    let arms = [Some(Arm::new(channel, direction, slot))];
    run_one(rt, &arms, Some(direction.wait_reason()));
}

/// Runs the first arm that is ready, and returns its index. If none is, and there is a reason to
/// `wait`, it waits for one. An arm that is `None` has been switched off.
#[inline]
fn run_one<const N: usize>(
    rt: &mut InRuntime,
    arms: &[Option<Arm<'_>>; N],
    wait: Option<WaitReason>,
) -> Option<usize> {
    let locks = Locks::new(arms);
    let guards = locks.take(rt.m());
    for (index, arm) in arms.iter().enumerate() {
        let Some(arm) = arm else { continue };
        // SAFETY: we hold every lock, and `Arm::new` matched the slot to its channel.
        let attempt = unsafe { arm.channel.attempt(rt.m(), arm.direction, arm.slot) };
        if let Attempt::Done { wake } = attempt {
            drop(guards);
            wake.into_iter().for_each(|partner| rt.ready(partner));
            return Some(index);
        }
    }
    Some(wait_for_one(rt, wait?, arms, &locks, guards))
}

/// Joins every arm's queue and parks, then leaves the queues of the arms that lost.
///
/// The goroutine must be one that can switch. A panic here would leave its waiters on the queues.
fn wait_for_one<const N: usize>(
    rt: &mut InRuntime,
    reason: WaitReason,
    arms: &[Option<Arm<'_>>; N],
    locks: &Locks<'_, N>,
    guards: Guards<'_, N>,
) -> usize {
    let winner = Atomic::new(NO_WINNER);
    let waiters: [_; N] = array::from_fn(|index| {
        let (arm, winner) = (arms[index].as_ref()?, NonNull::from(&winner));
        let (slot, select) = (arm.slot, Some(Entrant { winner, index }));
        Some((arm, Waiter::new(rt, Offer { slot, select })))
    });
    let mut timers = Vec::new();
    for (arm, waiter) in waiters.iter().flatten() {
        // SAFETY: we hold the lock, and take the waiter off again below.
        unsafe { arm.channel.enqueue(arm.direction, waiter, &mut timers) };
    }
    rt.park(reason, move |m, _| {
        // We may be woken once the first lock is free. But we then wait for all of them, below, so
        // no channel is dropped before it has been unlocked here.
        drop(guards);
        clock::start(m, timers);
        true
    });
    let _guards = locks.take(rt.m());
    for (arm, waiter) in waiters.iter().flatten() {
        // SAFETY: we hold the lock, and this is the queue that the waiter joined.
        unsafe { arm.channel.dequeue(arm.direction, waiter) };
    }
    // Relaxed: it was written under one of the locks that we hold.
    winner.load(Relaxed)
}

const NO_WINNER: usize = usize::MAX;

/// One arm of a parked select. The arms race to write their index to `winner`.
#[derive(Clone, Copy)]
pub(super) struct Entrant {
    winner: NonNull<Atomic<usize>>,
    index: usize,
}

impl Entrant {
    /// Makes this the chosen arm, unless another is. Only after `true` may the caller wake the G.
    ///
    /// # Safety
    /// The select has not ended.
    #[inline]
    pub(super) unsafe fn try_win(self) -> bool {
        // SAFETY: the caller's promise.
        let winner = unsafe { self.winner.as_ref() };
        // Relaxed: this only picks a winner. The channel's lock publishes the rest.
        (winner.compare_exchange(NO_WINNER, self.index, Relaxed, Relaxed)).is_ok()
    }
}

/// The arms' locks in order of address, so that two selects cannot deadlock, and each only once.
struct Locks<'a, const N: usize>([Option<&'a ChannelLock>; N]);

type Guards<'a, const N: usize> = [Option<LockGuard<'a, ()>>; N];

impl<'a, const N: usize> Locks<'a, N> {
    #[inline]
    fn new(arms: &[Option<Arm<'a>>; N]) -> Self {
        let address = |lock: &Option<&ChannelLock>| lock.map_or(ptr::null(), ptr::from_ref);
        let mut locks = arms.each_ref().map(|arm| Some(arm.as_ref()?.lock));
        locks.sort_unstable_by_key(address);
        for index in 1..N {
            if address(&locks[index - 1]) == address(&locks[index]) {
                locks[index - 1] = None;
            }
        }
        Self(locks)
    }

    #[inline]
    fn take(&self, m: &M) -> Guards<'a, N> {
        self.0.map(|lock| lock?.take_if_needed(m))
    }
}

/// One send or receive, without the type of its value.
pub struct Arm<'a> {
    channel: &'a dyn AnyChannel,
    lock: &'a ChannelLock,
    direction: Direction,
    slot: NonNull<()>,
}

impl<'a> Arm<'a> {
    #[inline]
    pub(super) fn new<T>(
        channel: &'a Channel<T>,
        direction: Direction,
        slot: &'a mut Option<T>,
    ) -> Self {
        Self {
            channel,
            lock: &channel.lock,
            direction,
            slot: NonNull::from(slot).cast(),
        }
    }
}

/// A channel of any type. Each method needs the channel's lock held, and slots of its type.
trait AnyChannel {
    unsafe fn attempt(&self, m: &M, direction: Direction, slot: NonNull<()>) -> Attempt;
    /// Also adds to `timers` any entry that must be started for the waiter to be woken.
    unsafe fn enqueue(&self, to: Direction, waiter: &Waiter<Offer>, timers: &mut Vec<TimerEntry>);
    unsafe fn dequeue(&self, from: Direction, waiter: &Waiter<Offer>);
}

impl<T> AnyChannel for Channel<T> {
    unsafe fn attempt(&self, m: &M, direction: Direction, slot: NonNull<()>) -> Attempt {
        // SAFETY: the caller holds the lock, and the slot is an `Option<T>`.
        let attempt = unsafe { (*self.state.get()).attempt(direction, slot.cast().as_mut()) };
        if let (Attempt::MustWait, Direction::Receive) = (&attempt, direction)
            && let Some(clock) = &self.clock
            && let Some(time) = clock.try_receive(m)
        {
            // SAFETY: a channel that has a clock carries `Instant`s.
            unsafe { slot.cast::<Option<Instant>>().write(Some(time)) };
            return Attempt::Done { wake: None };
        }
        attempt
    }

    unsafe fn enqueue(&self, to: Direction, waiter: &Waiter<Offer>, timers: &mut Vec<TimerEntry>) {
        // SAFETY: the caller holds the lock, and keeps the waiter in place.
        unsafe { (*self.state.get()).waiters(to).push(End::Back, waiter) };
        if let (Some(clock), Direction::Receive) = (&self.clock, to) {
            timers.extend(clock.awaited());
        }
    }

    unsafe fn dequeue(&self, from: Direction, waiter: &Waiter<Offer>) {
        // SAFETY: the caller holds the lock.
        let state = unsafe { &mut *self.state.get() };
        // SAFETY: the caller put the waiter on this queue.
        unsafe { state.waiters(from).remove(waiter) };
        if let Some(clock) = &self.clock
            && state.receivers.is_empty()
        {
            clock.not_awaited();
        }
    }
}
