//! epoll, and the eventfd that interrupts it.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use libc::{EPOLLERR, EPOLLET, EPOLLHUP, EPOLLIN, EPOLLOUT, EPOLLPRI, EPOLLRDHUP, c_int};

use super::check;

/// The number by which an event names its socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token(pub u64);

const INTERRUPT: Token = Token(0);

/// What the kernel says about one socket.
#[derive(Clone, Copy, Debug)]
pub struct Readiness {
    /// Which socket.
    pub token: Token,
    /// A read would not block: there is data, the end of the stream, or an error.
    pub readable: bool,
    /// A write would not block.
    pub writable: bool,
    /// There is more than plain data: the end of the stream, an error, or urgent data.
    pub irregular: bool,
}

pub(crate) struct Epoll {
    epoll: OwnedFd,
    eventfd: OwnedFd,
    /// Saves a system call when an interruption is already on its way.
    interrupted: AtomicBool,
    /// Set when the run ends. From then on, `wait` returns at once.
    closed: AtomicBool,
}

impl AsFd for Epoll {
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
        let mut event = libc::epoll_event {
            events: events as u32,
            u64: token.0,
        };
        // SAFETY: both descriptors are open, and `event` outlives the call.
        check(unsafe { libc::epoll_ctl(self.epoll.as_raw_fd(), op, fd.as_raw_fd(), &mut event) })
            .map(drop)
    }

    pub(crate) fn wait(&self, limit: Option<Duration>, mut each: impl FnMut(Readiness)) {
        const BATCH: usize = 128;
        // epoll counts whole milliseconds. Less than one becomes one, since 0 would not wait at
        // all, and the caller would spin until its timer was due.
        let millis = limit.map_or(-1, |limit| match limit.as_millis() {
            0 => c_int::from(!limit.is_zero()),
            millis => millis.try_into().unwrap_or(c_int::MAX),
        });
        // SeqCst pairs with `interrupt_for_good`: either we see `closed`, or its write to the
        // eventfd is still to come, and will end our wait.
        if self.closed.load(SeqCst) {
            return;
        }
        let mut events = [MaybeUninit::<libc::epoll_event>::uninit(); BATCH];
        let (epoll, buffer) = (self.epoll.as_raw_fd(), events.as_mut_ptr().cast());
        // SAFETY: the buffer has room for `BATCH` events.
        let count = match check(unsafe { libc::epoll_wait(epoll, buffer, BATCH as _, millis) }) {
            Ok(count) => count as usize,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => 0,
            Err(error) => panic!("epoll_wait failed: {error}"),
        };
        for event in &events[..count] {
            // SAFETY: the kernel filled in the first `count`.
            let event = unsafe { event.assume_init() };
            let has = |flags: c_int| event.events & flags as u32 != 0;
            match Token(event.u64) {
                INTERRUPT if millis != 0 => self.clear_interrupt(),
                INTERRUPT => {}
                token => each(Readiness {
                    token,
                    readable: has(EPOLLIN | EPOLLRDHUP | EPOLLHUP | EPOLLERR),
                    writable: has(EPOLLOUT | EPOLLHUP | EPOLLERR),
                    irregular: has(EPOLLRDHUP | EPOLLHUP | EPOLLERR | EPOLLPRI),
                }),
            }
        }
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

    fn clear_interrupt(&self) {
        // SAFETY: the kernel writes one `u64`, to a temporary.
        unsafe { libc::eventfd_read(self.eventfd.as_raw_fd(), &mut 0) };
        self.interrupted.swap(false, SeqCst);
    }
}
