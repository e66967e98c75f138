//! The parts of GM that a launch touched, from which a host runtime can tell whether it raced with the launch.

use std::ops::Range;

use sim_cache::hazard::Access;
use sim_cache::{CacheLine, Region, merge_ranges};

/// A list of regions is first rid of repeats at this length.
const FIRST_COMPACTION: usize = 1024;

/// Ranges of addresses, sorted and apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// What was read.
    pub read: Vec<Range<u64>>,
    /// What was written.
    pub written: Vec<Range<u64>>,
}

impl Footprint {
    /// Sorts and joins its ranges.
    pub fn finish(mut self) -> Self {
        merge_ranges(&mut self.read, 0);
        merge_ranges(&mut self.written, 0);
        self
    }
}

/// Gathers a footprint: the regions read and those written, each with their number when they were last compacted.
#[derive(Clone, Debug, Default)]
pub(super) struct Tracker([(Vec<Region>, usize); 2]);

impl Tracker {
    pub(super) fn add(&mut self, access: &Access) {
        self.add_region(&access.region, access.kind.writes());
    }

    pub(super) fn add_stored(&mut self, line: &CacheLine) {
        for run in line.stored_runs() {
            self.add_region(&Region::new(line.address + run.start as u64, run.len() as u64), true);
        }
    }

    fn add_region(&mut self, region: &Region, writes: bool) {
        let (regions, compacted) = &mut self.0[usize::from(writes)];
        regions.push(*region);
        if regions.len() >= FIRST_COMPACTION.max(2 * *compacted) {
            regions.sort_unstable();
            regions.dedup_by(|next, kept| kept.covers(next) || kept.joined(next).map(|both| *kept = both).is_some());
            *compacted = regions.len();
        }
    }

    pub(super) fn finish(self) -> Footprint {
        let [read, written] = self.0.map(|(mut regions, _)| {
            regions.sort_unstable();
            regions.dedup();
            regions.iter().flat_map(Region::runs).collect()
        });
        Footprint { read, written }.finish()
    }
}
