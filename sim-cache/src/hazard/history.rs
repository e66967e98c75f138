//! Remembers one launch's accesses to GM, which must come in an order that respects happens-before.
//!
//! As in FastTrack (Flanagan and Freund, 2009), an earlier access keeps one [`Stamp`] to compare with, and loses a byte
//! only to a later access that stands for it there. So nothing is forgotten, and memory follows the bytes touched.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lone::{self, LoneLines};
use super::record::{Group, Record, Release, WholeFlush, WholeFlushes};
use super::rules::Rules;
use super::shadow::Shadow;
use super::tiles::Tiles;
use super::{Access, AccessKind, Hazard, HazardKind, NewAccess, Origin};
use crate::order::{Actor, FENCE_LANE, Stamp, View};
use crate::{Policy, Region};

/// A group's members share their instruction, so this many that conflict with an access tell all that there is to say.
const MOST_CONFLICTS: usize = 8;
/// Only a flush of the whole cache has this many lines.
const MANY_LINES: usize = 16;
/// The list of copies from a buffer is first rid of repeats at this length.
const FIRST_COMPACTION: usize = 1 << 14;

/// The accesses to one allocation.
#[derive(Clone, Debug, Default)]
struct Buffer {
    writes: Shadow,
    reads: Shadow,
    has_stores: bool,
    tiles: Tiles,
    lone: LoneLines,
    /// DMA reads that no write has come near, and their hull. Most buffers are only read, and need no shadow.
    copies: Vec<Access>,
    copied: Option<Range<u64>>,
    distinct_copies: usize,
}

/// The accesses that later ones are checked against.
#[derive(Clone, Debug)]
pub struct History {
    policy: &'static dyn Policy,
    line_bytes: u64,
    buffers: BTreeMap<u64, Buffer>,
    serial: u64,
    flushes: WholeFlushes,
    /// The latest record of each cached instruction, which a loop's further accesses share.
    latest: FxHashMap<(Actor, u64), Arc<Group>>,
}

impl History {
    /// An empty history, for DCaches with `policy` and lines of `line_bytes`.
    pub fn new(policy: &'static dyn Policy, line_bytes: u64) -> Self {
        let (buffers, serial, flushes, latest) = Default::default();
        Self { policy, line_bytes, buffers, serial, flushes, latest }
    }

    /// Finds the hazards of an access to the allocation at `buffer`. Returns whether earlier ones have bytes of it.
    pub fn check(&mut self, buffer: u64, new: NewAccess, found: &mut Vec<Hazard>) -> bool {
        let rules = Rules { new, policy: self.policy, line_bytes: self.line_bytes, flushes: &self.flushes };
        let Access { region, kind, .. } = new.access;
        let Some(buffer) = self.buffers.get_mut(&buffer) else { return false };
        buffer.shadow_tiles_near(&region.lines(self.line_bytes));
        buffer.shadow_lone_lines(region.start()..region.end(), self.line_bytes);
        if kind.writes() {
            buffer.shadow_copies_near(&region);
        } else if buffer.writes.is_empty() {
            return false;
        }
        let needs_lines = kind == AccessKind::Store || kind.writes() && buffer.has_stores;
        let mut overlaps = false;
        for (run, rules) in rules.by_run() {
            let mut judge = |bytes: Range<u64>, group: &Group| {
                overlaps |= bytes.start < run.end && run.start < bytes.end;
                if !rules.is_settled_for(group, &bytes, found.last()) {
                    let conflicts = group.records.iter().filter(|old| rules.check(old, bytes.clone(), found));
                    conflicts.take(MOST_CONFLICTS).for_each(drop);
                }
            };
            if kind.writes() {
                buffer.reads.visit(&run, &mut judge);
            }
            let near = Region::from(run.clone()).lines(if needs_lines { self.line_bytes } else { 1 });
            buffer.writes.visit(&(near.start()..near.end()), judge);
        }
        // Ordering the write after the read also orders it after the write that the read consumed.
        let is_own_race = |it: &Hazard| it.kind == HazardKind::Race && it.first.stamp.actor == new.view.actor;
        let reads = found.iter().filter(|it| is_own_race(it) && !it.first.kind.writes());
        if let Some(read) = reads.map(|it| it.first.origin.order).max() {
            found.retain(|it| !(is_own_race(it) && it.first.kind.writes() && it.first.origin.order <= read));
        }
        overlaps
    }

    /// Checks and remembers an access to the allocation at `buffer`.
    pub fn record(&mut self, buffer: u64, new: NewAccess, found: &mut Vec<Hazard>) {
        let Access { region, kind, .. } = new.access;
        if kind == AccessKind::Write
            && let Some(place) = self.buffers.entry(buffer).or_default().place_for_tile(&region)
        {
            let group = self.group_of(new);
            return self.buffers.entry(buffer).or_default().tiles.add(place, region, group);
        }
        if kind == AccessKind::Store && self.record_if_lone(buffer, new) {
            return;
        }
        let overlaps = self.check(buffer, new, found);
        if kind == AccessKind::Read {
            return self.buffers.entry(buffer).or_default().add_copy(new.access);
        }
        let group = self.group_of(new);
        let rules = Rules { new, policy: self.policy, line_bytes: self.line_bytes, flushes: &self.flushes };
        let buffer = self.buffers.entry(buffer).or_default();
        buffer.has_stores |= kind == AccessKind::Store;
        for (run, rules) in rules.by_run() {
            if kind.writes() && overlaps {
                buffer.supersede(&run, &rules);
            }
            if kind.writes() { &mut buffer.writes } else { &mut buffer.reads }.insert(&run, &group, self.line_bytes);
        }
    }

