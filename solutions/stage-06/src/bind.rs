//! Joining an M to a P, and parting them.
//!
//! A P has one owner at a time, even when no M holds it: the idle list, or the thread that is
//! passing it on. The lock or the wakeup that the P came through has ordered everything already.

use support::sync::Relaxed;
use support::{M, P, PStatus};

/// Makes `m` the holder of `p`: each points at the other, and `p` is [`PStatus::Running`].
///
/// # Panics
/// If `m` holds a P already, or another M holds `p`.
#[track_caller]
pub fn acquirep(m: &M, p: &'static P) {
    // BEGIN EXERCISE 6.1 acquirep
    assert_eq!(m.p.load(Relaxed), None, "{m:?} cannot hold {p:?} as well");
    assert_eq!(p.m.load(Relaxed), None, "{p:?} is not free for {m:?}");
    m.p.store(Some(p), Relaxed);
    p.m.store(Some(m.handle()), Relaxed);
    p.status.store(PStatus::Running, Relaxed);
    // END EXERCISE
}

/// Parts `m` from its P, which becomes [`PStatus::Idle`] and keeps its queue. The P is on no list:
/// it is the caller's to pass on.
///
/// # Panics
/// If `m` holds no P.
#[track_caller]
#[must_use = "a P that is not passed on is lost"]
pub fn releasep(m: &M) -> &'static P {
    // BEGIN EXERCISE 6.1 releasep
    let p = m.p();
    m.p.store(None, Relaxed);
    p.m.store(None, Relaxed);
    p.status.store(PStatus::Idle, Relaxed);
    p
    // END EXERCISE
}
