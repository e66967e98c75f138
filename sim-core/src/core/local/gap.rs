//! Spares a scalar loop the search through the pipes' accesses.

use std::ops::Range;

use sim_cache::Region;

/// Addresses around a scalar access at which no pipe has unordered work.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gap {
    start: u64,
    end: u64,
    centre: u64,
}

impl Gap {
    pub fn around(centre: u64) -> Self {
        Self { start: 0, end: u64::MAX, centre }
    }

    #[inline]
    pub fn holds(&self, start: u64, end: u64) -> bool {
        self.start <= start && end <= self.end
    }

    #[inline]
    pub fn within(&self, bytes: Range<u64>) -> Range<u64> {
        self.start.max(bytes.start)..self.end.min(bytes.end)
    }

    #[inline]
    pub fn exclude(&mut self, region: &Region) {
        if region.end() <= self.centre {
            self.start = self.start.max(region.end());
        } else {
            self.end = self.end.min(region.start());
        }
    }
}
