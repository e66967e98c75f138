//! A core's own memories, with the checks on them.

mod bitmap;
mod definedness;
mod races;
mod scalar_shadow;

use definedness::Definedness;
use races::Races;
use sim_cache::Region;
use sim_cache::order::Stamp;
use sim_isa::plan::Access;
use sim_isa::{LocalMemories, Memory, Site};

use super::Job;
use super::order::Order;
use super::scalar_bus::ScalarAccess;
use crate::Options;
use crate::diagnosis::{Causes, Spot};

/// A buffer that a queue or allocator announced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LocalBuffer {
    /// In its memory's window.
    pub address: u64,
    pub bytes: u64,
    /// Where it was announced.
    pub site: Site,
}

/// Addresses around a scalar access at which no pipe has unordered work.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gap {
    start: u64,
    end: u64,
    centre: u64,
}

impl Gap {
    pub fn around(centre: u64) -> Self {
        Self { start: 0, end: u64::MAX, centre }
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

#[derive(Clone, Debug, Default)]
struct Buffers(Vec<LocalBuffer>);

impl Buffers {
    #[inline]
    fn at(&self, address: u64) -> Option<&LocalBuffer> {
        let after = self.0.partition_point(|buffer| buffer.address <= address);
        self.0[..after].last().filter(|buffer| address - buffer.address < buffer.bytes)
    }

    fn place(&self, region: &Region) -> Spot {
        let (memory, address) = Memory::of_local(region.start()).unwrap_or((Memory::Gm, region.start()));
        Spot { memory, address, bytes: region.span(), buffer: self.at(region.start()).copied() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub memories: LocalMemories,
    /// With checks, which bytes were written; with timing only, which were computed.
    pub(super) definedness: Option<Definedness>,
    races: Option<Races>,
    buffers: Buffers,
    /// For loads and for stores. They spare a scalar loop the search through the pipes' accesses.
    gaps: [[Gap; 3]; 2],
    has_gaps: bool,
}

impl Local {
    pub(super) fn new(memories: LocalMemories, options: &Options) -> Self {
        Self {
            memories,
            definedness: (options.checks || options.timing_only).then(|| Definedness::new(!options.timing_only)),
            races: options.checks.then(Races::default),
            buffers: Buffers::default(),
            gaps: Default::default(),
            has_gaps: false,
        }
    }

    /// Adds `buffer` in place of those that it overlaps.
    pub(super) fn declare(&mut self, buffer: LocalBuffer) {
        let in_one_window =
            |(_, offset): (Memory, u64)| buffer.bytes <= (1 << sim_isa::address::LOCAL_WINDOW_BITS) - offset;
        if buffer.bytes > 0 && Memory::of_local(buffer.address).is_some_and(in_one_window) {
            let buffers = &mut self.buffers.0;
            let first = buffers.partition_point(|old| old.address + old.bytes <= buffer.address);
            let last = buffers.partition_point(|old| old.address < buffer.address + buffer.bytes);
            buffers.splice(first..last, [buffer]);
        }
    }

    #[inline]
    pub(super) fn buffer_at(&self, address: u64) -> Option<&LocalBuffer> {
        self.buffers.at(address)
    }

    /// Describes `region`, which may be in GM too, for a finding.
    pub fn place(&self, region: &Region) -> Spot {
        self.buffers.place(region)
    }

    /// Whether accesses were forgotten to bound memory.
    pub fn is_trimmed(&self) -> bool {
        self.races.as_ref().is_some_and(|races| races.trimmed)
    }

    pub(super) fn is_defined(&self, access: &Access) -> bool {
        self.definedness.as_ref().is_none_or(|it| it.is_defined(access))
    }

    #[inline]
    pub(super) fn forget_gaps(&mut self) {
        if std::mem::take(&mut self.has_gaps) {
            self.gaps = Default::default();
        }
    }

    #[inline]
    pub(super) fn is_in_gap(&self, access: &ScalarAccess) -> bool {
        let end = access.address.saturating_add(access.bytes.into());
        self.gaps[usize::from(access.writes)].iter().any(|gap| gap.start <= access.address && end <= gap.end)
    }

    /// Checks a job that starts against all earlier accesses.
    #[inline]
    pub(super) fn check_job(&mut self, job: &Job, stamp: Stamp, causes: &mut Causes) {
        if let Some(races) = &mut self.races {
            races.check_job(job, stamp, &self.buffers, causes);
            self.forget_gaps();
        }
    }

    /// Checks a scalar access against the jobs that have started, and keeps what is left of `gap`.
    pub(super) fn check_scalar(&mut self, access: &ScalarAccess, order: &Order, mut gap: Gap, causes: &mut Causes) {
        if let Some(races) = &self.races {
            races.check_scalar(access, order, &mut gap, &self.buffers, causes);
        }
        let gaps = &mut self.gaps[usize::from(access.writes)];
        *gaps = [gap, gaps[0], gaps[1]];
        self.has_gaps = true;
    }

    /// Returns whether the loaded bytes are defined.
    #[inline]
    pub(super) fn note_scalar_load(
        &mut self,
        memory: Memory,
        offset: usize,
        access: &ScalarAccess,
        order: &Order,
    ) -> bool {
        if let (Some(races), Memory::Ub) = (&mut self.races, memory) {
            races.scalar.note(access, order);
        }
        self.definedness.as_ref().is_none_or(|it| it.is_word_defined(memory, offset, access.bytes))
    }

    #[inline]
    pub(super) fn note_scalar_store(&mut self, memory: Memory, offset: usize, access: &ScalarAccess, order: &Order) {
        if let (Some(races), Memory::Ub) = (&mut self.races, memory) {
            races.scalar.note(access, order);
        }
        if let Some(definedness) = &mut self.definedness {
            definedness.define_word(memory, offset, access.bytes);
        }
    }
}
