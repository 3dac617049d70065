//! Asking a goroutine to give way. It looks for the request whenever it enters the runtime, as a
//! Go function looks at `stackguard0` whenever it is called.

use support::Tenure::{Held, Wanted};
use support::sync::Relaxed;
use support::{M, Next};

use crate::runq::begin_slice;

/// Raises `m`'s flag, if it holds its P and has not been asked already.
///
/// `m` may be changing its tenure at the same moment, and so may the end of the program. No such
/// change may be undone.
pub fn request(m: &M) {
    // BEGIN EXERCISE 7.2 request
    // Relaxed: the flag carries no data.
    let _ = m.tenure.compare_exchange(Held, Wanted, Relaxed, Relaxed);
    // END EXERCISE
}

/// Lowers `m`'s own flag, and returns whether there was a request to answer.
///
/// sysmon may be taking the P at the same moment, by changing `Wanted` to `Lost`. The two must never
/// both think that they have won.
#[inline]
pub fn heed(m: &M) -> bool {
    // BEGIN EXERCISE 7.2 heed
    // The load saves the cost of a CAS nearly every time.
    if m.tenure.load(Relaxed) != Wanted {
        return false;
    }
    let lowered = m.tenure.compare_exchange(Wanted, Held, Relaxed, Relaxed);
    lowered.is_ok()
    // END EXERCISE
}

/// Stage 03's [`begin_slice`] for `next`, now that there are requests to think of.
///
/// A request is aimed at a time slice, and not at a goroutine. It must stand for as long as the slice
/// that it was made for goes on, and must not cut short any other.
#[inline]
pub fn renew_slice(m: &M, next: Next) {
    // BEGIN EXERCISE 7.2 renew_slice
    if begin_slice(m.p(), next.from) {
        heed(m);
    }
    // END EXERCISE
}
