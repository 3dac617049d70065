//! A socket in the poller: try the call, park if it would block, and try again. Go's `poll.FD`.

use std::io::{self, ErrorKind};
use std::net::{Shutdown, SocketAddr};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak};
use std::time::Duration;

use socket2::{Domain, SockAddr, Type};

use crate::api::home::Home;
use crate::os::epoll::Token;
use crate::poll::{Cause, PollDesc, PollSide, Poller};
use crate::sync::{Relaxed, SeqCst, fence};
use crate::timer::{Action, Alarm, Setting};
use crate::{InRuntime, M, Mutex, Nanos};

pub(super) struct Socket {
    /// Closed only when the last handle goes, so no call can use a number that has been reused.
    pub(super) raw: socket2::Socket,
    home: Home,
    /// Weak, so that a socket which outlives its runtime does not keep the poller open.
    poller: Weak<Poller>,
    token: Token,
    desc: Arc<PollDesc>,
    closed: AtomicBool,
    lanes: [Lane; 2],
}

#[derive(Clone, Copy)]
pub(super) enum Way {
    Read,
    Write,
}

/// What one direction needs beyond its [`PollSide`].
#[derive(Default)]
struct Lane {
    /// One goroutine at a time may wait on a side. It holds what the last call learned: if the
    /// buffer was exhausted, the next call should wait before it tries.
    turn: Mutex<Buffer>,
    /// In nanoseconds, with 0 for none.
    timeout: AtomicU64,
    /// Numbers the calls, so that the deadline of one cannot end the next.
    call: AtomicU64,
}

/// What a successful call learned about the kernel's buffer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Buffer {
    Exhausted,
    #[default]
    Unknown,
}

impl Socket {
    pub(super) fn unregistered(address: SocketAddr) -> io::Result<socket2::Socket> {
        let kind = Type::STREAM.nonblocking();
        socket2::Socket::new(Domain::for_address(address), kind, None).map_err(name_the_limit)
    }

    /// Adds `raw`, which must not block, to the poller.
    pub(super) fn register(raw: socket2::Socket) -> io::Result<Arc<Self>> {
        let home = Home::new();
        let rt = home.enter();
        let poller = rt.m().sched.netpoll.poller();
        let (token, desc) = poller.open(raw.as_fd())?;
        Ok(Arc::new(Self {
            raw,
            home,
            poller: Arc::downgrade(poller),
            token,
            desc,
            closed: AtomicBool::new(false),
            lanes: Default::default(),
        }))
    }

