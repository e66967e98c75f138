//! Finds remembered accesses by address.

use std::collections::BTreeMap;

use super::{Access, Origin};
use crate::Region;
use crate::order::View;

/// An access that later ones are checked against.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub access: Access,
    /// Tells the order in which records were made.
    pub serial: u64,
    /// Only a write has one. It is boxed because records are many, and are moved often.
    pub release: Option<Box<Release>>,
}

/// How a write becomes visible.
#[derive(Clone, Debug)]
pub(super) struct Release {
    /// What whoever sees the write learns. For a cached store that is the view at its flush.
    pub view: View,
    /// The flush that ended a cached store's stay in the DCache.
    pub flush: Option<Origin>,
}

impl Record {
    /// The flush of a cached store, with the view at that time.
    pub fn flushed(&self) -> Option<(Origin, &View)> {
        self.release.as_ref().and_then(|release| Some((release.flush?, &release.view)))
    }

    pub fn flush(&self) -> Option<Origin> {
        self.flushed().map(|(flush, _)| flush)
    }
}

/// Records by the class of their span, then by start. Within a class, a lookup knows how far back to begin.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    records: BTreeMap<(u8, u64, u64), Record>,
    /// One bit for each class in use.
    classes: u64,
}

/// Spans of class `c` are at most `1 << c`.
fn class_of(region: &Region) -> u8 {
    (u64::BITS - (region.span() - 1).leading_zeros()).clamp(6, 63) as u8
}

impl Index {
    pub fn insert(&mut self, record: Record) {
        let class = class_of(&record.access.region);
        self.classes |= 1 << class;
        self.records.insert((class, record.access.region.start(), record.serial), record);
    }

    /// Shows `visit` every record whose span meets that of `near`, and removes those for which it returns true.
    pub fn sweep(&mut self, near: &Region, mut visit: impl FnMut(&mut Record) -> bool) {
        let mut classes = self.classes;
        while classes != 0 {
            let class = classes.trailing_zeros() as u8;
            classes &= classes - 1;
            let keys = (class, (near.start() + 1).saturating_sub(1 << class), 0)..(class, near.end(), 0);
            self.records
                .extract_if(keys, |_, record| record.access.region.end() > near.start() && visit(record))
                .for_each(drop);
        }
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn take_all(&mut self) -> Vec<Record> {
        std::mem::take(self).records.into_values().collect()
    }
}
