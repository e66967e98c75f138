//! Tells the races that no order can change the result of, because the cores write the same bytes.

use std::collections::BTreeMap;
use std::ops::Range;

use rangemap::{RangeMap, RangeSet};
use rustc_hash::FxHashMap;
use sim_cache::CacheLine;
use sim_cache::hazard::{AccessKind, Hazard, HazardKind};
use sim_cache::order::{Actor, Stamp, View};

#[derive(Clone, Debug, Default)]
pub(super) struct Matches {
    /// Each actor's DMA writes that others have matched.
    matched: FxHashMap<Actor, RangeMap<u64, Stamp>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct SameBytes {
    /// For each 64 lines, a bit for those that were written back, and one for those that a later write-back changed.
    lines: FxHashMap<u64, [u64; 2]>,
    line_shift: u32,
}

impl Matches {
    /// Whether the core with `view` has itself written to `bytes` what others write there.
    pub fn has_written(&self, view: &View, bytes: Range<u64>) -> bool {
        self.matched.get(&view.actor).is_some_and(|own| {
            own.gaps(&bytes).next().is_none() && own.overlapping(&bytes).all(|(_, &stamp)| view.knows(stamp))
        })
    }

    /// Learns from the `hazards` of one access. A write that meets only reads has found its values there by chance.
    pub fn confirm(&mut self, hazards: &mut [Hazard]) {
        let is_match =
            |it: &Hazard| it.kind == HazardKind::SameBytes && [it.first.kind, it.second.kind] == [AccessKind::Write; 2];
        let mut has_match = false;
        for access in hazards.iter().filter(|it| is_match(it)).flat_map(|it| [it.first, it.second]) {
            self.matched
                .entry(access.stamp.actor)
                .or_default()
                .extend(access.region.runs().map(|run| (run, access.stamp)));
            has_match = true;
        }
        for hazard in hazards.iter_mut().filter(|it| it.kind == HazardKind::SameBytes && it.second.kind.writes()) {
            hazard.kind = if has_match { HazardKind::SameBytes } else { HazardKind::Race };
        }
    }
}

impl SameBytes {
    /// Notes that `line` is about to be written over the `current` bytes.
    pub fn note_write_back(&mut self, line: &CacheLine, current: &[u8]) {
        self.line_shift = line.bytes.len().trailing_zeros();
        let (page, bit) = self.place_of(line.address);
        let [written, changed] = self.lines.entry(page).or_default();
        if *written & !*changed & bit != 0 && line.bytes[..] != *current {
            *changed |= bit;
        }
        *written |= bit;
    }

    fn place_of(&self, line: u64) -> (u64, u64) {
        let number = line >> self.line_shift;
        (number / 64, 1 << (number % 64))
    }

    /// Whether all `writers` of the line at `address` stored the same values to the same bytes.
    pub fn is_unanimous(&self, address: u64, writers: Vec<(Actor, Range<u64>)>) -> bool {
        let mut by_actor = BTreeMap::<Actor, RangeSet<u64>>::new();
        writers.into_iter().for_each(|(actor, bytes)| by_actor.entry(actor).or_default().insert(bytes));
        let (page, bit) = self.place_of(address);
        self.lines.get(&page).is_some_and(|[written, changed]| written & !changed & bit != 0)
            && by_actor.values().all(|bytes| Some(bytes) == by_actor.values().next())
    }
}
