//! Write-back with an invalidating protocol: MESI (Papamarcos and Patel, 1984), with a directory at L2.
//!
//! Every access sees the latest write, so only races are left as hazards. That lets the bytes stay in GM alone: the
//! [`Directory`] keeps each cache's tags, from which come the time and the traffic. It serves one miss for a line at a
//! time. A DMA or bypass write drops the copies of its lines at no cost.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::policy::{LineBytes, Policy, PolicyCosts};
use super::{DCache, WholeLineWriteBack};
use crate::Region;

/// Takes a line from every other cache before it stores to it.
#[derive(Debug)]
pub struct Coherent;

impl Policy for Coherent {
    fn delays_stores(&self) -> bool {
        false
    }

    fn keeps_stale_copies(&self) -> bool {
        false
    }

    fn writes_whole_lines(&self) -> bool {
        false
    }
}

/// What an access needs that its own cache cannot serve.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Miss {
    /// The cycles before L2 can begin: for earlier misses of the line, and to reach the caches that hold it.
    pub delay: u64,
    /// Whether the line has to be read. A shared copy that is stored to needs only the others to go.
    pub fills: bool,
    /// The modified lines that go to L2: this one from its owner, and one that it displaces.
    pub written_back: SmallVec<[u64; 2]>,
    /// How many other caches lose the line.
    pub invalidations: u64,
}

/// Which caches hold which lines. A dirty line is modified, and a clean one exclusive or shared.
#[derive(Clone, Debug)]
pub struct Directory {
    /// By core. Their lines have no bytes.
    tags: Vec<DCache>,
    /// Each line that may be cached, with the time at which its latest miss ends.
    lines: BTreeMap<u64, u64>,
    line_bytes: u64,
    snoop_cycles: u64,
}

impl Directory {
    /// For empty caches of these sizes.
    pub fn new(sizes: impl Iterator<Item = u32>, line_bytes: u32, ways: u32, costs: PolicyCosts) -> Self {
        let tags = sizes.map(|bytes| DCache::new(&WholeLineWriteBack, bytes, line_bytes, ways)).collect();
        Self { tags, lines: BTreeMap::new(), line_bytes: line_bytes.into(), snoop_cycles: costs.snoop.into() }
    }

    /// Lets `core` load from `line`, or store to it, at cycle `at`. A miss must then be [ended](Self::end_miss).
    pub fn access(&mut self, core: usize, line: u64, writes: bool, at: u64) -> Option<Miss> {
        let mut miss = Miss { fills: !self.tags[core].load(line, &mut []), ..Miss::default() };
        if !miss.fills && (!writes || self.tags[core].is_dirty(line)) {
            return None;
        }
        for (_, other) in self.tags.iter_mut().enumerate().filter(|it| it.0 != core && it.1.holds(line)) {
            miss.written_back.extend(other.is_dirty(line).then_some(line));
            miss.invalidations += u64::from(writes);
            if writes { _ = other.flush_line(line) } else { other.clean(line) }
        }
        let snoops = miss.invalidations > 0 || !miss.written_back.is_empty();
        miss.delay = self.lines.entry(line).or_default().saturating_sub(at) + u64::from(snoops) * self.snoop_cycles;
        if miss.fills {
            miss.written_back.extend(self.tags[core].fill(line, LineBytes::new()).map(|victim| victim.address));
        }
        if writes {
            self.tags[core].store(line, &[]);
        }
        (miss.fills || snoops).then_some(miss)
    }

    /// Notes that the latest miss of `line` ends at `done`.
    pub fn end_miss(&mut self, line: u64, done: u64) {
        self.lines.insert(line, done);
    }

    /// Drops `line`, or every line, from the cache of `core`. Returns those that were modified.
    pub fn flush(&mut self, core: usize, line: Option<u64>) -> Vec<u64> {
        self.tags[core].flush(line).iter().map(|line| line.address).collect()
    }

    /// Drops every copy of the lines that a write past the caches reaches.
    pub fn invalidate(&mut self, written: &Region) {
        let (hull, line_bytes) = (written.lines(self.line_bytes), self.line_bytes);
        let is_reached = |&line: &u64, _: &mut u64| written.overlap(&Region::new(line, line_bytes)).is_some();
        for (line, _) in self.lines.extract_if(hull.start()..hull.end(), is_reached) {
            self.tags.iter_mut().for_each(|cache| _ = cache.flush_line(line));
        }
    }
}

#[cfg(test)]
mod tests {
    use smallvec::smallvec;

    use super::*;

    #[test]
    fn a_line_goes_through_the_four_states() {
        let mut directory = Directory::new([256; 3].into_iter(), 64, 2, PolicyCosts { merge: 0, send: 0, snoop: 50 });
        let fill = Miss { fills: true, ..Miss::default() };
        assert_eq!(directory.access(0, 64, false, 0), Some(fill));
        directory.end_miss(64, 100);
        assert_eq!(directory.access(0, 64, true, 100), None, "an exclusive line is modified in silence");
        let from_owner = Miss { delay: 10 + 50, fills: true, written_back: smallvec![64], invalidations: 0 };
        assert_eq!(directory.access(1, 64, false, 90), Some(from_owner));
        assert_eq!(directory.access(0, 64, false, 300), None);
        assert_eq!(directory.access(1, 64, true, 300), Some(Miss { delay: 50, invalidations: 1, ..Miss::default() }));
        assert_eq!((directory.flush(0, None), directory.flush(1, None)), (vec![], vec![64]));

        directory.access(2, 64, false, 400);
        directory.invalidate(&Region::strided(0, 8, 128, 2));
        assert_eq!(directory.access(2, 64, false, 500), None);
        directory.invalidate(&Region::new(127, 1));
        assert!(directory.access(2, 64, false, 600).is_some_and(|miss| miss.fills));
    }
}
