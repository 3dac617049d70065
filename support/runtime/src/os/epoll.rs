//! An epoll instance, and the eventfd that interrupts it. Stage 09 makes the call that waits.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use libc::{EPOLLET, EPOLLIN, EPOLLOUT, EPOLLPRI, EPOLLRDHUP, c_int, epoll_event};

use super::check;

/// The number by which an event names its socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token(pub u64);

/// The token of the eventfd. No socket has it.
pub const INTERRUPT: Token = Token(0);

/// Whether `event` has at least one of `flags`, such as `EPOLLIN | EPOLLERR`.
#[inline]
pub fn has_any(event: epoll_event, flags: c_int) -> bool {
    event.events & flags as u32 != 0
}

pub(crate) struct Epoll {
    epoll: OwnedFd,
    eventfd: OwnedFd,
    /// Saves a system call when an interruption is already on its way.
    interrupted: AtomicBool,
    /// Set when the run ends. From then on, nobody may wait.
    closed: AtomicBool,
}

impl AsFd for Epoll {
    #[inline]
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.epoll.as_fd()
    }
}

impl Epoll {
    pub(crate) fn new() -> io::Result<Self> {
        // SAFETY: each descriptor is new, so nothing else owns it.
        let this = unsafe {
            let flags = libc::EFD_CLOEXEC | libc::EFD_NONBLOCK;
            Self {
                epoll: OwnedFd::from_raw_fd(check(libc::epoll_create1(libc::EPOLL_CLOEXEC))?),
                eventfd: OwnedFd::from_raw_fd(check(libc::eventfd(0, flags))?),
                interrupted: AtomicBool::new(false),
                closed: AtomicBool::new(false),
            }
        };
        // Level-triggered, so that the event is reported until a blocking poll clears it. A poll
        // that does not block may see it first, and must leave it for the M that is waiting.
        this.control(libc::EPOLL_CTL_ADD, &this.eventfd, EPOLLIN, INTERRUPT)?;
        Ok(this)
    }

    /// Edge-triggered: the kernel reports each change once, so one call lasts the socket's life.
    pub(crate) fn add(&self, fd: BorrowedFd<'_>, token: Token) -> io::Result<()> {
        let events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLPRI | EPOLLET;
        self.control(libc::EPOLL_CTL_ADD, &fd, events, token)
    }

    pub(crate) fn remove(&self, fd: BorrowedFd<'_>) {
        // It fails only if `add` did, and then there is nothing to remove.
        let _ = self.control(libc::EPOLL_CTL_DEL, &fd, 0, INTERRUPT);
    }

    fn control(&self, op: c_int, fd: &impl AsRawFd, events: c_int, token: Token) -> io::Result<()> {
        let mut event = epoll_event {
            events: events as u32,
            u64: token.0,
        };
        // SAFETY: both descriptors are open, and `event` outlives the call.
        check(unsafe { libc::epoll_ctl(self.epoll.as_raw_fd(), op, fd.as_raw_fd(), &mut event) })
            .map(drop)
    }

    #[inline]
    pub(crate) fn is_closed(&self) -> bool {
        // SeqCst pairs with `interrupt_for_good`: either we see `closed`, or its write to the
        // eventfd is still to come, and will end our wait.
        self.closed.load(SeqCst)
    }

    pub(crate) fn interrupt(&self) {
        // SeqCst pairs with `clear_interrupt`: if we skip the write, the poller has not yet cleared
        // the flag, so it will wake and see whatever our caller changed.
        if !self.interrupted.swap(true, SeqCst) {
            // SAFETY: the call takes no pointers. It cannot fail: the counter is far from full.
            unsafe { libc::eventfd_write(self.eventfd.as_raw_fd(), 1) };
        }
    }

    pub(crate) fn interrupt_for_good(&self) {
        self.closed.store(true, SeqCst);
        self.interrupt();
    }

    pub(crate) fn clear_interrupt(&self) {
        // SAFETY: the kernel writes one `u64`, to a temporary.
        unsafe { libc::eventfd_read(self.eventfd.as_raw_fd(), &mut 0) };
        self.interrupted.swap(false, SeqCst);
    }
}
