//! Addresses, and the allocations that they lie in.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// An address in device memory or in pinned host memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Address(pub u64);

impl Address {
    /// The address `bytes` further on.
    pub fn offset(self, bytes: u64) -> Self {
        Self(self.0.saturating_add(bytes))
    }

    /// The `bytes` addresses that start here.
    pub(crate) fn span(self, bytes: u64) -> Range<u64> {
        self.0..self.offset(bytes).0
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:#x}", self.0)
    }
}

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    /// The chip's global memory.
    Device,
    /// Host memory that the chip can copy to and from while the host goes on.
    Pinned,
}

/// An allocation, described without its address, which differs from run to run for pinned memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AllocationName {
    /// Where it lives.
    pub space: Space,
    /// Its place, from 1, among the program's allocations in that space; 0 for the runtime's own.
    pub number: u64,
    /// Its size.
    pub bytes: u64,
}
