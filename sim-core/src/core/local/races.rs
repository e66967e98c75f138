//! Finds unordered accesses to a core's own memories.
//!
//! This is happens-before race detection with a pipe for each thread. Each pipe's accesses are logged in order, so a
//! new one looks only at those that its vector clock has not reached. Only the latest conflict with each log is
//! reported. So a log can drop each access whose bytes all have later ones, and needs no more entries than there are bytes.

use std::ops::Range;

use rangemap::RangeSet;
use rustc_hash::FxHashSet;
use sim_cache::order::{Actor, Clock, Stamp};
use sim_cache::{Region, set_bits};
use sim_isa::{Memory, Pipe, Site};

use super::buffers::Buffers;
use super::gap::Gap;
use super::scalar_shadow::ScalarShadow;
use crate::core::job::Job;
use crate::core::order::Order;
use crate::core::scalar_access::ScalarAccess;
use crate::log::{FindingLog, RawParty};
use crate::port::pipe_of;
use crate::report::{Action, Detail, FindingKind, PerPipe, Rule, Severity};

/// A log is first rid of repeats at this length.
const FIRST_COMPACTION: usize = 64;
/// With this many distinct regions, it pays to compare them byte for byte.
const MANY_REGIONS: usize = 1024;

#[derive(Clone, Copy, Debug)]
struct Entry {
    region: Region,
    serial: u32,
    site: Site,
    position: u64,
}

/// One pipe's reads, or its writes.
#[derive(Clone, Debug, Default)]
struct Log {
    entries: Vec<Entry>,
    compacted_len: usize,
}

impl Log {
    /// The entries after `known`, latest first.
    #[inline]
    fn unknown(&self, known: u32) -> impl Iterator<Item = &Entry> {
        self.entries.iter().rev().take_while(move |entry| entry.serial > known)
    }

    #[inline]
    fn push(&mut self, entry: Entry) {
        // A loop comes back to the same few buffers, and the later access stands for the earlier.
        let recent = self.entries.len().saturating_sub(8);
        if let Some(same) = self.entries[recent..].iter().position(|old| old.region == entry.region) {
            self.entries.remove(recent + same);
        }
        self.entries.push(entry);
        if self.entries.len() >= FIRST_COMPACTION.max(4 * self.compacted_len) {
            self.compact();
        }
    }

    fn compact(&mut self) {
        let (mut seen, mut covered) = (FxHashSet::default(), RangeSet::new());
        self.entries.reverse();
        self.entries.retain(|entry| seen.insert(entry.region));
        if self.entries.len() >= MANY_REGIONS {
            self.entries.retain(|entry| {
                let has_own_bytes = entry.region.runs().any(|run| covered.gaps(&run).next().is_some());
                covered.extend(entry.region.runs().filter(|_| has_own_bytes));
                has_own_bytes
            });
        }
        self.entries.reverse();
        self.compacted_len = self.entries.len();
    }
}

/// One side of a race.
#[derive(Clone, Copy)]
struct Side {
    pipe: Pipe,
    writes: bool,
    site: Site,
    position: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Races {
    /// For each pipe, reads and then writes.
    logs: PerPipe<[Log; 2]>,
    /// For reads and for writes, a bit for each pipe that has made any.
    used: [u8; 2],
    pub scalar: ScalarShadow,
}

impl Races {
    pub fn check_job(&mut self, job: &Job, stamp: Stamp, buffers: &Buffers, log: &mut FindingLog) {
        let pipe = pipe_of(stamp);
        let accesses = || job.plan.accesses.iter().filter(|access| access.operand.memory != Memory::Gm);
        let accesses = || accesses().filter_map(|access| Some((access, job.racing_bytes(access)?)));
        for (access, region) in accesses() {
            let (writes, memory) = (access.usage.writes(), access.operand.memory);
            let mut clock = job.clock_for(access);
            if job.plan.follows_own_pipe || memory == Memory::Results {
                clock.0[pipe as usize] = stamp.count;
            }
            let new = Side { pipe, writes, site: job.site, position: job.position };
            self.find_unordered(&region, new, &clock, |old, bytes| {
                report(stamp.actor, [old, new], bytes, buffers, log)
            });
            if memory == Memory::Ub
                && let Some((mark, address, store)) = self.scalar.unordered(&region, writes, &clock)
            {
                let old = Side { pipe: Pipe::Scalar, writes: store, site: mark.site, position: mark.position };
                report(stamp.actor, [old, new], address..address + 1, buffers, log);
            }
        }
        for (access, region) in accesses() {
            let entry = Entry { region, serial: stamp.count, site: job.site, position: job.position };
            let side = usize::from(access.usage.writes());
            self.logs[pipe][side].push(entry);
            self.used[side] |= 1 << pipe as u8;
        }
    }

