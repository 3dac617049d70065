//! Closing a socket while others may still know its descriptor's number.

use std::os::fd::{AsRawFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// An open socket. Its number cannot go to another file for as long as anyone holds this.
pub(crate) struct Descriptor {
    pub(crate) socket: socket2::Socket,
    /// Relaxed everywhere: a call that misses the flag reaches the socket or its stand-in, and
    /// both are safe to use.
    closed: AtomicBool,
}

impl Descriptor {
    pub(crate) fn new(socket: socket2::Socket) -> Arc<Self> {
        let closed = AtomicBool::new(false);
        Arc::new(Self { socket, closed })
    }

    #[inline]
    pub(crate) fn is_closed(&self) -> bool {
        self.closed.load(Relaxed)
    }

    /// Makes [`is_closed`](Self::is_closed) true, ahead of [`close`](Self::close).
    pub(crate) fn mark_closed(&self) {
        self.closed.store(true, Relaxed);
    }

    /// Closes the socket now, which frees its port and tells its peer.
    ///
    /// Someone else may still hold the descriptor, for a call in progress or for a `BorrowedFd`.
    /// Then the number is made to refer to `stand_in`, which is not a socket, so that their calls
    /// fail. The last holder to let go frees the number.
    pub(crate) fn close(self: Arc<Self>, stand_in: BorrowedFd<'_>) {
        self.mark_closed();
        if let Err(shared) = Arc::try_unwrap(self) {
            let number = shared.socket.as_raw_fd();
            // SAFETY: both descriptors are open, and `shared` goes on owning its number. If the
            // call fails, the socket stays open until the last holder lets go.
            unsafe { libc::dup3(stand_in.as_raw_fd(), number, libc::O_CLOEXEC) };
        }
    }
}
