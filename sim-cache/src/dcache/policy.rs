//! What one design of DCache does differently from another. The cache, the port and the hazard rules all ask here.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use smallvec::SmallVec;

use crate::Region;

/// The contents of one line.
pub type LineBytes = SmallVec<[u8; 64]>;

/// A line in a DCache, or on its way back to memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CacheLine {
    /// Its first address.
    pub address: u64,
    /// Its contents.
    pub bytes: LineBytes,
    /// Its contents at its fill. They serve only to tell what was lost.
    pub filled: LineBytes,
    /// Which bytes were stored to since its fill.
    pub stored: SmallVec<[bool; 64]>,
    /// Whether it has stores that memory lacks.
    pub dirty: bool,
}

/// A DCache's write and coherence policy.
pub trait Policy: Debug + Sync + RefUnwindSafe {
    /// The line that a miss makes of the `bytes` at `address`.
    fn fill(&self, address: u64, bytes: LineBytes) -> CacheLine;

    /// Stores `bytes` at `offset` in `line`.
    fn store(&self, line: &mut CacheLine, offset: usize, bytes: &[u8]);

    /// Changes `memory`, the bytes under `line`, when a flush or an eviction writes that dirty line back.
    fn write_back(&self, line: &CacheLine, memory: &mut [u8]);

    /// The bytes that the write-back of `store` can replace.
    fn write_back_extent(&self, store: &Region, line_bytes: u64) -> Region;

    /// Whether a store can stay in the cache until its line is flushed.
    fn delays_stores(&self) -> bool;

    /// Whether a cached line keeps its old bytes when another core, or a DMA, writes to it.
    fn keeps_stale_copies(&self) -> bool;
}
