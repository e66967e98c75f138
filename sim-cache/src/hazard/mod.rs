//! Finds the hazards of GM: pairs of accesses whose result depends on timing or on what a DCache holds.
//!
//! This is happens-before race detection, extended to caches that are not coherent. Only clocks are compared, never
//! times, so a hazard shows whether or not this run lost data. A block is taken to hold its copy of a line from its
//! first access until a flush or its exit: nothing may rely on an eviction. Only the path that the run took is judged.

mod history;
mod lone;
mod record;
mod rules;
mod shadow;
mod tiles;

pub use history::History;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Region;
use crate::order::{Stamp, View};

/// How global memory was accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AccessKind {
    /// A scalar load through the DCache.
    Load,
    /// A scalar store through the DCache.
    Store,
    /// A scalar load past the DCache.
    BypassLoad,
    /// A scalar store past the DCache.
    BypassStore,
    /// A DMA read.
    Read,
    /// A DMA write.
    Write,
    /// An atomic DMA write.
    Atomic,
}

impl AccessKind {
    /// Whether it changes bytes.
    pub const fn writes(self) -> bool {
        matches!(self, Self::Store | Self::BypassStore | Self::Write | Self::Atomic)
    }

    /// Whether it goes through the DCache.
    pub const fn is_cached(self) -> bool {
        matches!(self, Self::Load | Self::Store)
    }

    /// Whether two of this kind with the same effect give the same result in either order.
    pub const fn can_commute(self) -> bool {
        matches!(self, Self::BypassStore | Self::Atomic)
    }
}

/// The instruction behind an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// Identifies its place in the program, for the caller's use.
    pub site: u64,
    /// Its position in its actor's program order.
    pub order: u64,
}

/// One access to global memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// Its bytes. Those of a cached access lie in one line.
    pub region: Region,
    /// How they were accessed.
    pub kind: AccessKind,
    /// Its name in the order of events.
    pub stamp: Stamp,
    /// Its instruction.
    pub origin: Origin,
}

/// An access that is being checked.
#[derive(Clone, Copy)]
pub struct NewAccess<'a> {
    /// The access.
    pub access: Access,
    /// What had happened before it.
    pub view: &'a View,
    /// For a cached access, the fill of its line.
    pub fill: Option<&'a Fill>,
    /// Names the operation and type of an atomic, or the bytes of a direct store with their place.
    pub effect: u64,
    /// Whether some of its bytes have the same value whether it or a racing DMA access comes first.
    pub is_indifferent: &'a dyn Fn(Range<u64>) -> bool,
}

/// The moment from which a block may have held its copy of a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fill {
    /// What had happened by then.
    pub view: View,
    /// The instruction that brought the line in.
    pub origin: Origin,
}

/// Why a line's write-back is not ordered with another write to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum LineGap {
    /// Nothing orders the two writes.
    Unordered,
    /// The other write comes first, but the line was cached before it and not dropped.
    OldCopy,
    /// The store comes first, but its line was not flushed before the other write.
    NoFlush,
    /// The line was flushed, and only the `DataSyncBarrier` after that is missing.
    NoBarrier,
}

/// What can go wrong between the two accesses of a [`Hazard`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HazardKind {
    /// They touch the same bytes in no order.
    Race,
    /// The same, where the second is [indifferent](NewAccess::is_indifferent) to that.
    SameBytes,
    /// They are in order, and one goes past the DCache, but no `DataSyncBarrier` lies between them.
    Unfenced,
    /// The first is a cached store whose write-back can erase the second.
    SharedLine(LineGap),
    /// The second can load a copy that is older than the first.
    Stale,
    /// The second can read memory while the first is still in its DCache.
    Unflushed {
        /// The line was flushed, and only the barrier after that is missing.
        barrier_only: bool,
    },
}

/// Two accesses that break a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hazard {
    /// The rule.
    pub kind: HazardKind,
    /// See [`HazardKind`].
    pub first: Access,
    /// See [`HazardKind`].
    pub second: Access,
    /// The fill that came too early, or the flush that lacks its barrier.
    pub third: Option<Origin>,
}
