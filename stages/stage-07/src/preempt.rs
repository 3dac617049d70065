//! Asking a goroutine to give way. It looks for the request whenever it enters the runtime, as a
//! Go function looks at `stackguard0` whenever it is called.

use support::Tenure::{Held, Wanted};
use support::sync::*;
use support::{M, Next};

use crate::runq::begin_slice;

/// Raises `m`'s flag: its tenure goes from `Held` to `Wanted`. Any other tenure is left as it is,
/// and `m` may be changing it at the same moment.
pub fn request(m: &M) {
    // BEGIN EXERCISE 7.2 request
    support::todo_exercise!("7.2")
    // END EXERCISE
}

/// Lowers `m`'s own flag, from `Wanted` to `Held`, and returns whether it did. sysmon may be
/// changing `Wanted` to `Lost` at the same moment, and only one of the two can win.
#[inline]
pub fn heed(m: &M) -> bool {
    // BEGIN EXERCISE 7.2 heed
    support::todo_exercise!("7.2")
    // END EXERCISE
}

/// Calls [`begin_slice`] for `next`. If that begins a new slice, a request that was meant for the
/// old one is withdrawn. A G that inherits the slice inherits the request too, which is what stops
/// a chain of `runnext` goroutines.
#[inline]
pub fn renew_slice(m: &M, next: Next) {
    // BEGIN EXERCISE 7.2 renew_slice
    support::todo_exercise!("7.2")
    // END EXERCISE
}
