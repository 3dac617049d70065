//! The one system call in which the scheduler hears about every socket.

use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::slice;
use std::time::Duration;

use libc::{c_int, epoll_event};

/// `limit` as the timeout of `epoll_wait`, to the millisecond, or the longest that it can express.
/// `None` is no limit. Only a limit of zero gives a call that does not wait.
pub fn timeout_millis(limit: Option<Duration>) -> c_int {
    // BEGIN EXERCISE 9.8 timeout_millis
    support::todo_exercise!("9.8")
    // END EXERCISE
}

/// Asks `epoll` for events, waiting for at most `limit` if there are none. Returns the part of
/// `buffer` that holds them. A signal may reach the thread at any time, and ends the wait early,
/// with no events.
///
/// # Panics
/// If the call fails for any other reason.
pub fn epoll_wait<'a>(
    epoll: BorrowedFd<'_>,
    buffer: &'a mut [MaybeUninit<epoll_event>],
    limit: Option<Duration>,
) -> &'a [epoll_event] {
    // BEGIN EXERCISE 9.8 epoll_wait
    support::todo_exercise!("9.8")
    // END EXERCISE
}
