//! The rules of the memory model, for one new access against one earlier access.
//!
//! A cached store reaches memory in stages ([`Progress`]). Each rule asks how far the earlier write is known to have
//! come, at the new access and at the fill of its line; the DCache's [`Policy`] says which stages exist. A
//! write-back that restores the same bytes counts too. Atomics of one operation and type do not race
//! with each other, and neither do bypass stores of one value.

use std::ops::Range;

use super::record::{Group, Record, WholeFlushes};
use super::{Access, AccessKind, Hazard, HazardKind, LineGap, NewAccess, Origin};
use crate::order::{FENCE_LANE, SCALAR_LANE, Stamp, View};
use crate::{Policy, Region};

/// The rules, for a new access. They judge it one run of bytes at a time.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub new: NewAccess<'a>,
    pub policy: &'static dyn Policy,
    pub line_bytes: u64,
    pub flushes: &'a WholeFlushes,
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

impl Rules<'_> {
    /// The same for each run of the new access.
    pub fn by_run(self) -> impl Iterator<Item = (Range<u64>, Self)> {
        self.new.access.region.runs().map(move |run| {
            let access = Access { region: run.clone().into(), ..self.new.access };
            (run, Self { new: NewAccess { access, ..self.new }, ..self })
        })
    }

    /// How far `old` has come for an event with `view`, at `order` in its own program.
    fn progress_at(&self, old: &Record, view: &View, order: u64) -> Progress {
        let Record { kind, stamp, origin, .. } = *old;
        if kind != AccessKind::Store || !self.policy.delays_stores() {
            return if view.knows(stamp) { Progress::Landed } else { Progress::Unordered };
        }
        let own = stamp.actor == view.actor;
        let knows = |then: &View, lane: usize, later| {
            view.knows(Stamp { lane: lane as u8, count: then.clock.0[lane] + later, ..stamp })
        };
        match old.release(self.flushes).and_then(|release| Some((release.flush?, &release.view))) {
            Some((_, then)) if knows(then, FENCE_LANE, 1) => Progress::Landed,
            Some((flush, then)) if own && flush.order < order || !own && knows(then, SCALAR_LANE, 0) => {
                Progress::Flushed
            }
            _ if own && origin.order < order || view.knows(stamp) => Progress::Cached,
            _ => Progress::Unordered,
        }
    }

    fn progress(&self, old: &Record) -> Progress {
        self.progress_at(old, self.new.view, self.new.access.origin.order)
    }

    /// How far `old` had come when the bytes that the new access works on were read from memory, if that was earlier.
    fn progress_at_fill(&self, old: &Record) -> Option<Progress> {
        let fill = self.new.fill.filter(|_| self.policy.keeps_stale_copies())?;
        Some(self.progress_at(old, &fill.view, fill.origin.order))
    }

    fn flush_of(&self, old: &Record) -> Option<Origin> {
        old.release(self.flushes)?.flush
    }

    fn commutes_with(&self, old: &Record) -> bool {
        (old.kind.can_commute() || self.is_direct_store(old.kind))
            && (old.kind, old.effect) == (self.new.access.kind, self.new.effect)
    }

    /// Whether `kind` is a scalar store that goes to memory by itself.
    pub fn is_direct_store(&self, kind: AccessKind) -> bool {
        kind == AccessKind::BypassStore || kind == AccessKind::Store && !self.policy.delays_stores()
    }

    fn overlaps(&self, bytes: &Range<u64>) -> bool {
        bytes.start < self.new.access.region.end() && self.new.access.region.start() < bytes.end
    }

    /// Whether no member of `group`, on `bytes`, can add anything to the hazards so far, of which `last` is the last.
    #[inline]
    pub fn is_settled_for(&self, group: &Group, bytes: &Range<u64>, last: Option<&Hazard>) -> bool {
        let old = group.first();
        let shares_the_same_line = |last: &Hazard| {
            last.kind == HazardKind::SharedLine(LineGap::Unordered)
                && (last.first.kind, last.first.origin.site) == (old.kind, old.origin.site)
                && last.first.region.start() ^ bytes.start < self.line_bytes
        };
        group.is_uniform && self.commutes_with(old) || last.is_some_and(shares_the_same_line) && !self.overlaps(bytes)
    }

    /// Reports each way in which the new access and `old`, on `bytes`, can go wrong. Returns whether there is any.
    pub fn check(&self, old: &Record, bytes: Range<u64>, found: &mut Vec<Hazard>) -> bool {
        let NewAccess { access, view, .. } = self.new;
        // A core's cached accesses all go through one DCache, in order.
        if access.kind.is_cached() && old.kind.is_cached() && old.stamp.actor == view.actor {
            return false;
        }
        let (progress, overlaps, mut any) = (self.progress(old), self.overlaps(&bytes), false);
        let mut note = |kind, third, erases_old: bool| {
            let old = old.access(bytes.clone());
            let (first, second) = if erases_old { (access, old) } else { (old, access) };
            add(found, Hazard { kind, first, second, third }, self.line_bytes);
            any = true;
        };
        // While a store is still in its own core's cache, the missing flush is the cause and not a missing flag.
        if overlaps && progress != Progress::Cached && !view.knows(old.stamp) && !self.commutes_with(old) {
            let shared = bytes.start.max(access.region.start())..bytes.end.min(access.region.end());
            let kinds = [old.kind, access.kind];
            let writes_by_dma = kinds.iter().all(|&kind| kind == AccessKind::Write || !kind.writes());
            let is_harmless = writes_by_dma && (self.new.is_indifferent)(shared);
            note(if is_harmless { HazardKind::SameBytes } else { HazardKind::Race }, None, false);
        } else if overlaps && self.lacks_barrier_after(old) {
            note(HazardKind::Unfenced, None, false);
        }
        if old.kind.writes() && access.kind.writes() {
            if let Some((gap, third, erases_old)) = self.line_gap(old, &bytes, progress) {
                note(HazardKind::SharedLine(gap), third, erases_old);
            }
        } else if old.kind.writes() && overlaps && progress > Progress::Unordered {
            if progress == Progress::Cached {
                note(HazardKind::Unflushed { barrier_only: false }, None, false);
            }
            match self.progress_at_fill(old).unwrap_or(progress) {
                Progress::Landed => {}
                Progress::Flushed => note(HazardKind::Unflushed { barrier_only: true }, self.flush_of(old), false),
                Progress::Cached if progress == Progress::Cached => {}
                _ => note(HazardKind::Stale, self.new.fill.map(|fill| fill.origin), false),
            }
        }
        any
    }

    /// Whether the vendor's tables of coherence ask for a barrier between `old` and the new access, and there is none.
    fn lacks_barrier_after(&self, old: &Record) -> bool {
        use AccessKind::{BypassLoad, BypassStore, Load, Store};
        let is_asked = match (old.kind, self.new.access.kind) {
            (BypassStore, _) => !self.commutes_with(old),
            (Load | BypassLoad, BypassStore) | (BypassLoad, Store) => old.stamp.actor == self.new.view.actor,
            _ => false,
        };
        is_asked && !self.new.view.knows(Stamp { lane: FENCE_LANE as u8, count: old.fences + 1, ..old.stamp })
    }

    /// Why the write-back of one of the two writes can erase the other, the instruction to blame, and whether it is
    /// the new one's write-back.
    fn line_gap(
        &self,
        old: &Record,
        bytes: &Range<u64>,
        progress: Progress,
    ) -> Option<(LineGap, Option<Origin>, bool)> {
        let (new, bytes) = (self.new.access.region, Region::from(bytes.clone()));
        let (store, other) = match (self.new.access.kind, old.kind) {
            _ if !self.policy.delays_stores() => return None,
            (AccessKind::Store, _) => (new, bytes),
            (_, AccessKind::Store) => (bytes, new),
            _ => return None,
        };
        let erased = other.overlap(&self.policy.write_back_extent(&store, self.line_bytes))?;
        match (progress, self.progress_at_fill(old).unwrap_or(progress)) {
            (_, Progress::Landed) => None,
            (Progress::Unordered, _) => Some((LineGap::Unordered, None, old.kind != AccessKind::Store)),
            (Progress::Cached, _) => Some((LineGap::NoFlush, None, false)),
            (_, Progress::Flushed) => Some((LineGap::NoBarrier, self.flush_of(old), false)),
            _ if store.covers(&erased.into()) => None,
            _ => Some((LineGap::OldCopy, self.new.fill.map(|fill| fill.origin), true)),
        }
    }

    /// Whether both are direct stores of one kind, and the new one follows `old` with another value for all its `bytes`.
    pub fn replaces_value_of(&self, old: &Record, bytes: &Range<u64>) -> bool {
        old.kind == self.new.access.kind
            && self.is_direct_store(old.kind)
            && old.effect != self.new.effect
            && Region::from(bytes.clone()) == self.new.access.region
            && self.new.view.knows(old.stamp)
    }

    /// The members of `group` that are worth trying to supersede. Those of other actors are, if the first of them is
    /// known: a crowd that nothing orders is not walked again for each newcomer.
    pub fn candidates<'g>(&self, group: &'g Group) -> impl Iterator<Item = &'g Record> {
        let view = self.new.view;
        let knows_others = !view.others.is_empty() && view.knows(group.first().stamp);
        let members = if knows_others { 0..group.records.len() } else { group.of_actor(view.actor) };
        group.records[members].iter().map(|record| &**record)
    }

    /// Whether any later access that conflicts with `old` on `bytes` must conflict with the new write too.
    pub fn supersedes(&self, old: &Record, bytes: &Range<u64>) -> bool {
        let NewAccess { access: new, view, effect, .. } = self.new;
        let is_alike = (new.kind, effect) == (old.kind, old.effect);
        match (new.kind, old.kind) {
            _ if is_alike && (new.stamp.actor, new.stamp.lane) == (old.stamp.actor, old.stamp.lane) => true,
            // A cached store conflicts with writes anywhere in its line.
            (AccessKind::Write, AccessKind::Store) => {
                let extent = self.policy.write_back_extent(&bytes.clone().into(), self.line_bytes);
                new.region.covers(&extent) && self.progress(old) == Progress::Landed
            }
            (AccessKind::Store | AccessKind::Write, _) if !self.is_direct_store(new.kind) => {
                self.progress(old) == Progress::Landed
            }
            // Their likes do not race with these, so they stand only for their likes.
            _ => is_alike && view.knows(old.stamp) || self.replaces_value_of(old, bytes),
        }
    }
}

/// Adds `hazard`, unless one of the last few gives the same finding.
fn add(found: &mut Vec<Hazard>, hazard: Hazard, line_bytes: u64) {
    let essence = |Hazard { kind, first, second, .. }: &Hazard| {
        let line = matches!(kind, HazardKind::SharedLine(_)).then(|| first.region.start() / line_bytes);
        let is_one_actor = first.stamp.actor == second.stamp.actor;
        (*kind, line, is_one_actor, [first, second].map(|it| (it.kind, it.origin.site)))
    };
    if !found.iter().rev().take(8).any(|known| essence(known) == essence(&hazard)) {
        found.push(hazard);
    }
}
