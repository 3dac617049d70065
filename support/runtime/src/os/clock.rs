//! The monotonic clock.

use std::fmt;
use std::ops::Add;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::sync::Word;

/// When the process first read the clock.
static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

/// A moment, in nanoseconds from some fixed point. Unlike an `Instant`, it fits in an atomic.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nanos(pub u64);

impl Nanos {
    /// Later than any timer.
    pub const NEVER: Self = Self(i64::MAX as u64);

    /// The present moment.
    pub fn now() -> Self {
        Self(ORIGIN.elapsed().as_nanos() as u64)
    }

    /// Exactly the same moment, as std gives it.
    pub(crate) fn to_instant(self) -> Instant {
        *ORIGIN + Duration::from_nanos(self.0)
    }

    /// The time from `earlier` to this moment, or zero if that is the later one.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0))
    }
}

impl fmt::Debug for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NEVER => f.write_str("Nanos::NEVER"),
            Self(nanos) => write!(f, "Nanos({nanos})"),
        }
    }
}

/// Stops just short of [`Nanos::NEVER`], so that even `Duration::MAX` makes a real timer.
impl Add<Duration> for Nanos {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        let sum = u128::from(self.0) + time.as_nanos();
        Self(sum.min(u128::from(Self::NEVER.0 - 1)) as u64)
    }
}

impl Word for Nanos {
    #[inline]
    fn into_word(self) -> usize {
        self.0 as usize
    }

    #[inline]
    unsafe fn from_word(word: usize) -> Self {
        Self(word as u64)
    }
}

impl Word for Option<Nanos> {
    fn into_word(self) -> usize {
        self.map_or(usize::MAX, Word::into_word)
    }

    unsafe fn from_word(word: usize) -> Self {
        (word != usize::MAX).then_some(Nanos(word as u64))
    }
}

/// Reads one of the kernel's other clocks.
pub(super) fn read(clock: libc::clockid_t) -> Option<Nanos> {
    let mut time = timespec(Duration::ZERO);
    // SAFETY: `time` is ours to write.
    super::check(unsafe { libc::clock_gettime(clock, &mut time) }).ok()?;
    Some(Nanos(
        time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64,
    ))
}

pub(super) fn timespec(time: Duration) -> libc::timespec {
    libc::timespec {
        tv_sec: time.as_secs() as _,
        tv_nsec: time.subsec_nanos().into(),
    }
}
