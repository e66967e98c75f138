//! The rules of the memory model, for one new access against one earlier access.
//!
//! A cached store reaches memory in stages ([`Progress`]). Each rule asks how far the earlier write is known to have
//! come, at the new access and at the fill of its line; the DCache's [`Policy`] says which stages exist. Values are
//! not compared, so a write-back that restores the same bytes counts too. Races among bypass accesses and atomics are
//! taken to be intended, and are missed.

use super::index::Record;
use super::{Access, AccessKind, Fill, Hazard, HazardKind, LineGap, Origin};
use crate::Policy;
use crate::order::{FENCE_LANE, SCALAR_LANE, Stamp, View};

/// An access that is being checked.
pub(super) struct NewAccess<'a> {
    pub access: Access,
    pub view: &'a View,
    /// For a cached access.
    pub fill: Option<&'a Fill>,
    pub policy: &'static dyn Policy,
    pub line_bytes: u64,
}

/// How far a write has come, as seen from some later event.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    /// It may not have happened yet.
    Unordered,
    /// It is in its core's DCache.
    Cached,
    /// Its line has been flushed, but may still be on its way.
    Flushed,
    /// It is in memory.
    Landed,
}

impl NewAccess<'_> {
    /// How far `old` has come for an event with `view`, at `order` in its own program.
    fn progress_at(&self, old: &Record, view: &View, order: u64) -> Progress {
        let Access { kind, stamp, origin, .. } = old.access;
        if kind != AccessKind::Store || !self.policy.delays_stores() {
            return if view.knows(stamp) { Progress::Landed } else { Progress::Unordered };
        }
        let own = stamp.actor == view.actor;
        let knows = |then: &View, lane: usize, later| {
            view.knows(Stamp { lane: lane as u8, count: then.clock.0[lane] + later, ..stamp })
        };
        match old.flushed() {
            Some((_, then)) if knows(then, FENCE_LANE, 1) => Progress::Landed,
            Some((flush, then)) if own && flush.order < order || !own && knows(then, SCALAR_LANE, 0) => {
                Progress::Flushed
            }
            _ if own && origin.order < order || view.knows(stamp) => Progress::Cached,
            _ => Progress::Unordered,
        }
    }

    fn progress(&self, old: &Record) -> Progress {
        self.progress_at(old, self.view, self.access.origin.order)
    }

    /// How far `old` had come when the bytes that this access works on were read from memory, if that was earlier.
    fn progress_at_fill(&self, old: &Record) -> Option<Progress> {
        let fill = self.fill.filter(|_| self.policy.keeps_stale_copies())?;
        Some(self.progress_at(old, &fill.view, fill.origin.order))
    }

    fn hazard(&self, kind: HazardKind, old: &Record, third: Option<Origin>) -> Hazard {
        Hazard { kind, first: old.access, second: self.access, third }
    }

    /// A core's cached accesses all go through one DCache, in order.
    fn shares_cache_with(&self, old: &Record) -> bool {
        self.access.kind.is_cached() && old.access.kind.is_cached() && old.access.stamp.actor == self.view.actor
    }

    /// The race with `old`, if they touch the same bytes in no order.
    pub fn race_with(&self, old: &Record) -> Option<Hazard> {
        let exempt = self.access.kind.synchronises() && old.access.kind.synchronises();
        let races =
            !exempt && !self.view.knows(old.access.stamp) && self.access.region.overlap(&old.access.region).is_some();
        races.then(|| self.hazard(HazardKind::Race, old, None))
    }

    /// Reports each way in which this access and the earlier write `old` can go wrong.
    pub fn check_against_write(&self, old: &Record, found: &mut Vec<Hazard>) {
        if self.shares_cache_with(old) {
            return;
        }
        let progress = self.progress(old);
        // While the store is still in its own core's cache, the missing flush is the cause and not a missing flag.
        if progress != Progress::Cached {
            found.extend(self.race_with(old));
        }
        if self.access.kind.writes() {
            found.extend(self.line_hazard(old, progress));
        } else if progress > Progress::Unordered && self.access.region.overlap(&old.access.region).is_some() {
            self.check_read(old, progress, found);
        }
    }

    fn line_hazard(&self, old: &Record, progress: Progress) -> Option<Hazard> {
        let (store, other) = match (self.access.kind, old.access.kind) {
            (AccessKind::Store, _) => (&self.access, &old.access),
            (_, AccessKind::Store) => (&old.access, &self.access),
            _ => return None,
        };
        let line = self.policy.write_back_extent(&store.region, self.line_bytes);
        other.region.overlap(&line)?;
        let by_fill = self.progress_at_fill(old).unwrap_or(progress);
        let shared = |gap, third| self.hazard(HazardKind::SharedLine(gap), old, third);
        let erases_old = |hazard: Hazard| Hazard { first: hazard.second, second: hazard.first, ..hazard };
        match (progress, by_fill) {
            (_, Progress::Landed) => None,
            (Progress::Unordered, _) if old.access.kind == AccessKind::Store => Some(shared(LineGap::Unordered, None)),
            (Progress::Unordered, _) => Some(erases_old(shared(LineGap::Unordered, None))),
            (Progress::Cached, _) => Some(shared(LineGap::NoFlush, None)),
            (_, Progress::Flushed) => Some(shared(LineGap::NoBarrier, old.flush())),
            _ => {
                let replaced =
                    other.region.runs_within(line.start()..line.end()).all(|run| store.region.covers(&run.into()));
                (!replaced).then(|| erases_old(shared(LineGap::OldCopy, self.fill.map(|fill| fill.origin))))
            }
        }
    }

    fn check_read(&self, old: &Record, progress: Progress, found: &mut Vec<Hazard>) {
        if progress == Progress::Cached {
            found.push(self.hazard(HazardKind::Unflushed { barrier_only: false }, old, None));
        }
        match self.progress_at_fill(old).unwrap_or(progress) {
            Progress::Landed => {}
            Progress::Flushed => {
                found.push(self.hazard(HazardKind::Unflushed { barrier_only: true }, old, old.flush()))
            }
            Progress::Cached if progress == Progress::Cached => {}
            _ => found.push(self.hazard(HazardKind::Stale, old, self.fill.map(|fill| fill.origin))),
        }
    }

    /// Whether any later access that conflicts with `old` must conflict with this one too.
    pub fn supersedes(&self, old: &Record) -> bool {
        let (new, earlier) = (&self.access, &old.access);
        if !new.region.covers(&earlier.region) {
            return false;
        }
        let same_lane =
            (new.kind, new.stamp.actor, new.stamp.lane) == (earlier.kind, earlier.stamp.actor, earlier.stamp.lane);
        match new.kind {
            _ if same_lane => true,
            AccessKind::Store | AccessKind::Write if earlier.kind.writes() => self.progress(old) == Progress::Landed,
            AccessKind::Store | AccessKind::Write => self.view.knows(earlier.stamp),
            // A plain access races with what these do not, so they stand in only for their like.
            AccessKind::BypassStore => earlier.kind.synchronises() && self.view.knows(earlier.stamp),
            _ => false,
        }
    }
}
