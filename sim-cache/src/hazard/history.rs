//! Remembers one launch's accesses to GM, which must come in an order that respects happens-before.
//!
//! As in FastTrack (Flanagan and Freund, 2009), an earlier access keeps one [`Stamp`](crate::order::Stamp) to compare
//! with, and is dropped when a later one stands for it. Past [`MOST_RECORDS`], neighbours are merged and the oldest
//! records forgotten, so a hazard between distant accesses can be missed. [`History::is_trimmed`] tells of forgetting.

use std::collections::BTreeMap;
use std::ops::Range;

use super::index::{Index, Record, Release};
use super::rules::NewAccess;
use super::{Access, AccessKind, Fill, Hazard, HazardKind, Origin};

use crate::order::{Actor, Snapshot, View};
use crate::{Policy, Region};

/// Past this many records, neighbours are merged, and then the oldest are forgotten.
const MOST_RECORDS: usize = 200_000;

/// The accesses to one allocation.
#[derive(Clone, Debug, Default)]
struct Buffer {
    writes: Index,
    reads: Index,
    /// Reads since the last write. Most buffers are only read, and so are never indexed.
    recent_reads: Vec<Record>,
    forgot_reads: bool,
}

impl Buffer {
    fn len(&self) -> usize {
        self.writes.len() + self.reads.len() + self.recent_reads.len()
    }
}

/// The accesses that later ones are checked against.
#[derive(Clone, Debug)]
pub struct History {
    policy: &'static dyn Policy,
    line_bytes: u64,
    buffers: BTreeMap<u64, Buffer>,
    serial: u64,
    records: usize,
    most_records: usize,
    trimmed: bool,
}

impl History {
    /// An empty history, for DCaches with `policy` and lines of `line_bytes`.
    pub fn new(policy: &'static dyn Policy, line_bytes: u64) -> Self {
        let buffers = BTreeMap::new();
        Self { policy, line_bytes, buffers, serial: 0, records: 0, most_records: MOST_RECORDS, trimmed: false }
    }

    /// Whether accesses that a later one might have conflicted with were forgotten.
    pub fn is_trimmed(&self) -> bool {
        self.trimmed
    }

    /// Checks and remembers an access to the allocation at `buffer`. A cached access comes with its line's `fill`.
    pub fn record(&mut self, buffer: u64, access: Access, view: &View, fill: Option<&Fill>, found: &mut Vec<Hazard>) {
        let new = NewAccess { access, view, fill, policy: self.policy, line_bytes: self.line_bytes };
        let buffer = self.buffers.entry(buffer).or_default();
        let (records_before, writes) = (buffer.len(), access.kind.writes());
        let mut latest_racing_read = None;
        if writes {
            self.trimmed |= buffer.forgot_reads;
            buffer.recent_reads.drain(..).for_each(|read| index_read(&mut buffer.reads, read));
            buffer.reads.sweep(&access.region, |read| {
                if let Some(race) = new.race_with(read) {
                    found.push(race);
                    if read.access.stamp.actor == view.actor {
                        latest_racing_read = latest_racing_read.max(Some(read.access.origin.order));
                    }
                }
                new.supersedes(read)
            });
        }
        let near = if writes { access.region.lines(self.line_bytes) } else { access.region };
        buffer.writes.sweep(&near, |write| {
            new.check_against_write(write, found);
            writes && new.supersedes(write)
        });
        // Ordering the write after the read also orders it after the write that the read consumed.
        found.retain(|Hazard { kind, first, .. }| {
            let own_write = *kind == HazardKind::Race && first.kind.writes() && first.stamp.actor == view.actor;
            !own_write || latest_racing_read.is_none_or(|read| read < first.origin.order)
        });

        self.serial += 1;
        let release = writes.then(|| Box::new(Release { view: view.clone(), flush: None }));
        let record = Record { access, serial: self.serial, release };
        if writes {
            buffer.writes.insert(record);
        } else if let Some(same) = buffer.recent_reads.iter_mut().rev().take(4).find(|read| new.supersedes(read)) {
            *same = record;
        } else {
            buffer.recent_reads.push(record);
        }
        self.records = self.records + buffer.len() - records_before;
        if self.records > self.most_records {
            self.trim();
        }
    }

    /// Notes that `view`'s actor flushed the line at `line`.
    pub fn flush(&mut self, buffer: u64, line: u64, view: &View, origin: Origin) {
        let line = Region::new(line, self.line_bytes);
        self.visit_writes(buffer, &line, |write| {
            if write.access.kind == AccessKind::Store
                && write.access.stamp.actor == view.actor
                && write.flush().is_none()
            {
                write.release = Some(Box::new(Release { view: view.clone(), flush: Some(origin) }));
            }
        });
    }

    /// What a read of `region` learns from the other actors' writes that it sees and `view` does not know of.
    pub fn unseen_writes(&mut self, buffer: u64, region: &Region, view: &View) -> Snapshot {
        let (mut releases, delays) = (Vec::new(), self.policy.delays_stores());
        self.visit_writes(buffer, region, |Record { access, release, .. }| {
            let Some(release) = release else { return };
            let in_memory = access.kind != AccessKind::Store || !delays || release.flush.is_some();
            let foreign = access.stamp.actor != view.actor;
            if in_memory && foreign && !view.knows(access.stamp) && access.region.overlap(region).is_some() {
                let mut release = release.view.clone();
                let count = &mut release.clock.0[access.stamp.lane as usize];
                *count = access.stamp.count.max(*count);
                releases.push(release);
            }
        });
        Snapshot::of(&releases)
    }

