//! What one design of DCache does differently from another. The cache, the port and the hazard rules all ask here.

use std::fmt::Debug;
use std::ops::Range;
use std::panic::RefUnwindSafe;

use smallvec::{SmallVec, smallvec};

use crate::Region;
use crate::bits::runs_of_bits;

/// The contents of one line.
pub type LineBytes = SmallVec<[u8; 64]>;

/// A copy of `bytes`. `clone` would go byte by byte.
#[inline]
pub fn line_bytes(bytes: &[u8]) -> LineBytes {
    bytes.try_into().map_or_else(|_| LineBytes::from_slice(bytes), LineBytes::from_buf)
}

/// A line in a DCache, or on its way back to memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C)] // What a store touches comes first, so that it takes few of the host's own lines.
pub struct CacheLine {
    /// A bit for each byte that was stored to since its fill. The chip has no such mask; there it only tells what was lost.
    pub stored: SmallVec<[u64; 1]>,
    /// Whether it has stores that memory lacks.
    pub dirty: bool,
    /// Its contents.
    pub bytes: LineBytes,
    /// Its contents at its fill. They serve only to tell what was lost.
    pub filled: LineBytes,
    /// Its first address.
    pub address: u64,
}

/// Runs of bytes, as offsets in a line.
pub type Runs = SmallVec<[Range<usize>; 1]>;

/// Copies the first `count` items. Fixed lengths compile to single moves, where a variable one would call `memcpy`.
#[inline(always)]
pub fn copy_word<T: Copy>(to: &mut [T], from: &[T], count: usize) {
    match count {
        1 => to[..1].copy_from_slice(&from[..1]),
        2 => to[..2].copy_from_slice(&from[..2]),
        4 => to[..4].copy_from_slice(&from[..4]),
        8 => to[..8].copy_from_slice(&from[..8]),
        _ => to[..count].copy_from_slice(&from[..count]),
    }
}

#[inline]
fn no_stores(line_bytes: usize) -> SmallVec<[u64; 1]> {
    if line_bytes <= 64 { SmallVec::from_buf([0]) } else { smallvec![0; line_bytes / 64] }
}

impl CacheLine {
    /// The line that a miss makes of the `bytes` at `address`.
    #[inline]
    pub fn new(address: u64, bytes: LineBytes) -> Self {
        Self { address, stored: no_stores(bytes.len()), filled: line_bytes(&bytes), bytes, dirty: false }
    }

    /// A line of `bytes` that takes stores while its fill is on the way. Nothing may read it until then.
    #[inline]
    pub(super) fn unfilled(address: u64, bytes: usize) -> Self {
        let zeros = if bytes == 64 { LineBytes::from_buf([0; 64]) } else { smallvec![0; bytes] };
        Self { address, stored: no_stores(bytes), filled: LineBytes::new(), bytes: zeros, dirty: false }
    }

    /// Whether its fill has arrived.
    #[inline]
    pub(super) fn is_filled(&self) -> bool {
        !self.filled.is_empty()
    }

    /// Takes the bytes of `memory` that have not been stored to.
    #[inline]
    pub(super) fn fill_late(&mut self, memory: &[u8]) {
        self.filled = line_bytes(memory);
        for (&stored, base) in self.stored.iter().zip((0..).step_by(64)) {
            for run in runs_of_bits(!stored & u64::MAX >> 64usize.saturating_sub(memory.len()), base) {
                let run = run.start as usize..run.end as usize;
                self.bytes[run.clone()].copy_from_slice(&memory[run]);
            }
        }
    }

    /// Stores up to 64 `bytes` at `offset`.
    #[inline(always)]
    pub fn store(&mut self, offset: usize, bytes: &[u8]) {
        copy_word(&mut self.bytes[offset..], bytes, bytes.len());
        let bits = ((1u128 << bytes.len()) - 1) << (offset % 64);
        self.stored[offset / 64] |= bits as u64;
        if bits >> 64 != 0 {
            self.stored[offset / 64 + 1] |= (bits >> 64) as u64;
        }
    }

    /// Whether the byte at `offset` was stored to since its fill.
    #[inline]
    pub fn is_stored(&self, offset: usize) -> bool {
        self.stored[offset / 64] >> (offset % 64) & 1 != 0
    }

    /// The bytes that were stored to since its fill.
    pub fn stored_runs(&self) -> Runs {
        let mut runs = Runs::new();
        for run in self.stored.iter().zip((0..).step_by(64)).flat_map(|(&word, base)| runs_of_bits(word, base)) {
            match runs.last_mut() {
                Some(last) if last.end == run.start as usize => last.end = run.end as usize,
                _ => runs.push(run.start as usize..run.end as usize),
            }
        }
        runs
    }
}

/// The product's figures for the designs that need any, in cycles.
#[derive(Clone, Copy, Debug)]
pub struct PolicyCosts {
    /// What L2 takes to merge part of a line into its own copy.
    pub merge: u32,
    /// What the scalar unit takes to send one store out of the core.
    pub send: u32,
    /// What it takes to reach the other caches that hold a line.
    pub snoop: u32,
}

/// A DCache's write and coherence policy. What a design leaves out, it does not pay for.
#[allow(unused_variables)]
pub trait Policy: Debug + Sync + RefUnwindSafe {
    /// Whether a store can stay in the cache until its line is flushed. If not, it goes to memory by itself.
    fn delays_stores(&self) -> bool;

    /// Whether a cached line keeps its old bytes when another core, or a DMA, writes to it.
    fn keeps_stale_copies(&self) -> bool;

    /// Whether a write-back replaces bytes that were not stored to.
    fn writes_whole_lines(&self) -> bool;

    /// What each store adds to the scalar unit's time.
    fn store_cycles(&self, costs: PolicyCosts) -> u32 {
        0
    }

    /// What each write from the cache adds to its time in L2.
    fn write_cycles(&self, costs: PolicyCosts) -> u32 {
        0
    }

    /// The bytes that the write-back of `line` carries. They are its traffic, and all that it changes.
    fn carried(&self, line: &CacheLine) -> Runs {
        if self.writes_whole_lines() { Runs::from_elem(0..line.bytes.len(), 1) } else { line.stored_runs() }
    }

    /// The bytes that the write-back of `store` can replace.
    fn write_back_extent(&self, store: &Region, line_bytes: u64) -> Region {
        if self.writes_whole_lines() { store.lines(line_bytes) } else { *store }
    }
}
