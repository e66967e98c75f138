//! Finds the lines at which the order of accesses can matter.
//!
//! Accesses from all explored paths are pooled, and only flags and barriers count as order, since what a load
//! happened to see differs from path to path. Both can only make more lines contested, never fewer.

use std::ops::Range;

use rustc_hash::FxHashSet;
use sim_cache::Region;
use sim_cache::hazard::AccessKind;
use sim_core::{Guide, ObservedAccess};
use sim_isa::plan::AtomicOperation;

/// Whole lines, sorted and apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Lines(pub Vec<Range<u64>>);

impl Lines {
    fn reaching(&self, region: &Region) -> impl Iterator<Item = &Range<u64>> {
        let (first, end) = (self.0.partition_point(|range| range.end <= region.start()), region.end());
        self.0[first..].iter().take_while(move |range| range.start < end)
    }

    pub fn meet(&self, region: &Region) -> bool {
        self.reaching(region).any(|range| region.runs_within(range.clone()).next().is_some())
    }

    /// The first address of each of them that the span of `region` touches.
    pub fn lines_in(&self, region: &Region, line_bytes: u64) -> impl Iterator<Item = u64> {
        let hull = region.lines(line_bytes);
        self.reaching(region)
            .flat_map(move |it| (it.start.max(hull.start())..it.end.min(hull.end())).step_by(line_bytes as usize))
    }

    fn hold(&self, region: &Region) -> bool {
        self.reaching(region).next().is_some_and(|range| range.start <= region.start() && region.end() <= range.end)
    }

    /// Returns whether any line was new.
    fn extend(&mut self, ranges: Vec<Range<u64>>) -> bool {
        let before = self.clone();
        self.0.extend(ranges);
        sim_cache::merge_ranges(&mut self.0, 0);
        *self != before
    }
}

pub(super) struct Contention {
    pub contested: Lines,
    /// Whether a copy of more than one line met another access.
    pub has_wide_copy: bool,
    accesses: FxHashSet<ObservedAccess>,
    /// How many of them have been compared.
    compared: usize,
    line_bytes: u64,
    evicts: bool,
    flushes_at_exit: bool,
}

impl Contention {
    pub fn new(line_bytes: u64, evicts: bool, flushes_at_exit: bool) -> Self {
        let (contested, accesses) = Default::default();
        Self { contested, has_wide_copy: false, accesses, compared: 0, line_bytes, evicts, flushes_at_exit }
    }

    pub fn note(&mut self, observed: ObservedAccess) {
        if !self.contested.hold(&observed.access.region) {
            self.accesses.insert(observed);
        }
    }

    /// Whether enough has been seen since the last [`widen`](Self::widen) to make another worth its cost.
    pub fn is_due(&self) -> bool {
        self.accesses.len() > self.compared + self.compared / 4
    }

    /// Marks the lines of all conflicts as contested, and says whether any is new.
    pub fn widen(&mut self) -> bool {
        if self.accesses.len() == std::mem::replace(&mut self.compared, self.accesses.len()) {
            return false;
        }
        let mut sorted: Vec<_> = self.accesses.iter().collect();
        sorted.sort_unstable_by_key(|it| it.access.region.start());
        let mut found = Vec::new();
        let (mut reads, mut writes): (Vec<&ObservedAccess>, Vec<&ObservedAccess>) = Default::default();
        for new in sorted {
            let (region, is_write) = (new.access.region, new.access.kind.writes());
            let is_open = |old: &&ObservedAccess| old.access.region.end() > region.start();
            writes.retain(is_open);
            if is_write {
                reads.retain(is_open);
            }
            for old in writes.iter().chain(reads.iter().filter(|_| is_write)) {
                if old.access.region.overlap(&region).is_some() && self.conflict(old, new) {
                    let shared =
                        Region::from(region.start()..region.end().min(old.access.region.end())).lines(self.line_bytes);
                    found.push(shared.start()..shared.end());
                    self.has_wide_copy |=
                        [old, &new].iter().any(|it| it.access.region.lines(self.line_bytes).span() > self.line_bytes);
                }
            }
            // With no flush at the end, an eviction alone decides whether a store arrives.
            if self.evicts && !self.flushes_at_exit && new.access.kind == AccessKind::Load {
                found.push(region.start()..region.end());
            }
            if is_write { &mut writes } else { &mut reads }.push(new);
        }
        self.contested.extend(found)
    }

    /// Whether the order of two overlapping accesses, one of them a write, can vary and matter.
    fn conflict(&self, one: &ObservedAccess, other: &ObservedAccess) -> bool {
        let same_actor = one.launch == other.launch && one.access.stamp.actor == other.access.stamp.actor;
        // An eviction can come long before the write-back that was seen, so order proves nothing.
        if self.evicts && [one, other].iter().any(|it| it.access.kind == AccessKind::Store) {
            return !same_actor || !one.access.kind.is_cached() || !other.access.kind.is_cached();
        }
        let commute = one.atomic == other.atomic
            && one.atomic.is_some_and(|atomic| atomic.operation != AtomicOperation::Add || !atomic.element.is_float());
        let precedes = |first: &ObservedAccess, second: &ObservedAccess| {
            let holds_up_issue =
                matches!(first.access.kind, AccessKind::Load | AccessKind::BypassLoad | AccessKind::BypassStore);
            second.view.knows(first.access.stamp)
                || same_actor && holds_up_issue && first.access.origin.order < second.access.origin.order
        };
        let in_order = same_actor && one.pipe == other.pipe;
        one.launch == other.launch && !commute && !in_order && !precedes(one, other) && !precedes(other, one)
    }
}

/// Lets a stepper run to its end, and notes what it sees.
impl Guide for Contention {
    fn is_contested(&self, _: &Region) -> bool {
        false
    }

    fn observe(&mut self, observed: ObservedAccess) {
        self.note(observed);
    }

    fn gives_up(&mut self) -> bool {
        false
    }
}