    /// The bytes of the line at `line` that each actor wrote, by any means.
    pub fn writers(&mut self, buffer: u64, line: u64) -> Vec<(Actor, Range<u64>)> {
        let line = Region::new(line, self.line_bytes);
        let mut writers = Vec::new();
        self.visit_writes(buffer, &line, |Record { access, .. }| {
            writers.extend(access.region.runs_within(line.start()..line.end()).map(|run| (access.stamp.actor, run)));
        });
        writers
    }

    fn visit_writes(&mut self, buffer: u64, near: &Region, mut visit: impl FnMut(&mut Record)) {
        if let Some(buffer) = self.buffers.get_mut(&buffer) {
            buffer.writes.sweep(near, |write| {
                visit(write);
                false
            });
        }
    }

    fn trim(&mut self) {
        // Recent records keep their exact stamps, because they are the ones that are most likely still unordered.
        let recent = self.serial - self.most_records as u64 / 8;
        let mut kept: Vec<_> = self
            .buffers
            .values_mut()
            .map(|buffer| {
                let mut reads = buffer.reads.take_all();
                reads.append(&mut buffer.recent_reads);
                [reads, buffer.writes.take_all()].map(|records| merge_neighbours(records, recent))
            })
            .collect();
        let mut serials: Vec<_> = kept.iter().flatten().flatten().map(|record| record.serial).collect();
        let surplus = serials.len().saturating_sub(self.most_records / 2);
        let oldest_kept = *serials.select_nth_unstable(surplus).1;
        for (buffer, [reads, writes]) in self.buffers.values_mut().zip(&mut kept) {
            let is_old = |record: &Record| record.serial < oldest_kept;
            buffer.forgot_reads |= reads.iter().any(is_old);
            self.trimmed |= writes.iter().any(is_old);
            buffer.recent_reads.extend(reads.drain(..).filter(|read| !is_old(read)));
            writes.drain(..).filter(|write| !is_old(write)).for_each(|write| buffer.writes.insert(write));
        }
        self.records = self.buffers.values().map(Buffer::len).sum();
    }
}

/// Adds `read`, in place of earlier ones from the same lane to the same bytes.
fn index_read(reads: &mut Index, read: Record) {
    let key = |Access { region, kind, stamp, .. }: Access| (region, kind, stamp.actor, stamp.lane);
    let mut newest = true;
    reads.sweep(&Region::new(read.access.region.start(), 1), |old| {
        let same = key(old.access) == key(read.access);
        newest &= !same || old.serial < read.serial;
        same && old.serial < read.serial
    });
    if newest {
        reads.insert(read);
    }
}

/// Joins one instruction's adjacent accesses from before `recent`. The earlier stamp stands, which cannot raise a
/// false alarm.
fn merge_neighbours(mut records: Vec<Record>, recent: u64) -> Vec<Record> {
    let source =
        |Record { access, .. }: &Record| (access.stamp.actor, access.stamp.lane, access.kind, access.origin.site);
    records.sort_unstable_by_key(|record| (source(record), record.access.region, record.serial));
    records.dedup_by(|next, kept| {
        let mergeable = source(next) == source(kept)
            && next.access.kind != AccessKind::Store
            && next.serial.max(kept.serial) < recent;
        let same = (next.access.region == kept.access.region).then_some(kept.access.region);
        let Some(region) = same.or_else(|| kept.access.region.joined(&next.access.region)).filter(|_| mergeable) else {
            return false;
        };
        kept.access = Access { region, stamp: kept.access.stamp.min(next.access.stamp), ..kept.access };
        kept.serial = kept.serial.max(next.serial);
        true
    });
    records
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::WholeLineWriteBack;
    use crate::order::Stamp;

    fn write(history: &mut History, actor: Actor, start: u64) -> Vec<Hazard> {
        let stamp = Stamp { actor, lane: 5, count: 1 };
        let access =
            Access { region: Region::new(start, 32), kind: AccessKind::Write, stamp, origin: Origin::default() };
        let mut found = Vec::new();
        history.record(0, access, &View { actor, ..View::default() }, None, &mut found);
        found
    }

    #[test]
    fn a_long_stream_is_merged_and_still_checked() {
        let mut history = History { most_records: 64, ..History::new(&WholeLineWriteBack, 64) };
        assert!((0..1000).all(|tile| write(&mut history, 0, tile * 32).is_empty()));
        assert!(history.records <= 64 && !history.is_trimmed());
        assert_eq!(write(&mut history, 1, 64)[0].kind, HazardKind::Race);
    }

    #[test]
    fn forgetting_is_admitted() {
        let mut history = History { most_records: 64, ..History::new(&WholeLineWriteBack, 64) };
        assert!((0..1000).all(|tile| write(&mut history, 0, tile * 64).is_empty()));
        assert!(history.records <= 64 && history.is_trimmed());
    }
}
