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
//! The word carries a G from one thread to another.

use support::poll::PollState::{Nil, Parked, Ready, Wait};
use support::poll::{Cause, PollSide};
use support::sync::{AcqRel, Acquire, Relaxed, SeqCst, fence};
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
/// Returns `false`, with the state `Nil`, if there is news, or `side.called_off` is set, or both.
/// So news is used up even by a wait that is called off.
///
/// Meanwhile the poller may bring news. A closer may set `called_off`, and then end whatever wait
/// it finds in `state`. Neither comes twice, so a goroutine that both miss sleeps for ever.
///
/// # Panics
/// If another goroutine is waiting already.
pub fn prepare(side: &PollSide) -> bool {
    // BEGIN EXERCISE 9.1 prepare
    let must_wait = match side.state.compare_exchange(Nil, Wait, AcqRel, Acquire) {
        Ok(_) => {
            // Pairs with the fence in `netpollunblock`: we see the flag, or it sees `Wait`.
            fence(SeqCst);
            !side.called_off.load(Relaxed)
        }
        Err(Ready) => false,
        Err(state) => panic!("two goroutines wait on one side of a socket: {state:?}"),
    };
    if !must_wait {
        finish(side);
    }
    must_wait
    // END EXERCISE
}

/// On g0, once `g` is saved: leaves it in the word, for a waker on any thread to take and run.
/// Returns `false`, and changes nothing, if the wait has been ended since [`prepare`]. That can
/// happen at any moment.
pub fn commit(side: &PollSide, g: &'static G) -> bool {
    // BEGIN EXERCISE 9.1 commit
    side.state
        .compare_exchange(Wait, Parked(g), AcqRel, Acquire)
        .is_ok()
    // END EXERCISE
}

/// The last step of waiting. Any news is used up, because the caller is about to try again.
pub fn finish(side: &PollSide) {
    side.state.swap(Nil, AcqRel);
}

/// Ends any wait on `side`, and returns the G if one was parked. The caller readies it.
///
/// [`Cause::Io`] is news, which stays in the word until the waiter uses it. [`Cause::CalledOff`]
/// is not news, and must not hide any. Its caller has just set `called_off`.
///
/// Meanwhile the waiter may be anywhere in [`prepare`] or [`commit`], and another waker may be
/// here too. The waiter must not be left parked, and only one waker may get it.
pub fn netpollunblock(side: &PollSide, cause: Cause) -> Option<&'static G> {
    // BEGIN EXERCISE 9.2 netpollunblock
    let ended = match cause {
        Cause::Io => side.state.swap(Ready, AcqRel),
        Cause::CalledOff => {
            // Pairs with the fence in `prepare`.
            fence(SeqCst);
            let mut state = side.state.load(Acquire);
            while matches!(state, Wait | Parked(_))
                && let Err(newer) = side.state.compare_exchange(state, Nil, AcqRel, Acquire)
            {
                state = newer;
            }
            state
        }
    };
    match ended {
        Parked(g) => Some(g),
        _ => None,
    }
    // END EXERCISE
}
