//! The listening side.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io, iter};

use super::lane::{Buffer, Way};
use super::socket::{Socket, inet};
use super::{TcpStream, first_that_works};
use crate::InRuntime;

/// A socket that accepts connections. See the [module](super) for an example.
pub struct TcpListener(pub(super) Arc<Socket>);

impl TcpListener {
    /// Listens on `address`. With port 0, the kernel picks a free one.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        first_that_works(address, |address| {
            let rt = InRuntime::enter();
            let raw = Socket::unregistered(&rt, address)?;
            raw.set_reuse_address(true)?;
            raw.bind(&address.into())?;
            // The kernel cuts this down to `net.core.somaxconn`.
            raw.listen(i32::MAX)?;
            Socket::register(rt.m(), raw).map(Self)
        })
    }

    /// Waits for a connection. After an error, such as running out of descriptors, the listener
    /// still works.
    #[track_caller]
    pub fn accept(&self) -> io::Result<(TcpStream, SocketAddr)> {
        let mut rt = self.0.enter();
        let (raw, peer) = self.0.when_ready(&mut rt, Way::Read, |listener| {
            match listener.accept4(libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC) {
                Ok(connection) => Ok((connection, Buffer::Unknown)),
                // That client gave up while it was queued. Try the next.
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {
                    Err(io::ErrorKind::Interrupted.into())
                }
                Err(error) => Err(error),
            }
        })?;
        Ok((TcpStream::register(rt.m(), raw)?, inet(peer)?))
    }

    /// Accepts connections for ever.
    pub fn incoming(&self) -> impl Iterator<Item = io::Result<TcpStream>> {
        iter::repeat_with(|| self.accept().map(|(stream, _)| stream))
    }

    /// Makes [`accept`](Self::accept) fail with `TimedOut` after waiting this long. A call
    /// that is already waiting gets this long from now.
    #[track_caller]
    pub fn set_accept_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.0.set_timeout(Way::Read, timeout)
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        inet(self.0.with_raw(|raw| raw.local_addr())?)
    }

    /// Another handle to the same listener.
    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self(self.0.clone()))
    }

    /// Stops listening and frees the port, for every handle and every duplicate of the descriptor.
    /// Whoever waits in `accept` gets `NotConnected`, as does every later call.
    #[track_caller]
    pub fn close(&self) {
        self.0.close();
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

impl fmt::Debug for TcpListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.describe("TcpListener", f)
    }
}
