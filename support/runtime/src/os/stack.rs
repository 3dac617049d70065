//! The addresses of one stack, of any kind.

use std::num::NonZero;
use std::ops::Range;

use super::memory;

/// The addresses `lo..hi`. A stack is used from `hi` downwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stack {
    lo: NonZero<usize>,
    hi: usize,
}

impl Stack {
    /// The stack that occupies `addresses`.
    #[inline]
    pub fn new(addresses: Range<usize>) -> Self {
        Self {
            lo: NonZero::new(addresses.start).expect("no stack starts at address 0"),
            hi: addresses.end,
        }
    }

    /// Its lowest address.
    #[inline]
    pub fn lo(self) -> usize {
        self.lo.get()
    }

    /// The address just past its highest byte. A multiple of 16.
    #[inline]
    pub fn hi(self) -> usize {
        self.hi
    }

    /// Its size in bytes.
    #[inline]
    pub fn size(self) -> usize {
        self.hi - self.lo()
    }

    /// The whole pages that it is on, if it begins at the start of one.
    pub(crate) fn pages(self) -> Range<usize> {
        self.lo()..self.hi.next_multiple_of(memory::page_size())
    }

    /// Whether `address` is in `lo..hi`.
    #[inline]
    pub fn contains(self, address: usize) -> bool {
        (self.lo()..self.hi).contains(&address)
    }
}
