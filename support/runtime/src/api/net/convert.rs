//! The traits that `std::net`'s types have for descriptors, and conversions to and from those types.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd, RawFd};

use super::socket::Socket;
use super::{TcpListener, TcpStream};

macro_rules! descriptor_traits {
    ($name:ident) => {
        /// The number stays reserved until the last handle is dropped, even after a close.
        impl AsFd for $name {
            fn as_fd(&self) -> BorrowedFd<'_> {
                self.0.as_fd()
            }
        }

        impl AsRawFd for $name {
            fn as_raw_fd(&self) -> RawFd {
                self.as_fd().as_raw_fd()
            }
        }

        /// Works only in a goroutine, and makes the descriptor non-blocking.
        impl From<OwnedFd> for $name {
            #[track_caller]
            fn from(fd: OwnedFd) -> Self {
                Self(Socket::from_fd(fd))
            }
        }

        /// Works only in a goroutine, and makes the descriptor non-blocking.
        impl From<std::net::$name> for $name {
            #[track_caller]
            fn from(socket: std::net::$name) -> Self {
                OwnedFd::from(socket).into()
            }
        }

        impl FromRawFd for $name {
            #[track_caller]
            unsafe fn from_raw_fd(fd: RawFd) -> Self {
                // SAFETY: the caller promises that `fd` is open, and is theirs to give.
                unsafe { OwnedFd::from_raw_fd(fd) }.into()
            }
        }

        /// The result outlives the runtime. It blocks, unless it is a listener that still has
        /// other handles.
        impl From<$name> for OwnedFd {
            fn from(socket: $name) -> Self {
                socket.0.into_fd()
            }
        }

        /// As for [`OwnedFd`].
        impl From<$name> for std::net::$name {
            fn from(socket: $name) -> Self {
                OwnedFd::from(socket).into()
            }
        }

        impl IntoRawFd for $name {
            fn into_raw_fd(self) -> RawFd {
                OwnedFd::from(self).into_raw_fd()
            }
        }
    };
}

descriptor_traits!(TcpListener);
descriptor_traits!(TcpStream);