    /// Repeats `call` until it does not report that it would block.
    #[inline]
    pub(super) fn when_ready<T>(
        self: &Arc<Self>,
        way: Way,
        mut call: impl FnMut(&socket2::Socket) -> io::Result<(T, Buffer)>,
    ) -> io::Result<T> {
        let lane = &self.lanes[way as usize];
        let mut buffer = lane.turn.lock();
        // The end of the stream may have been reported along with the data that we last read.
        let mut must_wait = *buffer == Buffer::Exhausted && !self.desc.irregular.load(Relaxed);
        let mut deadline = None;
        let result = loop {
            let in_time = !must_wait || self.wait(way, &mut deadline);
            match self.ensure_open().and_then(|()| call(&self.raw)) {
                Err(error) if error.kind() == ErrorKind::Interrupted => must_wait = false,
                Err(error) if error.kind() == ErrorKind::WouldBlock && in_time => must_wait = true,
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    break Err(ErrorKind::TimedOut.into());
                }
                // A close during the call makes it fail with whatever the kernel calls that.
                Err(error) => break self.ensure_open().and(Err(name_the_limit(error))),
                done => break done,
            }
        };
        // Relaxed: only the holder of the turn writes it, and a stale deadline only causes a retry.
        lane.call.store(lane.call.load(Relaxed) + 1, Relaxed);
        *buffer = result.as_ref().map_or(Buffer::Unknown, |&(_, left)| left);
        result.map(|(value, _)| value)
    }

    /// Fails once any handle has closed the socket.
    #[inline]
    pub(super) fn ensure_open(&self) -> io::Result<()> {
        // Relaxed: a caller that must see the flag has been through a fence, or has seen the
        // shutdown that follows it.
        match self.closed.load(Relaxed) {
            true => Err(io::Error::new(
                ErrorKind::NotConnected,
                "use of a closed socket",
            )),
            false => Ok(()),
        }
    }

    /// Parks until there may be news. Returns `false`, at once, if the deadline has passed.
    fn wait(self: &Arc<Self>, way: Way, deadline: &mut Option<Nanos>) -> bool {
        let mut rt = self.home.enter();
        let side = self.side(way);
        // Take down an earlier call's flag, and only then look at the reasons for raising it.
        // The fence pairs with the one in `call_off`.
        if side.called_off.load(Relaxed) {
            side.called_off.store(false, Relaxed);
            fence(SeqCst);
        }
        if deadline.is_some_and(|deadline| rt.m().sched.now() >= deadline) {
            return false;
        }
        if deadline.is_none() {
            *deadline = self
                .timeout(way)
                .map(|limit| self.start_deadline(rt.m(), way, limit));
        }
        if !self.closed.load(Relaxed) {
            (rt.m().steps.netpollblock)(&mut rt, side);
        }
        true
    }

    fn start_deadline(self: &Arc<Self>, m: &M, way: Way, limit: Duration) -> Nanos {
        let when = m.sched.now() + limit;
        let call = Setting(self.lanes[way as usize].call.load(Relaxed));
        let alarm = Arc::new(Deadline(Arc::downgrade(self), way));
        m.start_timer(when, Action::Ring(alarm, call));
        when
    }

    fn call_off(&self, m: &M, way: Way) {
        // Pairs with the fence in `wait`: if that takes this flag down, it sees why we raised it.
        fence(SeqCst);
        self.side(way).called_off.store(true, Relaxed);
        if let Some(g) = (m.steps.netpollunblock)(self.side(way), Cause::CalledOff) {
            m.ready(g);
        }
    }

    #[track_caller]
    pub(super) fn close(&self) {
        let rt = self.home.enter();
        self.closed.store(true, Relaxed);
        // It fails only if the connection has already gone, which is what we want.
        let _ = self.raw.shutdown(Shutdown::Both);
        self.call_off(rt.m(), Way::Read);
        self.call_off(rt.m(), Way::Write);
    }

    pub(super) fn timeout(&self, way: Way) -> Option<Duration> {
        let nanos = self.lanes[way as usize].timeout.load(Relaxed);
        (nanos != 0).then(|| Duration::from_nanos(nanos))
    }

    pub(super) fn set_timeout(&self, way: Way, timeout: Option<Duration>) -> io::Result<()> {
        if timeout == Some(Duration::ZERO) {
            return Err(io::Error::new(
                ErrorKind::InvalidInput,
                "a timeout cannot be zero",
            ));
        }
        let nanos = timeout.map_or(0, |time| time.as_nanos().try_into().unwrap_or(u64::MAX));
        self.lanes[way as usize].timeout.store(nanos, Relaxed);
        Ok(())
    }

    fn side(&self, way: Way) -> &PollSide {
        match way {
            Way::Read => &self.desc.read,
            Way::Write => &self.desc.write,
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // In the runtime, a goroutine cannot be frozen while it holds the poller's lock.
        let _rt = InRuntime::try_enter();
        if let Some(poller) = self.poller.upgrade() {
            poller.close(self.raw.as_fd(), self.token);
        }
    }
}

struct Deadline(Weak<Socket>, Way);

impl Deadline {
    fn socket(&self, call: Setting) -> Option<Arc<Socket>> {
        let is_current =
            |socket: &Arc<Socket>| socket.lanes[self.1 as usize].call.load(Relaxed) == call.0;
        self.0.upgrade().filter(is_current)
    }
}

impl Alarm for Deadline {
    fn is_set(&self, call: Setting) -> bool {
        self.socket(call).is_some()
    }

    fn ring(self: Arc<Self>, m: &M, call: Setting) {
        if let Some(socket) = self.socket(call) {
            socket.call_off(m, self.1);
        }
    }
}

pub(super) fn inet(address: SockAddr) -> SocketAddr {
    address.as_socket().expect("a TCP socket has an IP address")
}

fn name_the_limit(error: io::Error) -> io::Error {
    match error.raw_os_error() {
        Some(libc::EMFILE) => io::Error::new(
            error.kind(),
            format!("{error}: the process has reached its limit of descriptors, `ulimit -n`"),
        ),
        _ => error,
    }
}
