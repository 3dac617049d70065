//! A socket in the poller: Go's `poll.FD`. Stage 09's `when_ready` sees each call through.
//!
//! The poller owns the descriptor, and a handle holds it only for the length of one system call.
//! So `close`, or the end of the run, can close a socket whose handles are never dropped, and a
//! handle that is used afterwards finds it gone.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{Shutdown, SocketAddr};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use socket2::{Domain, SockAddr, Type};

use super::lane::{Buffer, Lane, Turn, Way};
use crate::api::home::Home;
use crate::os::descriptor::Descriptor;
use crate::os::epoll::Token;
use crate::poll::{PollSide, Poller, SocketCall};
use crate::{InRuntime, M};

pub(super) struct Socket {
    home: Home,
    /// Weak, so that a socket which outlives its runtime does not keep the poller open.
    poller: Weak<Poller>,
    /// Its name in the poller, or the error number with which the kernel refused to watch it.
    token: Result<Token, i32>,
    descriptor: Weak<Descriptor>,
    /// Set by `as_fd`, whose result must stay valid for as long as the handle does.
    lent: OnceLock<Arc<Descriptor>>,
    lanes: [Arc<Lane>; 2],
}

impl Socket {
    /// A new socket for `address`. Stay in the runtime until it is registered: a goroutine that
    /// was abandoned in between would leak it.
    pub(super) fn unregistered(_: &InRuntime, address: SocketAddr) -> io::Result<socket2::Socket> {
        let kind = Type::STREAM.nonblocking();
        socket2::Socket::new(Domain::for_address(address), kind, None)
    }

    /// Gives `raw`, which must not block, to the poller.
    pub(super) fn register(m: &M, raw: socket2::Socket) -> io::Result<Arc<Self>> {
        let socket = Self::new(m, Ok(raw));
        socket.token.map_err(io::Error::from_raw_os_error)?;
        Ok(socket)
    }

    /// Takes over a socket made elsewhere. `From` cannot fail, so each call reports any error.
    #[track_caller]
    pub(super) fn from_fd(fd: OwnedFd) -> Arc<Self> {
        let (rt, raw) = (InRuntime::enter(), socket2::Socket::from(fd));
        Self::new(rt.m(), raw.set_nonblocking(true).map(|()| raw))
    }

    fn new(m: &M, raw: io::Result<socket2::Socket>) -> Arc<Self> {
        let (home, poller) = (Home::new(), m.sched.netpoll.poller());
        home.check(m);
        let (token, desc, descriptor) = match raw.and_then(|raw| poller.adopt(raw)) {
            Ok((token, desc, descriptor)) => (Ok(token), desc, descriptor),
            Err(error) => {
                let number = error.raw_os_error().expect("the kernel's error");
                (Err(number), Arc::default(), Weak::new())
            }
        };
        Arc::new(Self {
            home,
            poller: Arc::downgrade(poller),
            token,
            descriptor,
            lent: OnceLock::new(),
            lanes: [Way::Read, Way::Write].map(|way| Lane::new(desc.clone(), way)),
        })
    }

    /// Enters the runtime that the socket belongs to.
    #[inline]
    #[track_caller]
    pub(super) fn enter(&self) -> InRuntime {
        self.home.enter()
    }

    /// Repeats `call` until it does not report that it would block.
    #[inline]
    pub(super) fn when_ready<T>(
        &self,
        rt: &mut InRuntime,
        way: Way,
        mut call: impl FnMut(&socket2::Socket) -> io::Result<(T, Buffer)>,
    ) -> io::Result<T> {
        // One goroutine at a time reads, and one writes. Others queue here.
        let lane = &self.lanes[way as usize];
        let (mut turn, buffer) = lane.take_turn(rt);
        let mut outcome = None;
        let mut in_progress = Call {
            attempt: || self.with_raw(&mut call).map(|done| outcome = Some(done)),
            starts_empty: buffer == Buffer::Exhausted,
            lane,
            turn: &mut turn,
        };
        let result = (rt.m().steps.when_ready)(rt, &mut in_progress)
            .map(|()| outcome.expect("`when_ready` returns Ok only after an attempt has"));
        let buffer = result.as_ref().map_or(Buffer::Unknown, |&(_, left)| left);
        lane.end_turn(rt.m(), turn, buffer);
        result.map(|(value, _)| value)
    }

    /// Makes a system call that does not wait. It fails once the socket is closed.
    #[inline]
    pub(super) fn with_raw<T>(
        &self,
        call: impl FnOnce(&socket2::Socket) -> io::Result<T>,
    ) -> io::Result<T> {
        let open = self.open().ok_or_else(|| self.why_closed())?;
        // A close during the call makes it fail with whatever the kernel calls that.
        call(&open.socket).map_err(|error| match open.is_closed() {
            true => self.why_closed(),
            false => error,
        })
    }

