//! How a runtime is set up and started, how it makes threads, and how it ends.

pub(crate) mod config;
pub(crate) mod fatal;
pub(crate) mod panics;
pub(crate) mod runtime;
pub(crate) mod shutdown;
pub(crate) mod threads;

mod signals;
