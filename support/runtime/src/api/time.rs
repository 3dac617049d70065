//! Sleeping, and timers that send on a channel.

use std::time::{Duration, Instant};

use super::chan::Chan;
use super::clock::Clock;
use crate::timer::Action;
use crate::{InRuntime, WaitReason};

/// Parks the calling goroutine for at least `time`. Its thread runs others meanwhile.
///
/// ```
/// # use std::time::{Duration, Instant};
/// # unsafe { gmp::Runtime::new().run(|| {
/// let start = Instant::now();
/// gmp::sleep(Duration::from_millis(2));
/// assert!(start.elapsed() >= Duration::from_millis(2));
/// # }) }
/// ```
#[track_caller]
pub fn sleep(time: Duration) {
    let mut rt = InRuntime::enter();
    if time.is_zero() {
        return;
    }
    let when = rt.m().sched.now() + time;
    // On g0, so that the timer cannot fire before we are parked.
    rt.park(WaitReason::Sleep, move |m, g| {
        m.start_timer(when, Action::Wake(g));
        true
    });
}

/// A channel that receives the time once `delay` has passed.
///
/// Like a [`Timer`] or a [`Ticker`], it costs nothing while no goroutine waits on it.
///
/// ```
/// # use std::time::Duration;
/// # unsafe { gmp::Runtime::new().run(|| {
/// let silence = gmp::Chan::<u32>::new(0);
/// let answer = gmp::select! {
///     recv(silence) -> answer => answer,
///     recv(gmp::after(Duration::from_millis(1))) -> _ => None,
/// };
/// assert_eq!(answer, None);
/// # }) }
/// ```
#[track_caller]
pub fn after(delay: Duration) -> Chan<Instant> {
    Timer::new(delay).0
}

/// A timer that sends the time once, and that can be stopped or set again.
///
/// ```
/// # use std::time::Duration;
/// # unsafe { gmp::Runtime::new().run(|| {
/// let timer = gmp::Timer::new(Duration::from_secs(60));
/// assert!(timer.reset(Duration::from_millis(1)));
/// timer.chan().recv();
/// assert!(!timer.stop());
/// # }) }
/// ```
pub struct Timer(Chan<Instant>);

impl Timer {
    /// A timer that fires after `delay`.
    #[track_caller]
    pub fn new(delay: Duration) -> Self {
        Self::start(delay, None)
    }

    /// The channel on which it sends the time at which it was due.
    pub fn chan(&self) -> &Chan<Instant> {
        &self.0
    }

    /// Stops it, and says whether it had a time still to deliver. None arrives afterwards.
    #[track_caller]
    pub fn stop(&self) -> bool {
        self.set(None, None)
    }

    /// Stops it as [`stop`](Timer::stop) does, and starts it again to fire after `delay`.
    #[track_caller]
    pub fn reset(&self, delay: Duration) -> bool {
        self.set(Some(delay), None)
    }

    #[track_caller]
    fn start(delay: Duration, period: Option<Duration>) -> Self {
        let timer = Self(Clock::new_channel());
        timer.set(Some(delay), period);
        timer
    }

    #[track_caller]
    fn set(&self, delay: Option<Duration>, period: Option<Duration>) -> bool {
        let channel = &self.0.0;
        let rt = channel.home.enter();
        let clock = channel.clock.as_ref().expect("`start` gave it one");
        clock.set(rt.m(), delay, period)
    }
}

/// A timer that sends the time once every period. A slow receiver misses ticks.
///
/// ```
/// # unsafe { gmp::Runtime::new().run(|| {
/// let ticker = gmp::Ticker::new(std::time::Duration::from_millis(1));
/// assert_eq!(ticker.chan().iter().take(3).count(), 3);
/// # }) }
/// ```
pub struct Ticker(Timer);

impl Ticker {
    /// A ticker whose first tick comes after one `period`.
    ///
    /// # Panics
    /// If `period` is zero.
    #[track_caller]
    pub fn new(period: Duration) -> Self {
        Self(Timer::start(period, Some(positive(period))))
    }

    /// The channel on which it sends the time at which each tick was due.
    pub fn chan(&self) -> &Chan<Instant> {
        self.0.chan()
    }

    /// Stops it. No tick arrives afterwards.
    #[track_caller]
    pub fn stop(&self) {
        self.0.stop();
    }

    /// Starts it afresh with another period.
    ///
    /// # Panics
    /// If `period` is zero.
    #[track_caller]
    pub fn reset(&self, period: Duration) {
        self.0.set(Some(period), Some(positive(period)));
    }
}

#[track_caller]
fn positive(period: Duration) -> Duration {
    assert!(!period.is_zero(), "a Ticker's period must not be zero");
    period
}
