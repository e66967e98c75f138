//! Keeps count of the bytes that write-backs erased.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::{CacheLine, GlobalMemory};

/// The newest value of each byte that a write-back replaced with an older one.
#[derive(Clone, Debug, Default)]
pub struct LostBytes(BTreeMap<u64, u8>);

impl LostBytes {
    /// Notes what `line` does to the bytes that are `current` in memory.
    pub fn note_write_back(&mut self, line: &CacheLine, current: &[u8]) {
        for (offset, &now) in current.iter().enumerate() {
            let address = line.address + offset as u64;
            if line.stored[offset] {
                self.0.remove(&address);
            } else if line.bytes[offset] != now {
                self.0.entry(address).or_insert(now);
            }
        }
    }

    /// Notes that `range` was overwritten on purpose.
    pub fn note_write(&mut self, range: Range<u64>) {
        if !self.0.is_empty() {
            self.0.extract_if(range, |_, _| true).for_each(drop);
        }
    }

    /// The bytes of `memory` that do not hold their newest value. A later write-back may have restored some.
    pub fn ranges(&self, memory: &GlobalMemory) -> Vec<Range<u64>> {
        let mut ranges: Vec<Range<u64>> = Vec::new();
        for (&address, _) in self.0.iter().filter(|&(&address, &newest)| memory.stored(address, 1) != Some(&[newest])) {
            match ranges.last_mut() {
                Some(last) if last.end == address => last.end += 1,
                _ => ranges.push(address..address + 1),
            }
        }
        ranges
    }
}