    #[inline]
    fn open(&self) -> Option<Arc<Descriptor>> {
        self.descriptor.upgrade().filter(|it| !it.is_closed())
    }

    #[cold]
    fn why_closed(&self) -> io::Error {
        match self.token {
            Ok(_) => io::Error::new(ErrorKind::NotConnected, "use of a closed socket"),
            Err(number) => io::Error::from_raw_os_error(number),
        }
    }

    /// Takes the descriptor back from the poller. Only the first caller gets it.
    fn release(&self) -> Option<Arc<Descriptor>> {
        // In the runtime, a goroutine cannot be frozen while it holds the poller's lock.
        let _rt = InRuntime::try_enter();
        self.poller.upgrade()?.release(self.token.ok()?)
    }

    #[track_caller]
    pub(super) fn close(&self) {
        let rt = self.enter();
        let poller = rt.m().sched.netpoll.poller();
        let descriptor = self.release();
        self.lanes.iter().for_each(|lane| lane.close(rt.m()));
        // With `SO_LINGER` set, closing blocks the thread, which must not happen in the runtime.
        drop(rt);
        let Some(descriptor) = descriptor else { return };
        // An `accept` that is in the kernel on another thread would keep the port a moment longer.
        if descriptor.socket.is_listener().is_ok_and(|it| it) {
            let _ = descriptor.socket.shutdown(Shutdown::Both);
        }
        poller.discard(descriptor);
    }

    pub(super) fn as_fd(&self) -> BorrowedFd<'_> {
        let open_or_dead = || {
            self.open()
                .unwrap_or_else(|| Descriptor::new(unconnected()))
        };
        self.lent.get_or_init(open_or_dead).socket.as_fd()
    }

    /// The descriptor itself if this is the last handle, and otherwise a duplicate.
    pub(super) fn into_fd(mut self: Arc<Self>) -> OwnedFd {
        let own = Arc::get_mut(&mut self).and_then(|last| {
            last.lent.take();
            Arc::into_inner(last.release()?)
        });
        let (raw, is_shared) = match (own, self.open()) {
            (Some(descriptor), _) => (descriptor.socket, false),
            (None, Some(open)) => (open.socket.try_clone().expect(NO_DESCRIPTOR), true),
            (None, None) => (unconnected(), false),
        };
        // Duplicates share this mode. Our reads and writes ignore it, but `accept` cannot.
        if !(is_shared && raw.is_listener().is_ok_and(|it| it)) {
            raw.set_nonblocking(false).expect("the descriptor is open");
        }
        raw.into()
    }

    pub(super) fn timeout(&self, way: Way) -> Option<Duration> {
        let _rt = InRuntime::try_enter();
        self.lanes[way as usize].timeout()
    }

    #[track_caller]
    pub(super) fn set_timeout(&self, way: Way, timeout: Option<Duration>) -> io::Result<()> {
        if timeout == Some(Duration::ZERO) {
            let problem = "a timeout cannot be zero";
            return Err(io::Error::new(ErrorKind::InvalidInput, problem));
        }
        let rt = InRuntime::try_enter();
        let m = rt.as_ref().map(InRuntime::m);
        if let Some(m) = m {
            self.home.check(m);
        }
        self.with_raw(|_| Ok(()))?;
        self.lanes[way as usize].set_timeout(m, timeout);
        Ok(())
    }

    /// For `Debug`, which must not enter the runtime: its caller may hold the lock on stdout.
    pub(super) fn describe(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.open() {
            Some(open) => f.debug_tuple(name).field(&open.socket).finish(),
            None => write!(f, "{name}(closed)"),
        }
    }
}

/// A call that has its lane's turn, as the stage sees it.
struct Call<'a, F> {
    attempt: F,
    starts_empty: bool,
    lane: &'a Arc<Lane>,
    turn: &'a mut Turn,
}

impl<F: FnMut() -> io::Result<()>> SocketCall for Call<'_, F> {
    fn attempt(&mut self) -> io::Result<()> {
        (self.attempt)()
    }

    fn starts_empty(&self) -> bool {
        self.starts_empty
    }

    fn next_wait(&mut self, m: &M) -> Option<&PollSide> {
        self.lane.next_wait(m, self.turn)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        drop(self.release());
    }
}

const NO_DESCRIPTOR: &str = "cannot open a descriptor: check `ulimit -n`";

/// What a closed socket gives when it is asked for its descriptor.
fn unconnected() -> socket2::Socket {
    socket2::Socket::new(Domain::IPV4, Type::STREAM, None).expect(NO_DESCRIPTOR)
}

pub(super) fn inet(address: SockAddr) -> io::Result<SocketAddr> {
    let not_tcp = || io::Error::new(ErrorKind::InvalidInput, "this is not a TCP socket");
    address.as_socket().ok_or_else(not_tcp)
}
