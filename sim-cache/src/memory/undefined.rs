//! Which bytes of global memory hold no defined value.

use std::ops::Range;
use std::sync::Arc;

use super::{Allocation, GlobalMemory};

/// Why some bytes hold no defined value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// Nothing has written them, except with other undefined bytes.
    Unwritten,
    /// A kernel copied undefined bytes over their values.
    Copied,
    /// A kernel computed them from undefined bytes.
    Computed,
}

#[doc(hidden)]
impl Allocation {
    /// The undefined parts of `window`.
    #[inline]
    pub fn undefined(&self, window: Range<u64>) -> impl Iterator<Item = (Range<u64>, Undefined)> {
        let found =
            (!self.undefined.is_empty() && !window.is_empty()).then(|| self.undefined.overlapping(window.clone()));
        found
            .into_iter()
            .flatten()
            .map(move |(part, &why)| (part.start.max(window.start)..part.end.min(window.end), why))
    }

    /// Whether a kernel has read any of it.
    pub fn is_read(&self) -> bool {
        self.is_read
    }
}

#[doc(hidden)]
impl GlobalMemory {
    /// The undefined parts of `window`, in the allocation that it means.
    #[inline]
    pub fn undefined(&self, window: Range<u64>) -> impl Iterator<Item = (Range<u64>, Undefined)> {
        self.allocation_near(window.start).into_iter().flat_map(move |allocation| allocation.undefined(window.clone()))
    }

    /// Whether it has any.
    #[inline]
    pub fn has_undefined(&self, window: Range<u64>) -> bool {
        self.allocation_near(window.start)
            .is_some_and(|it| !it.undefined.is_empty() && it.undefined(window).next().is_some())
    }

    /// Makes the allocated part of `bytes` undefined, or with `None` defined.
    #[inline]
    pub fn mark(&mut self, bytes: Range<u64>, why: Option<Undefined>) {
        let Some(allocation) = self.index_near(bytes.start).map(|index| &mut self.allocations[index]) else { return };
        let bytes = bytes.start.max(allocation.address)..bytes.end.min(allocation.end());
        match why {
            _ if bytes.is_empty() => {}
            Some(why) => Arc::make_mut(&mut allocation.undefined).insert(bytes, why),
            None if allocation.undefined.is_empty() => {}
            None => Arc::make_mut(&mut allocation.undefined).remove(bytes),
        }
    }

    /// Notes that a kernel reads at `address`, and gives the start of the allocation that it means, or 0.
    #[inline]
    pub fn note_read(&mut self, address: u64) -> u64 {
        self.index_near(address).map_or(0, |index| {
            self.allocations[index].is_read = true;
            self.allocations[index].address
        })
    }
}
