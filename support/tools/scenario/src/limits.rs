//! The largest scenario that is accepted. Anything larger is refused before it runs.

use crate::Error;

/// The size of the file.
pub const BYTES: usize = 1 << 20;
/// Bytes in a body's name or a logged word.
pub const WORD: usize = 100;
/// Every count and capacity is at most this, as in the Go program.
pub const NUMBER: usize = 99_999;
/// `repeat`s inside one another.
pub const NESTING: usize = 16;
pub const BODIES: usize = 1_000;
pub const CHANNELS: usize = 1_000;
/// Goroutines started over the whole run, besides the first.
pub const GOROUTINES: u64 = 100_000;
/// Statements run, turns of a `repeat` and goroutines started, over the whole run.
pub const OPERATIONS: u64 = 1_000_000;

pub(crate) fn check_size(bytes: usize) -> Result<(), Error> {
    if bytes > BYTES {
        return Err(Error::whole("a scenario may be at most 1 MiB"));
    }
    Ok(())
}
