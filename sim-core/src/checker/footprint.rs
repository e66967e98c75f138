//! The parts of GM that a launch touched, from which a host runtime can tell whether it raced with the launch.

use std::ops::Range;

use sim_cache::hazard::Access;
use sim_cache::{Allocation, CacheLine, Region, merge_ranges};

/// Past this many ranges, the gaps within each buffer are closed.
const MOST_RANGES: usize = 4096;

/// Ranges of addresses, sorted and apart. A strided access counts with its gaps only if there are very many.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// What was read.
    pub read: Vec<Range<u64>>,
    /// What was written.
    pub written: Vec<Range<u64>>,
}

impl Footprint {
    pub(super) fn add(&mut self, access: &Access) {
        self.add_region(&access.region, access.kind.writes());
    }

    pub(super) fn add_stored(&mut self, line: &CacheLine) {
        let mut address = line.address;
        for run in line.stored.chunk_by(|a, b| a == b) {
            if run[0] {
                self.add_region(&Region::new(address, run.len() as u64), true);
            }
            address += run.len() as u64;
        }
    }

    fn add_region(&mut self, region: &Region, writes: bool) {
        let ranges = if writes { &mut self.written } else { &mut self.read };
        let hull = region.start()..region.end();
        if ranges.iter().take(8).any(|range| range.start <= hull.start && hull.end <= range.end) {
            return;
        }
        ranges.extend(region.runs());
        if ranges.len() > 2 * MOST_RANGES {
            merge_ranges(ranges, 0);
            if ranges.len() > MOST_RANGES {
                merge_ranges(ranges, Allocation::OVERRUN_BYTES);
            }
        }
    }

    /// Sorts and joins its ranges.
    pub fn finish(mut self) -> Self {
        merge_ranges(&mut self.read, 0);
        merge_ranges(&mut self.written, 0);
        self
    }
}
