//! One word that lets a goroutine and the poller meet, whichever comes first.
//!
//! ```text
//!         prepare            commit
//!   Nil ----------> Wait ------------> Parked(g)
//!    ^                |                   |
//!    |                '---- unblock ------'----> Ready, if for I/O; otherwise Nil
//!    '------------ prepare, or finish ---------- Ready
//! ```
//!
//! The kernel reports each edge only once, so news that finds nobody waiting is kept, as `Ready`.
//! Two threads change this word: do so only by `compare_exchange` or `swap`, with `AcqRel`, since
//! it carries a G from one to the other.

use support::poll::PollState::{Nil, Parked, Ready, Wait};
use support::poll::{Cause, PollSide};
use support::sync::*;
use support::{G, InRuntime, WaitReason};

/// Parks the caller until `side` has news, or the wait is called off. It may return with neither,
/// so the caller tries its system call again and looks at its own deadline.
pub fn netpollblock(rt: &mut InRuntime, side: &PollSide) {
    if !prepare(side) {
        return;
    }
    let waiters = &rt.m().sched.netpoll.waiters;
    // Relaxed: an M reads this after it has taken the scheduler's lock to go idle.
    waiters.fetch_add(1, Relaxed);
    rt.park(WaitReason::Io, move |_, g| commit(side, g));
    waiters.fetch_sub(1, Relaxed);
    finish(side);
}

/// The first step of waiting. Returns `true`, with the state `Wait`, if the caller should park.
///
/// - If the state is `Ready`, it uses the news up, leaving `Nil`, and returns `false`.
/// - Otherwise it goes from `Nil` to `Wait`, and *then* looks at `side.called_off`, with a
///   `fence(SeqCst)` between. If that is set, it calls [`finish`] and returns `false`.
///
/// # Panics
/// If another goroutine is waiting already.
pub fn prepare(side: &PollSide) -> bool {
    // BEGIN EXERCISE 9.1 prepare
    support::todo_exercise!("9.1")
    // END EXERCISE
}

/// On g0, once `g` is saved: goes from `Wait` to `Parked(g)`. Returns `false`, and changes nothing,
/// if the wait has been ended in the meantime.
pub fn commit(side: &PollSide, g: &'static G) -> bool {
    // BEGIN EXERCISE 9.1 commit
    support::todo_exercise!("9.1")
    // END EXERCISE
}

/// The last step of waiting. Any news is used up, because the caller is about to try again.
pub fn finish(side: &PollSide) {
    side.state.swap(Nil, AcqRel);
}

/// Ends any wait on `side`, and returns the G if one was parked. The caller readies it.
///
/// - For [`Cause::Io`], the state becomes `Ready`, whatever it was.
/// - For [`Cause::CalledOff`], `Wait` and `Parked` become `Nil`, and `Ready` is kept. The caller
///   has just set `called_off`, so begin with a `fence(SeqCst)`.
pub fn netpollunblock(side: &PollSide, cause: Cause) -> Option<&'static G> {
    // BEGIN EXERCISE 9.2 netpollunblock
    support::todo_exercise!("9.2")
    // END EXERCISE
}
