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
    match limit {
        None => -1,
        Some(Duration::ZERO) => 0,
        // At least 1, or an M would poll in a tight loop until its timer was due.
        Some(limit) => limit.as_millis().max(1).try_into().unwrap_or(c_int::MAX),
    }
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
    let (start, room) = (buffer.as_mut_ptr().cast(), buffer.len() as c_int);
    // SAFETY: the kernel writes at most `room` events, and `buffer` holds that many.
    let count = unsafe { libc::epoll_wait(epoll.as_raw_fd(), start, room, timeout_millis(limit)) };
    if count == -1 {
        let error = io::Error::last_os_error();
        assert!(error.kind() == ErrorKind::Interrupted, "epoll: {error}");
        return &[];
    }
    // SAFETY: the kernel has filled in the first `count`.
    unsafe { slice::from_raw_parts(start, count as usize) }
    // END EXERCISE
}
