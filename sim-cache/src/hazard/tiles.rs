//! The tiles of a matrix that is only written. Their rows lie far apart, so the shadow is slow to take them.
//!
//! Tiles of one width on one grid are told apart by column and row instead, until anything else comes near them.

use std::ops::Range;
use std::sync::Arc;

use rangemap::RangeSet;

use super::record::Group;
use crate::Region;

#[derive(Clone, Debug, Default)]
pub(super) struct Tiles {
    list: Vec<(Region, Arc<Group>)>,
    hull: Range<u64>,
    /// Each with its column in the high half, and its rows in the low half.
    taken: RangeSet<u128>,
}

impl Tiles {
    /// The place of `region` on the grid, if it has one and it is free.
    pub fn free_place(&self, region: &Region) -> Option<Range<u128>> {
        let first = self.list.first().map_or(region, |first| &first.0);
        let (width, stride) = (first.run_bytes(), first.stride());
        // The grid starts where the first tile lies on it. One row is added so that no offset is negative.
        let offset = region.start() + stride - first.start() % stride % width;
        let (row, column) = (offset / stride, offset % stride);
        let fits =
            (region.run_bytes(), region.stride()) == (width, stride) && column % width == 0 && column + width <= stride;
        let start = u128::from(column) << 64 | u128::from(row);
        Some(start..start + u128::from(region.rows())).filter(|it| fits && !self.taken.overlaps(it))
    }

    pub fn add(&mut self, place: Range<u128>, region: Region, group: Arc<Group>) {
        let Range { start, end } = if self.list.is_empty() { region.start()..region.end() } else { self.hull.clone() };
        self.hull = start.min(region.start())..end.max(region.end());
        self.taken.insert(place);
        self.list.push((region, group));
    }

    /// All of them if `region` comes near any, and otherwise none.
    pub fn near(&self, region: &Region) -> &[(Region, Arc<Group>)] {
        if self.hull.start < region.end() && region.start() < self.hull.end { &self.list } else { &[] }
    }
}
