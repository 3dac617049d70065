//! Checks of the channel. They use only its four methods, and know nothing of its fields.

#[cfg(not(loom))]
mod any_calls;
#[cfg(loom)]
mod models;
#[cfg(not(loom))]
mod order;
#[cfg(not(loom))]
mod scene;
#[cfg(not(loom))]
mod values;

use std::fmt;

#[cfg(loom)]
pub use models::*;
use support::{Closed, InRuntime};
#[cfg(not(loom))]
pub use {any_calls::*, order::*, values::*};

use crate::stage::channel::Channel;

/// One call on a channel of numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Call {
    Send(u8),
    Recv,
    Close,
}

/// How a call ended.
#[derive(Clone, Copy, PartialEq)]
enum Ended {
    Sent(u8),
    GivenBack(u8),
    Got(u8),
    GotNone,
    Closing,
}

impl Call {
    fn make(self, channel: &Channel<u8>, rt: &mut InRuntime) -> Ended {
        match self {
            Self::Send(value) => match channel.send(rt, value) {
                Ok(()) => Ended::Sent(value),
                Err(Closed(value)) => Ended::GivenBack(value),
            },
            Self::Recv => channel.recv(rt).map_or(Ended::GotNone, Ended::Got),
            Self::Close => {
                channel.close(rt);
                Ended::Closing
            }
        }
    }
}

impl fmt::Debug for Ended {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sent(value) => write!(f, "sent {value}"),
            Self::GivenBack(value) => write!(f, "was given back {value}"),
            Self::Got(value) => write!(f, "got {value}"),
            Self::GotNone => write!(f, "got None"),
            Self::Closing => write!(f, "closed"),
        }
    }
}
