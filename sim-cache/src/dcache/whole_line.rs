//! The chip's policy: write-back and write-allocate, with one dirty bit for each line and no coherence.

use smallvec::smallvec;

use super::policy::{CacheLine, LineBytes, Policy};
use crate::Region;

/// Writes back all of a dirty line, so the bytes that were not stored to get the values that they had at its fill.
#[derive(Debug)]
pub struct WholeLineWriteBack;

impl Policy for WholeLineWriteBack {
    fn fill(&self, address: u64, bytes: LineBytes) -> CacheLine {
        CacheLine { address, stored: smallvec![false; bytes.len()], filled: bytes.clone(), bytes, dirty: false }
    }

    fn store(&self, line: &mut CacheLine, offset: usize, bytes: &[u8]) {
        line.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        // The chip has no such mask. It serves only to tell what was lost.
        line.stored[offset..][..bytes.len()].fill(true);
        line.dirty = true;
    }

    fn write_back(&self, line: &CacheLine, memory: &mut [u8]) {
        memory.copy_from_slice(&line.bytes);
    }

    fn write_back_extent(&self, store: &Region, line_bytes: u64) -> Region {
        store.lines(line_bytes)
    }

    fn delays_stores(&self) -> bool {
        true
    }

    fn keeps_stale_copies(&self) -> bool {
        true
    }
}
