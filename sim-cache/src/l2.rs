//! Which lines the shared cache holds. It is coherent, so it needs no bytes of its own.

use std::collections::{BTreeMap, VecDeque};

use crate::Region;

/// Lines whose states are allocated together.
const PAGE_LINES: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Absent,
    Clean,
    Dirty,
}

/// The bytes that one access makes L2 and memory move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Bytes of the access whose lines were present.
    pub hit_bytes: u64,
    /// Bytes of the access whose lines were not.
    pub miss_bytes: u64,
    /// Bytes to or from memory: fills, evicted dirty lines, and accesses that go past L2.
    pub memory_bytes: u64,
}

/// A write-back cache that replaces its oldest line. Writes allocate without a fill.
#[derive(Clone, Debug)]
pub struct L2 {
    line_shift: u32,
    capacity: usize,
    pages: BTreeMap<u64, Box<[State]>>,
    /// The lines that are present, oldest first.
    arrivals: VecDeque<u64>,
}

impl L2 {
    /// An empty cache. `line_bytes` is a power of two.
    pub fn new(bytes: u64, line_bytes: u32) -> Self {
        let line_shift = line_bytes.trailing_zeros();
        Self { line_shift, capacity: (bytes >> line_shift) as usize, pages: BTreeMap::new(), arrivals: VecDeque::new() }
    }

    /// Looks `region` up, and brings its missing lines in unless it `bypasses` the cache.
    pub fn access(&mut self, region: &Region, writes: bool, bypasses: bool) -> Traffic {
        let mut traffic = Traffic::default();
        let shift = self.line_shift;
        let mut page: (u64, &mut [State]) = (u64::MAX, &mut []);
        for run in region.runs() {
            for line in run.start >> shift..=(run.end - 1) >> shift {
                if page.0 != line / PAGE_LINES {
                    let empty = || vec![State::Absent; PAGE_LINES as usize].into();
                    page = (line / PAGE_LINES, self.pages.entry(line / PAGE_LINES).or_insert_with(empty));
                }
                let state = &mut page.1[(line % PAGE_LINES) as usize];
                let bytes = run.end.min((line + 1) << shift) - run.start.max(line << shift);
                if *state != State::Absent {
                    traffic.hit_bytes += bytes;
                } else if bypasses {
                    traffic.miss_bytes += bytes;
                    traffic.memory_bytes += bytes;
                    continue;
                } else {
                    traffic.miss_bytes += bytes;
                    traffic.memory_bytes += if writes { 0 } else { 1 << shift };
                    *state = State::Clean;
                    self.arrivals.push_back(line);
                }
                if writes {
                    *state = State::Dirty;
                }
            }
        }
        traffic.memory_bytes += self.evict_surplus() << shift;
        traffic
    }

    /// Returns how many of the evicted lines were dirty.
    fn evict_surplus(&mut self) -> u64 {
        let mut dirty = 0;
        for line in self.arrivals.drain(..self.arrivals.len().saturating_sub(self.capacity)) {
            if let Some(page) = self.pages.get_mut(&(line / PAGE_LINES)) {
                let state = std::mem::replace(&mut page[(line % PAGE_LINES) as usize], State::Absent);
                dirty += u64::from(state == State::Dirty);
            }
        }
        dirty
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_pass_hits_only_if_the_data_fits() {
        for (bytes, hit_bytes) in [(2048, 2048), (4096, 0)] {
            let mut l2 = L2::new(2048, 512);
            let mut pass = || {
                (0..bytes).step_by(512).map(|at| l2.access(&Region::new(at, 512), false, false).hit_bytes).sum::<u64>()
            };
            assert_eq!([pass(), pass()], [0u64, hit_bytes]);
        }
    }

    #[test]
    fn a_write_reaches_memory_when_it_is_evicted() {
        let mut l2 = L2::new(512, 512);
        assert_eq!(l2.access(&Region::new(0, 100), true, false).memory_bytes, 0);
        assert_eq!(l2.access(&Region::new(512, 100), false, false).memory_bytes, 1024);
        assert_eq!(l2.access(&Region::new(0, 100), true, true).memory_bytes, 100);
    }
}
