//! What makes a socket that never blocks look, to a goroutine, like one that does.

use std::io::{self, ErrorKind};

use support::InRuntime;
use support::poll::SocketCall;

use crate::polldesc::netpollblock;

/// Sees `call` through, and returns the result of the attempt that settles it. Two errors settle
/// nothing: `WouldBlock` says that the socket is not ready, and `Interrupted` says nothing about
/// the socket at all. If the call must wait and its time is up, the error is `TimedOut`.
///
/// While the socket is not ready, the goroutine is parked. It may be woken for no reason, or by
/// its timeout just as data arrives, and then the data wins. A call that `starts_empty` saves
/// itself the attempt that would fail.
pub fn when_ready(rt: &mut InRuntime, call: &mut dyn SocketCall) -> io::Result<()> {
    // BEGIN EXERCISE 9.7 when_ready
    support::todo_exercise!("9.7")
    // END EXERCISE
}