    /// Remembers a cached store if no other access has come near its line, and says whether it did.
    #[inline]
    fn record_if_lone(&mut self, address: u64, new: NewAccess) -> bool {
        let Access { region, stamp, origin, .. } = new.access;
        if self.line_bytes > lone::BITS || !self.policy.delays_stores() {
            return false;
        }
        let (line, buffer) = (region.lines(self.line_bytes), self.buffers.entry(address).or_default());
        let number = line.start() >> self.line_bytes.trailing_zeros();
        let bytes = u64::MAX >> (lone::BITS - region.span()) << (region.start() - line.start());
        let is_alike = |group: &Group| group.first().stamp == stamp && group.first().origin == origin;
        if let Some(is_alike) = buffer.lone.add(number, bytes, is_alike) {
            return is_alike;
        } else if !buffer.is_untouched(&line) {
            return false;
        }
        buffer.has_stores = true;
        let group = self.group_of(new);
        self.buffers.entry(address).or_default().lone.insert(number, group, bytes);
        true
    }

    fn group_of(&mut self, NewAccess { access, view, effect, .. }: NewAccess) -> Arc<Group> {
        let Access { kind, stamp, origin, .. } = access;
        self.serial += 1;
        let fences = view.clock.0[FENCE_LANE];
        let record = |release| Record { kind, stamp, origin, effect, fences, serial: self.serial, release };
        if !kind.is_cached() || kind.writes() && !self.policy.delays_stores() {
            return Group::of(record(kind.writes().then(|| Arc::new(Release { view: view.clone(), flush: None }))));
        }
        let latest = self.latest.entry((stamp.actor, origin.site)).or_insert_with(|| Group::of(record(None)));
        if (latest.first().stamp, latest.first().origin) != (stamp, origin) {
            *latest = Group::of(record(None));
        }
        latest.clone()
    }

    /// Notes that `view`'s actor flushed `lines`, each given with the address of its allocation.
    pub fn flush(&mut self, lines: impl Iterator<Item = (u64, u64)>, view: &View, origin: Origin) {
        self.flushes.remove(&view.actor).into_iter().for_each(|earlier| self.release(earlier));
        let flush = WholeFlush {
            release: Arc::new(Release { view: view.clone(), flush: Some(origin) }),
            lines: lines.collect(),
        };
        if flush.lines.len() >= MANY_LINES { _ = self.flushes.insert(view.actor, flush) } else { self.release(flush) }
    }

    /// Tells the records of a flush's lines.
    fn release(&mut self, WholeFlush { release, lines }: WholeFlush) {
        let (view, mut flushed) = (&release.view, FxHashMap::default());
        for (buffer, line) in lines {
            let Some(buffer) = self.buffers.get_mut(&buffer) else { continue };
            buffer.shadow_lone_lines(line..line + self.line_bytes, self.line_bytes);
            buffer.writes.sweep(&(line..line + self.line_bytes), |_, _, group| {
                for index in group.of_actor(view.actor) {
                    let old = &*group.records[index];
                    if old.kind == AccessKind::Store && old.release.is_none() {
                        let make = || Group::of(Record { release: Some(release.clone()), ..old.clone() });
                        let new: &Arc<Group> = flushed.entry(old.serial).or_insert_with(make);
                        match group.records.len() {
                            1 => group.clone_from(new),
                            _ => Arc::make_mut(group).records[index].clone_from(&new.records[0]),
                        }
                    }
                }
                false
            });
        }
    }

    fn visit_writes<'a>(&'a self, buffer: u64, region: &Region, mut visit: impl FnMut(Range<u64>, &'a Group)) {
        let Some(buffer) = self.buffers.get(&buffer) else { return };
        for (tile, group) in buffer.tiles.near(region) {
            region.runs().flat_map(|run| tile.runs_within(run)).for_each(|bytes| visit(bytes, group));
        }
        if !buffer.lone.is_empty() {
            region.runs().for_each(|run| buffer.lone.visit(&run, self.line_bytes.trailing_zeros(), &mut visit));
        }
        if !buffer.writes.is_empty() {
            region.runs().for_each(|run| buffer.writes.visit(&run, &mut visit));
        }
    }

    /// Whether another actor has written to `region` without `view` knowing of it.
    pub fn has_unseen_write(&self, buffer: u64, region: &Region, view: &View) -> bool {
        let mut any = false;
        self.visit_writes(buffer, region, |_, group| any = any || group.records.iter().any(|it| view.misses(it.stamp)));
        any
    }

