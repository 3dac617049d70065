//! A connection.

use std::io::{self, ErrorKind, Read, Write};
use std::mem::MaybeUninit;
use std::net::{Shutdown, SocketAddr, ToSocketAddrs};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, ptr};

use super::first_that_works;
use super::socket::{Buffer, Socket, Way, inet};

/// A TCP connection. See the [module](super) for an example.
///
/// As in Go, small writes are sent at once: `nodelay` starts as `true`. A call that runs out of
/// time fails with `TimedOut`. Goroutines that read at once take turns, as do those that write,
/// and a call's time starts with its turn.
pub struct TcpStream(Arc<Socket>);

impl TcpStream {
    /// Connects to `address`.
    pub fn connect(address: impl ToSocketAddrs) -> io::Result<Self> {
        first_that_works(address, |address| Self::dial(address, None))
    }

    /// Connects to `address`, waiting for at most `timeout`.
    pub fn connect_timeout(address: &SocketAddr, timeout: Duration) -> io::Result<Self> {
        Self::dial(*address, Some(timeout))
    }

    fn dial(address: SocketAddr, timeout: Option<Duration>) -> io::Result<Self> {
        let raw = Socket::unregistered(address)?;
        match raw.connect(&address.into()) {
            Err(error) if error.raw_os_error() != Some(libc::EINPROGRESS) => return Err(error),
            _ => {}
        }
        let stream = Self::register(raw)?;
        stream.set_write_timeout(timeout)?;
        stream.0.when_ready(Way::Write, connection_made)?;
        stream.set_write_timeout(None)?;
        Ok(stream)
    }

    pub(super) fn register(raw: socket2::Socket) -> io::Result<Self> {
        raw.set_tcp_nodelay(true)?;
        Socket::register(raw).map(Self)
    }

    /// Waits for data and copies it to `buffer`, leaving it to be read again.
    pub fn peek(&self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the two types have one layout, and the kernel writes only initialised bytes.
        let buffer = unsafe { &mut *(ptr::from_mut(buffer) as *mut [MaybeUninit<u8>]) };
        self.0.when_ready(Way::Read, |raw| {
            Ok((self.unless_cut_short(raw.peek(buffer)?)?, Buffer::Unknown))
        })
    }

    /// Our own close, during a read, looks just like the peer's end of the stream.
    #[inline]
    fn unless_cut_short(&self, count: usize) -> io::Result<usize> {
        if count == 0 {
            self.0.ensure_open()?;
        }
        Ok(count)
    }

    /// Ends reading, writing or both. The peer sees the end of writing as the end of the stream.
    pub fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.0.raw.shutdown(how)
    }

    /// Ends the connection, for every handle. Whoever waits on it gets `NotConnected`.
    #[track_caller]
    pub fn close(&self) {
        self.0.close();
    }

    /// Another handle to the same connection.
    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self(self.0.clone()))
    }

    /// Sets how long each read may wait. Zero is an error.
    pub fn set_read_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.0.set_timeout(Way::Read, timeout)
    }

    /// Sets how long each write may wait. Zero is an error.
    pub fn set_write_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.0.set_timeout(Way::Write, timeout)
    }

    /// How long each read may wait.
    pub fn read_timeout(&self) -> io::Result<Option<Duration>> {
        Ok(self.0.timeout(Way::Read))
    }

    /// How long each write may wait.
    pub fn write_timeout(&self) -> io::Result<Option<Duration>> {
        Ok(self.0.timeout(Way::Write))
    }

    /// The address of this end.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.raw.local_addr().map(inet)
    }

    /// The address of the other end.
    pub fn peer_addr(&self) -> io::Result<SocketAddr> {
        self.0.raw.peer_addr().map(inet)
    }

    /// Sets whether small writes are sent at once.
    pub fn set_nodelay(&self, nodelay: bool) -> io::Result<()> {
        self.0.raw.set_tcp_nodelay(nodelay)
    }

    /// Whether small writes are sent at once.
    pub fn nodelay(&self) -> io::Result<bool> {
        self.0.raw.tcp_nodelay()
    }

    /// Sets the time to live of its packets.
    pub fn set_ttl(&self, ttl: u32) -> io::Result<()> {
        self.0.raw.set_ttl_v4(ttl)
    }

    /// The time to live of its packets.
    pub fn ttl(&self) -> io::Result<u32> {
        self.0.raw.ttl_v4()
    }

    /// Takes the socket's pending error, if it has one.
    pub fn take_error(&self) -> io::Result<Option<io::Error>> {
        self.0.raw.take_error()
    }
}

/// Readiness can be spurious, so only having a peer proves that the handshake is over.
fn connection_made(raw: &socket2::Socket) -> io::Result<((), Buffer)> {
    if let Some(error) = raw.take_error()? {
        return Err(error);
    }
    match raw.peer_addr() {
        Err(error) if error.kind() == ErrorKind::NotConnected => Err(ErrorKind::WouldBlock.into()),
        result => result.map(|_| ((), Buffer::Unknown)),
    }
}

impl Read for &TcpStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        self.0.when_ready(Way::Read, |mut raw| {
            let count = self.unless_cut_short(raw.read(buffer)?)?;
            // epoll(7): on a stream, a short read means that there is no more for now. Trusting
            // that saves the system call which would only have said so.
            match (1..buffer.len()).contains(&count) {
                true => Ok((count, Buffer::Exhausted)),
                false => Ok((count, Buffer::Unknown)),
            }
        })
    }
}

impl Write for &TcpStream {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.0.when_ready(Way::Write, |raw| {
            // A peer that has gone is an error, not a SIGPIPE.
            Ok((
                raw.send_with_flags(data, libc::MSG_NOSIGNAL)?,
                Buffer::Unknown,
            ))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for TcpStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self).read(buffer)
    }
}

impl Write for TcpStream {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        (&*self).write(data)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl AsFd for TcpStream {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.raw.as_fd()
    }
}

impl fmt::Debug for TcpStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TcpStream").field(&self.0.raw).finish()
    }
}
