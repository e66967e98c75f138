//! A core's own memories, with the checks on them.

mod bitmap;
mod buffers;
mod definedness;
mod gap;
mod non_finite;
mod races;
mod scalar_shadow;
mod views;

use std::ops::Range;

use buffers::Buffers;
use definedness::Definedness;
pub(crate) use definedness::{differences, other_than};
pub(super) use gap::Gap;
use non_finite::NonFinite;
use races::Races;
use sim_cache::Region;
use sim_cache::order::Stamp;
use sim_isa::plan::Access;
use sim_isa::scalar::Shadow;
use sim_isa::{LocalMemories, Memory, Site};
pub(super) use views::View;
use views::Views;

use super::job::Job;
use super::order::Order;
use super::scalar_access::ScalarAccess;
use crate::launch::Options;
use crate::log::{FindingLog, RawParty, RawPlace};
use crate::taint::Taint;

#[derive(Clone, Debug)]
pub(super) struct Local {
    pub memories: LocalMemories,
    is_lean: bool,
    /// With checks, which bytes were written; with timing only, which were computed.
    pub definedness: Option<Definedness>,
    pub non_finite: Option<NonFinite>,
    races: Option<Races>,
    pub buffers: Buffers,
    pub views: Views,
    /// How far into each memory the kernel's own tensors have been written.
    pub written_to: [u64; Memory::LOCAL.len()],
    /// The same for any access of a pipe.
    pub reached: [u64; Memory::LOCAL.len()],
    /// The `TPipe` that is alive, and where it was made.
    pub open_pipe: Option<(u64, Site)>,
    /// Where two were made that are both alive. They do harm once both hand out memory.
    pub rival_pipes: Option<[RawParty; 2]>,
    /// For loads and for stores.
    gaps: [[Gap; 3]; 2],
    has_gaps: bool,
}

impl Local {
    pub fn new(memories: LocalMemories, options: &Options) -> Self {
        Self {
            memories: memories.poisoned(options.poison.then_some(options.seed)),
            is_lean: false,
            definedness: (options.checks || options.timing_only).then(|| Definedness::new(!options.timing_only)),
            non_finite: (options.checks && !options.timing_only).then(NonFinite::default),
            races: options.checks.then(Races::default),
            buffers: Buffers::default(),
            views: Views::default(),
            written_to: Default::default(),
            reached: Default::default(),
            open_pipe: None,
            rival_pipes: None,
            gaps: Default::default(),
            has_gaps: false,
        }
    }

    /// Describes `region`, which may be in GM too, for a finding.
    pub fn place(&self, region: &Region) -> RawPlace {
        self.buffers.place(region)
    }

    /// A copy with only the memories that the scalar unit can read.
    pub fn lean_copy(&self) -> Self {
        let mut memories = LocalMemories::default();
        for memory in [Memory::Ub, Memory::Results] {
            memories.reach(memory, self.memories.get(memory).len());
            memories.get_mut(memory)[..self.memories.get(memory).len()].copy_from_slice(self.memories.get(memory));
        }
        Self {
            memories,
            is_lean: true,
            definedness: None,
            non_finite: None,
            races: None,
            buffers: self.buffers.clone(),
            ..*self
        }
    }

    /// Whether it has all the memories that `job` needs.
    #[inline]
    pub fn can_run(&self, job: &Job) -> bool {
        !self.is_lean
            || job.plan.accesses.iter().all(|it| matches!(it.operand.memory, Memory::Gm | Memory::Ub | Memory::Results))
    }

    pub fn is_defined(&self, access: &Access) -> bool {
        self.definedness.as_ref().is_none_or(|it| it.is_defined(access))
    }

    /// Where the undefined bits of a scalar come from.
    pub fn taint_of(&self, shadow: Shadow) -> Option<Taint> {
        let taint = self.definedness.as_ref()?.named(shadow.origin)?;
        Some(Taint { is_computed: taint.is_computed || shadow.is_computed, ..taint })
    }

    #[inline]
    pub fn forget_gaps(&mut self) {
        if std::mem::take(&mut self.has_gaps) {
            self.gaps = Default::default();
        }
    }

    #[inline(always)]
    pub fn is_in_gap(&self, access: &ScalarAccess) -> bool {
        let end = access.address.saturating_add(access.bytes.into());
        self.gaps[usize::from(access.writes)].iter().any(|gap| gap.holds(access.address, end))
    }

    /// Checks a job that starts against all earlier accesses.
    #[inline]
    pub fn check_job(&mut self, job: &Job, stamp: Stamp, log: &mut FindingLog) {
        if let Some(races) = &mut self.races {
            races.check_job(job, stamp, &self.buffers, log);
            self.forget_gaps();
        }
    }

    /// Checks a scalar access against the jobs that have started, and keeps what is left of `gap`.
    pub fn check_scalar(&mut self, access: &ScalarAccess, order: &Order, mut gap: Gap, log: &mut FindingLog) {
        if let Some(races) = &self.races {
            races.check_scalar(access, order, &mut gap, &self.buffers, log);
        }
        let gaps = &mut self.gaps[usize::from(access.writes)];
        *gaps = [gap, gaps[0], gaps[1]];
        self.has_gaps = true;
    }

    /// The bytes of UB around `access` that are defined, finite, and free of the pipes' unordered work.
    #[inline]
    pub fn plain_around(&self, access: &ScalarAccess) -> Range<u64> {
        let end = access.address + u64::from(access.bytes);
        let gap = self.gaps[usize::from(access.writes)].iter().find(|gap| gap.holds(access.address, end));
        let Some(gap) = gap.filter(|_| self.non_finite.as_ref().is_none_or(NonFinite::is_idle)) else { return 0..0 };
        let defined = self.definedness.as_ref().map_or(0..usize::MAX, |it| it.solid(Memory::Ub));
        gap.within(defined.start as u64..defined.end as u64)
    }

    /// The bytes of UB around `access`, which has been noted, at which more of its kind need no note.
    #[inline]
    pub fn noted_around(&mut self, access: &ScalarAccess, order: &Order) -> Range<u64> {
        self.races.as_mut().map_or(0..u64::MAX, |races| races.scalar.full_around(access, order))
    }

    /// How far from `store` on the pipes have no unordered work; 0 while an infinity or a NaN could be stored.
    #[inline]
    pub fn quiet_until(&self, store: &ScalarAccess) -> u64 {
        let gap = self.gaps[1].iter().find(|gap| gap.holds(store.address, store.address + u64::from(store.bytes)));
        let is_finite = self.non_finite.as_ref().is_none_or(NonFinite::is_idle);
        gap.filter(|_| is_finite).map_or(0, |gap| gap.within(0..u64::MAX).end)
    }

    /// Notes a scalar access to UB if that is quick, and says whether it was.
    #[inline(always)]
    pub fn note_again(&mut self, access: &ScalarAccess, order: &Order) -> bool {
        self.races.as_mut().is_none_or(|races| races.scalar.note_again(access, order))
    }

    /// Notes a scalar access at `offset` in `memory`, and returns whether its bytes are defined after it.
    #[inline(always)]
    pub fn note_scalar(&mut self, memory: Memory, offset: usize, access: &ScalarAccess, order: &Order) -> bool {
        if let (Some(races), Memory::Ub) = (&mut self.races, memory) {
            races.scalar.note(access, order);
        }
        let Some(definedness) = &mut self.definedness else { return true };
        if access.writes {
            definedness.define_word(memory, offset, access.bytes);
        }
        access.writes || definedness.is_word_defined(memory, offset, access.bytes)
    }
}