    /// Those such writes that have reached memory, each with its bytes and what had happened before it. A cached store
    /// goes by the epoch in which it left its core.
    pub fn unseen_writes(&self, buffer: u64, region: &Region, view: &View) -> Vec<(Range<u64>, Stamp, &View)> {
        let mut writes = Vec::new();
        self.visit_writes(buffer, region, |bytes, group| {
            for (old, release) in group.records.iter().filter_map(|old| Some((old, old.release(&self.flushes)?))) {
                let stamp = if old.kind == AccessKind::Store { release.view.epoch() } else { old.stamp };
                writes.extend(view.misses(stamp).then(|| (bytes.clone(), stamp, &release.view)));
            }
        });
        writes
    }

    /// The bytes of the line at `line` that each actor wrote, by any means.
    pub fn writers(&self, buffer: u64, line: u64) -> Vec<(Actor, Range<u64>)> {
        let mut writers = Vec::new();
        self.visit_writes(buffer, &Region::new(line, self.line_bytes), |bytes, group| {
            writers.extend(group.records.iter().map(|record| (record.stamp.actor, bytes.clone())));
        });
        writers
    }
}

impl Buffer {
    /// The place of a write among the tiles, if there is nothing that it could conflict with.
    fn place_for_tile(&self, write: &Region) -> Option<Range<u128>> {
        let is_alone = !write.is_contiguous()
            && self.writes.is_empty()
            && self.reads.is_empty()
            && self.lone.is_empty()
            && self.copied.is_none();
        is_alone.then(|| self.tiles.free_place(write))?
    }

    /// Whether no access that it knows of, lone stores aside, has bytes in `line`.
    fn is_untouched(&self, line: &Region) -> bool {
        let (bytes, mut is_met) = (line.start()..line.end(), false);
        [&self.writes, &self.reads].into_iter().for_each(|shadow| shadow.visit(&bytes, |_, _| is_met = true));
        let is_copied = self.copied.as_ref().is_some_and(|hull| hull.start < bytes.end && bytes.start < hull.end);
        !is_met && !is_copied && self.tiles.near(line).is_empty()
    }

    #[inline]
    fn shadow_lone_lines(&mut self, near: Range<u64>, line_bytes: u64) {
        if !self.lone.is_empty() {
            self.lone
                .drain(&near, line_bytes.trailing_zeros(), |run, group| self.writes.insert(&run, group, line_bytes));
        }
    }

    fn shadow_tiles_near(&mut self, region: &Region) {
        for (tile, group) in self.tiles.near(region) {
            tile.runs().for_each(|run| self.writes.insert(&run, group, 0));
        }
        if !self.tiles.near(region).is_empty() {
            self.tiles = Tiles::default();
        }
    }

    fn add_copy(&mut self, read: Access) {
        let (start, end) = (read.region.start(), read.region.end());
        self.copied = Some(self.copied.take().map_or(start..end, |hull| hull.start.min(start)..hull.end.max(end)));
        self.copies.push(read);
        if self.copies.len() >= FIRST_COMPACTION.max(2 * self.distinct_copies) {
            let key = |it: &Access| (it.region, it.stamp.actor, it.stamp.lane, it.origin.site);
            self.copies.sort_unstable_by_key(|it| (key(it), !it.stamp.count));
            self.copies.dedup_by_key(|it| key(it));
            self.distinct_copies = self.copies.len();
        }
    }

    fn shadow_copies_near(&mut self, write: &Region) {
        if self.copied.take_if(|hull| hull.start < write.end() && write.start() < hull.end).is_some() {
            for Access { region, kind, stamp, origin } in self.copies.drain(..) {
                let group = Group::of(Record { kind, stamp, origin, effect: 0, fences: 0, serial: 0, release: None });
                region.runs().for_each(|run| self.reads.insert(&run, &group, 0));
            }
            self.distinct_copies = 0;
        }
    }

    /// Takes `run` from the accesses that the new write stands for.
    fn supersede(&mut self, run: &Range<u64>, rules: &Rules) {
        // A store of the new value does not race with this one, but does with those of the value before it.
        let mut spared = None;
        if rules.is_direct_store(rules.new.access.kind) {
            self.writes.visit(run, |bytes, group| {
                let others = rules.candidates(group).filter(|old| rules.replaces_value_of(old, &bytes));
                spared = others.fold(spared, |latest, old| latest.max(Some((old.serial, old.effect))));
            });
        }
        let mut is_over = |bytes: Range<u64>, is_whole: bool, group: &mut Arc<Group>| {
            let is_over = |old: &Record| spared.is_none_or(|it| it.1 != old.effect) && rules.supersedes(old, &bytes);
            if group.records.iter().all(|old| is_over(old)) {
                return true;
            } else if is_whole && rules.candidates(group).any(is_over) {
                Arc::make_mut(group).records.retain(|old| !is_over(old));
            }
            false
        };
        self.reads.sweep(run, &mut is_over);
        self.writes.sweep(run, is_over);
    }
}

#[cfg(test)]
mod tests;
