//! A connection.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::net::{Shutdown, SocketAddr, ToSocketAddrs};
use std::ops::{Deref, Range};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, ptr};

use libc::{MSG_DONTWAIT, MSG_NOSIGNAL, MSG_PEEK};
use socket2::MaybeUninitSlice;

use super::first_that_works;
use super::lane::{Buffer, Way};
use super::socket::{Socket, inet};
use crate::{InRuntime, M};

/// A peer that has gone is an error, not a SIGPIPE. And no call blocks the thread, even if a
/// duplicate of the descriptor has been put in blocking mode.
const SEND_FLAGS: libc::c_int = MSG_NOSIGNAL | MSG_DONTWAIT;

/// A TCP connection. See the [module](super) for an example.
///
/// As in Go, small writes are sent at once: `nodelay` starts as `true`. A call that runs out of
/// time fails with `TimedOut`. Goroutines that read at once take turns, as do those that write,
/// and the wait for a turn counts towards the timeout.
pub struct TcpStream(pub(super) Arc<Socket>);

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
        let rt = InRuntime::enter();
        let raw = Socket::unregistered(&rt, address)?;
        match raw.connect(&address.into()) {
            Err(error) if error.raw_os_error() != Some(libc::EINPROGRESS) => return Err(error),
            _ => {}
        }
        let stream = Self::register(rt.m(), raw)?;
        drop(rt);
        stream.set_write_timeout(timeout)?;
        stream.when_ready(Way::Write, connection_made)?;
        stream.set_write_timeout(None)?;
        Ok(stream)
    }

    pub(super) fn register(m: &M, raw: socket2::Socket) -> io::Result<Self> {
        raw.set_tcp_nodelay(true)?;
        Socket::register(m, raw).map(Self)
    }

    #[inline]
    fn when_ready<T>(
        &self,
        way: Way,
        call: impl FnMut(&socket2::Socket) -> io::Result<(T, Buffer)>,
    ) -> io::Result<T> {
        self.0.when_ready(&mut self.0.enter(), way, call)
    }

    /// Waits until `call` has read something into its buffers, which have `room` bytes in all.
    #[inline]
    fn receive(
        &self,
        room: usize,
        mut call: impl FnMut(&socket2::Socket) -> io::Result<usize>,
    ) -> io::Result<usize> {
        if room == 0 {
            return self.0.with_raw(|_| Ok(0));
        }
        self.when_ready(Way::Read, |raw| {
            let count = call(raw)?;
            // epoll(7): on a stream, a short read means that there is no more for now. Trusting
            // that saves the system call which would only have said so.
            match (1..room).contains(&count) {
                true => Ok((count, Buffer::Exhausted)),
                false => Ok((count, Buffer::Unknown)),
            }
        })
    }

    /// Waits for data and copies it to `buffer`, leaving it to be read again.
    pub fn peek(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.when_ready(Way::Read, |raw| {
            Ok((recv(raw, buffer, MSG_PEEK)?, Buffer::Unknown))
        })
    }

    /// Ends reading, writing or both. The peer sees the end of writing as the end of the stream.
    pub fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.0.with_raw(|raw| raw.shutdown(how))
    }

    /// Closes the connection, as dropping every handle would. Whoever waits on it gets
    /// `NotConnected`, as does every later call.
    #[track_caller]
    pub fn close(&self) {
        self.0.close();
    }

    /// Another handle to the same connection.
    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self(self.0.clone()))
    }

    /// Sets how long each read may wait. Zero is an error. A read that is already waiting gets
    /// this long from now.
    #[track_caller]
    pub fn set_read_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.0.set_timeout(Way::Read, timeout)
    }

    /// Sets how long each write may wait. Zero is an error. A write that is already waiting gets
    /// this long from now.
    #[track_caller]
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
        inet(self.0.with_raw(|raw| raw.local_addr())?)
    }

    /// The address of the other end.
    pub fn peer_addr(&self) -> io::Result<SocketAddr> {
        inet(self.0.with_raw(|raw| raw.peer_addr())?)
    }

    /// Sets whether small writes are sent at once.
    pub fn set_nodelay(&self, nodelay: bool) -> io::Result<()> {
        self.0.with_raw(|raw| raw.set_tcp_nodelay(nodelay))
    }

    /// Whether small writes are sent at once.
    pub fn nodelay(&self) -> io::Result<bool> {
        self.0.with_raw(|raw| raw.tcp_nodelay())
    }

    /// Sets the time to live of its packets.
    pub fn set_ttl(&self, ttl: u32) -> io::Result<()> {
        self.0.with_raw(|raw| raw.set_ttl_v4(ttl))
    }

    /// The time to live of its packets.
    pub fn ttl(&self) -> io::Result<u32> {
        self.0.with_raw(|raw| raw.ttl_v4())
    }

    /// Takes the socket's pending error, if it has one.
    pub fn take_error(&self) -> io::Result<Option<io::Error>> {
        self.0.with_raw(|raw| raw.take_error())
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

#[inline]
fn recv(raw: &socket2::Socket, buffer: &mut [u8], flags: libc::c_int) -> io::Result<usize> {
    // SAFETY: the two types have one layout, and the kernel writes only initialised bytes.
    let buffer = unsafe { &mut *(ptr::from_mut(buffer) as *mut [MaybeUninit<u8>]) };
    raw.recv_with_flags(buffer, flags | MSG_DONTWAIT)
}

/// Which of `buffers` to give the kernel, which takes only so many. Empty ones at the front are
/// left out: if they used up the allowance, a read would look like the end of the stream.
fn for_one_call(buffers: &[impl Deref<Target = [u8]>]) -> Range<usize> {
    let first = buffers.iter().take_while(|it| it.is_empty()).count();
    first..buffers.len().min(first + libc::UIO_MAXIOV as usize)
}

impl Read for &TcpStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.receive(buffer.len(), |raw| recv(raw, buffer, 0))
    }

    fn read_vectored(&mut self, buffers: &mut [IoSliceMut<'_>]) -> io::Result<usize> {
        let chosen = for_one_call(buffers);
        let buffers = &mut buffers[chosen];
        let room = buffers.iter().map(|it| it.len()).sum();
        // SAFETY: both types have the layout of `iovec`, and the kernel writes only initialised
        // bytes.
        let buffers = unsafe { &mut *(ptr::from_mut(buffers) as *mut [MaybeUninitSlice<'_>]) };
        self.receive(room, |raw| {
            Ok(raw.recv_vectored_with_flags(buffers, MSG_DONTWAIT)?.0)
        })
    }
}

impl Write for &TcpStream {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.when_ready(Way::Write, |raw| {
            Ok((raw.send_with_flags(data, SEND_FLAGS)?, Buffer::Unknown))
        })
    }

    fn write_vectored(&mut self, data: &[IoSlice<'_>]) -> io::Result<usize> {
        let data = &data[for_one_call(data)];
        self.when_ready(Way::Write, |raw| {
            let count = raw.send_vectored_with_flags(data, SEND_FLAGS)?;
            Ok((count, Buffer::Unknown))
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

    fn read_vectored(&mut self, buffers: &mut [IoSliceMut<'_>]) -> io::Result<usize> {
        (&*self).read_vectored(buffers)
    }
}

impl Write for TcpStream {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        (&*self).write(data)
    }

    fn write_vectored(&mut self, data: &[IoSlice<'_>]) -> io::Result<usize> {
        (&*self).write_vectored(data)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Debug for TcpStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.describe("TcpStream", f)
    }
}