    pub fn check_scalar(
        &self,
        access: &ScalarAccess,
        order: &Order,
        gap: &mut Gap,
        buffers: &Buffers,
        log: &mut FindingLog,
    ) {
        for pipe in Pipe::ALL {
            let logs = &self.logs[pipe][usize::from(!access.writes)..];
            logs.iter().flat_map(|it| it.unknown(order.clock.0[pipe as usize])).for_each(|it| gap.exclude(&it.region));
        }
        let region = access.region();
        if !gap.holds(region.start(), region.end()) {
            let new = Side { pipe: Pipe::Scalar, writes: access.writes, site: access.site, position: order.position };
            self.find_unordered(&region, new, &order.clock, |old, bytes| {
                report(order.actor, [old, new], bytes, buffers, log)
            });
        }
    }

    /// Finds each pipe's latest read and write that conflict with `region` and that `clock` does not know of.
    #[inline]
    fn find_unordered(&self, region: &Region, new: Side, clock: &Clock, mut found: impl FnMut(Side, Range<u64>)) {
        // Ordering a write after a read also orders it after the write that the read consumed.
        let mut latest_read = 0;
        for old_writes in [false, true].into_iter().filter(|&old_writes| new.writes || old_writes) {
            for pipe in set_bits(self.used[usize::from(old_writes)].into()).map(|bit| Pipe::ALL[bit as usize]) {
                let mut unknown = self.logs[pipe][usize::from(old_writes)].unknown(clock.0[pipe as usize]);
                let Some((old, bytes)) = unknown.find_map(|old| Some((old, old.region.overlap(region)?))) else {
                    continue;
                };
                let old = Side { pipe, writes: old_writes, site: old.site, position: old.position };
                if old_writes && old.position <= latest_read {
                    continue;
                } else if !old_writes && !is_ahead(&old, new.pipe) {
                    latest_read = old.position.max(latest_read);
                }
                found(old, bytes);
            }
        }
    }
}

/// Whether `earlier` is a read that has its bytes before a later instruction of `pipe` can write any.
fn is_ahead(earlier: &Side, pipe: Pipe) -> bool {
    !earlier.writes && (earlier.pipe == Pipe::Scalar || [earlier.pipe, pipe] == [Pipe::Vector; 2])
}

#[cold]
fn report(actor: Actor, mut sides: [Side; 2], bytes: Range<u64>, buffers: &Buffers, log: &mut FindingLog) {
    sides.sort_by_key(|side| side.position);
    let place = Some(buffers.place(&bytes.into()));
    let parties = sides.map(|Side { pipe, writes, site, .. }| {
        let action = match (pipe, writes) {
            (Pipe::Scalar, false) => Action::Load,
            (Pipe::Scalar, true) => Action::Store,
            (_, false) => Action::Read,
            (_, true) => Action::Write,
        };
        RawParty { actor, pipe, action, site, place }
    });
    if is_ahead(&sides[0], sides[1].pipe) {
        log.note(FindingKind::PipeRace, Severity::Warning, &parties, Rule::IssueOrder);
    } else {
        log.note(FindingKind::PipeRace, Severity::Error, &parties, Detail::Race);
    }
}
