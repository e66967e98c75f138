//! Keeps count of the bytes that write-backs erased.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use crate::{CacheLine, GlobalMemory, Policy};

/// Losses are kept in pieces of this size, with one bit for each byte.
const CHUNK_BYTES: u64 = 64;

#[derive(Clone, Debug)]
struct Chunk {
    /// The bytes that a write-back replaced with older ones, and their newest values.
    undone: u64,
    newest: [u8; CHUNK_BYTES as usize],
    /// The bytes where a store replaced a value that its core had not seen.
    overwritten: u64,
}

/// What write-backs did to bytes that had changed since their lines were filled.
#[derive(Clone, Debug, Default)]
pub struct LostBytes(BTreeMap<u64, Chunk>);

impl LostBytes {
    /// Notes what `line` does to the bytes that are `current` in memory.
    pub fn note_write_back(&mut self, line: &CacheLine, current: &[u8], policy: &dyn Policy) {
        let is_whole = policy.writes_whole_lines();
        let has_changed = current != &line.filled[..current.len()];
        if !has_changed && self.0.is_empty() {
            return;
        }
        for (part, current) in current.chunks(CHUNK_BYTES as usize).enumerate() {
            let first = part * CHUNK_BYTES as usize;
            let address = line.address + first as u64;
            let chunk = match self.0.entry(address - address % CHUNK_BYTES) {
                Entry::Vacant(_) if !has_changed => continue,
                entry => entry.or_insert(Chunk { undone: 0, newest: [0; _], overwritten: 0 }),
            };
            for ((offset, place), &now) in (first..).zip((address % CHUNK_BYTES) as usize..).zip(current) {
                let is_unseen = u64::from(now != line.filled[offset]) << place;
                if line.is_stored(offset) {
                    (chunk.undone, chunk.overwritten) = (chunk.undone & !(1 << place), chunk.overwritten | is_unseen);
                } else if is_whole && is_unseen & !chunk.undone != 0 {
                    (chunk.undone, chunk.newest[place]) = (chunk.undone | is_unseen, now);
                }
            }
        }
    }

    /// Notes that `range` was overwritten on purpose.
    pub fn note_write(&mut self, range: Range<u64>) {
        if !self.0.is_empty() {
            for (&base, chunk) in self.0.range_mut(range.start - range.start % CHUNK_BYTES..range.end) {
                let below = |address: u64| ((1u128 << address.saturating_sub(base).min(CHUNK_BYTES)) - 1) as u64;
                let kept = !below(range.end) | below(range.start);
                (chunk.undone, chunk.overwritten) = (chunk.undone & kept, chunk.overwritten & kept);
            }
        }
    }

    /// The bytes of `memory` that do not hold their newest value; a later write-back may have restored some. Where the
    /// writes to an address `are_racing`, a value that a store replaced unseen is lost too, like an increment.
    pub fn ranges(&self, memory: &GlobalMemory, are_racing: impl Fn(u64) -> bool) -> Vec<Range<u64>> {
        let mut ranges: Vec<Range<u64>> = Vec::new();
        for (&base, chunk) in &self.0 {
            let is_lost = |&address: &u64| {
                let (bit, newest) = (1 << (address - base), [chunk.newest[(address - base) as usize]]);
                chunk.undone & bit != 0 && memory.stored(address, 1) != Some(&newest)
                    || chunk.overwritten & bit != 0 && are_racing(address)
            };
            for address in (base..base + CHUNK_BYTES).filter(is_lost) {
                match ranges.last_mut() {
                    Some(last) if last.end == address => last.end += 1,
                    _ => ranges.push(address..address + 1),
                }
            }
        }
        ranges
    }
}
