//! Checks that an access is aligned and stays inside its memory and its buffer.

use std::ops::Range;

use sim_cache::{Allocation, GlobalMemory, Region};
use sim_isa::effect::Effect;
use sim_isa::plan::{Access, Usage};
use sim_isa::restriction::Indexing;
use sim_isa::{Memory, Pipe};

use super::context::{Attempt, Context};
use super::job::{Job, region_of};
use super::local::View;
use crate::log::{LocalBuffer, RawParty, RawPlace};
use crate::report::FindingKind::{BufferMisuse, Misaligned, OutOfBounds};
use crate::report::{Action, Detail, Rule, Severity};

/// The runtime rounds each allocation up to this, so a read that stays within it cannot fault.
const PADDING_BYTES: u64 = 32;
/// In a kernel with both kinds of core, the vendor keeps this much at the ends of UB and L1.
const MIXED_RESERVE_BYTES: u64 = 256;

impl Context {
    /// Checks a job's accesses, and makes their local bytes addressable.
    #[inline]
    pub fn admit(&mut self, job: &mut Job, pipe: Pipe, at: u64, gm: &GlobalMemory) -> Attempt {
        let (mut global_buffer, site) = (None, job.site);
        job.overruns.clear();
        for access in &mut job.plan.accesses {
            let view = self.view_of(access);
            if access.usage.is_possible() && access.operand.memory != Memory::Gm {
                job.indexed = self.clip(access, view);
            }
            let (region, writes) = (region_of(access), access.usage.writes());
            let action = if writes { Action::Write } else { Action::Read };
            let party = |cx: &Self| cx.party(pipe, action, site).at(cx.local.place(&region));
            if access.operand.offset & u64::from(access.alignment.max(1) - 1) != 0 {
                let operand = Region::new(region.start() - access.skip, region.span().saturating_add(access.skip));
                let party = self.party(pipe, action, site).at(self.local.place(&operand));
                return Err(self.fail(at, Misaligned, party, Detail::Misaligned(access.alignment.into())));
            }
            if access.operand.memory == Memory::Gm {
                let buffer = self.admit_global(&region, writes, at, gm, party)?;
                if *global_buffer.get_or_insert(buffer.start) != buffer.start {
                    return Err(self.fail(at, OutOfBounds, party(self), Detail::WildAddress(region.start())));
                }
                if region.end() > buffer.end {
                    job.overruns.extend((!writes).then(|| (buffer.end.max(region.start())..region.end(), party(self))));
                } else if let Some(view) = view.filter(|view| view.end() != 0 && region.end() > view.end()) {
                    self.report_stray(&view, &region, party(self));
                }
            } else if let Some((surplus, party)) = self.admit_local(access, &region, view, at, party)? {
                // Surplus lanes and fractals do no harm until they reach a result. Comparisons read whole repeats.
                let severity = if writes || pipe == Pipe::Mte3 { Severity::Error } else { Severity::Warning };
                if severity == Severity::Error || !matches!(job.operation.effect(), Effect::Compares(_)) {
                    self.log.note(OutOfBounds, severity, &[party], Detail::OutsideBuffer { in_padding: false });
                }
                job.overruns.extend((severity == Severity::Warning).then_some((surplus, party)));
            }
        }
        self.local.views.clear();
        Ok(())
    }

    /// What the tensor of `access` has declared.
    #[inline]
    fn view_of(&self, Access { operand, .. }: &Access) -> Option<View> {
        let base = if operand.memory == Memory::Gm { 0 } else { operand.memory.base() };
        operand.from_tensor.then(|| self.local.views.at(base.wrapping_add(operand.offset)))?
    }

    /// The buffer that an operand at `address` must stay in.
    #[inline]
    fn owner(&self, address: u64, view: Option<View>) -> Option<LocalBuffer> {
        view.and_then(|view| self.local.buffers.owner_of(&view)).or_else(|| self.local.buffers.at(address).copied())
    }

    /// Reports that `party` touches `region`, which `view` does not hold.
    #[cold]
    pub fn report_stray(&mut self, view: &View, region: &Region, party: RawParty) {
        let place = self.local.place(region);
        match self.local.buffers.owner_of(view) {
            // A tensor may be shorter than its buffer.
            Some(owner) if region.start().wrapping_sub(owner.address) < owner.bytes => {}
            Some(owner) => {
                let memory = Memory::of_local(owner.address).map_or(place.memory, |(memory, _)| memory);
                let address = region.start().wrapping_sub(memory.base());
                let place = RawPlace { memory, address, buffer: Some(owner), ..place };
                self.log.error(OutOfBounds, party.at(place), Rule::OutsideOwnBuffer);
            }
            None => {
                self.log.warn(OutOfBounds, party.at(place), Rule::PastTensor(region.end().wrapping_sub(view.end())))
            }
        }
    }

    /// Narrows what a gather may read to its operand's buffer, and returns that.
    fn clip(&self, access: &mut Access, view: Option<View>) -> Option<LocalBuffer> {
        let (memory, region) = (access.operand.memory, region_of(access));
        let (capacity, owner) =
            (memory.base() + self.setup.limits.capacities[memory as usize], self.owner(region.start(), view));
        let limit = owner.map_or(capacity, |it| capacity.min(it.address + it.bytes));
        let bytes = region.end().min(limit).saturating_sub(region.start()).max(1);
        *access = Access { bytes, stride: bytes, rows: 1, ..*access };
        owner.filter(|_| access.operand.from_tensor)
    }

    /// Checks where the offsets of `job` lead, if it is a gather or scatter that is about to run.
    #[inline]
    pub fn admit_offsets(&mut self, job: &Job) {
        let Some(Indexing { furthest, breach }) = job.operation.indexing(self.local.memories.get(Memory::Ub)) else {
            return;
        };
        if let Some(owner) = job.indexed.filter(|owner| furthest.end > owner.address + owner.bytes) {
            let scatters = job.plan.accesses.iter().any(|access| access.usage == Usage::MayWrite);
            let place = RawPlace {
                memory: Memory::Ub,
                address: furthest.start,
                bytes: furthest.end - furthest.start,
                buffer: Some(owner),
            };
            let party = self.party(Pipe::Vector, if scatters { Action::Write } else { Action::Read }, job.site);
            self.log.error(OutOfBounds, party.at(place), Rule::OutsideOwnBuffer);
        } else if let Some(breach) = breach {
            self.report_breach(breach, job.site);
        }
    }

    /// Returns the bytes past its buffer, if it has any, with itself as a party.
    #[inline]
    fn admit_local(
        &mut self,
        access: &Access,
        region: &Region,
        view: Option<View>,
        at: u64,
        party: impl Fn(&Self) -> RawParty,
    ) -> Attempt<Option<(Range<u64>, RawParty)>> {
        let memory = access.operand.memory;
        let (end, capacity) = (region.end() - memory.base(), self.setup.limits.capacities[memory as usize]);
        if end > capacity {
            let party = party(self).within(memory, access.start());
            return Err(self.fail(at, OutOfBounds, party, Detail::OutsideMemory { capacity }));
        }
        self.local.memories.reach(memory, end as usize);
        self.local.reached[memory as usize] = self.local.reached[memory as usize].max(end);
        let operand = Region::new(region.start() - access.skip, region.span() + access.skip);
        if let Some(view) = view {
            if access.usage.writes() && access.usage != Usage::MayWrite {
                self.local.written_to[memory as usize] = self.local.written_to[memory as usize].max(end);
                let is_mixed = self.setup.vectors_per_cube > 0 && matches!(memory, Memory::Ub | Memory::L1);
                if end + MIXED_RESERVE_BYTES > capacity && is_mixed {
                    self.log.warn(BufferMisuse, party(self), Rule::MixedReserve);
                }
            }
            if !view.starts_inside() {
                self.report_stray(&view, &operand, party(self));
                return Ok(None);
            } else if view.buffer().is_some_and(|(start, bytes)| region.end() <= start + bytes) {
                return Ok(None);
            }
        }
        let owner = access.operand.from_tensor.then(|| self.owner(operand.start(), view)).flatten();
        Ok(owner.filter(|it| region.end() > it.address + it.bytes).map(|owner| {
            let party = party(self).at(RawPlace { buffer: Some(owner), ..self.local.place(&operand) });
            (region.start().max(owner.address + owner.bytes)..region.end(), party)
        }))
    }

    /// Returns the allocation that `region` means. A small overrun is reported, and the launch goes on.
    #[inline]
    pub fn admit_global(
        &mut self,
        region: &Region,
        writes: bool,
        at: u64,
        gm: &GlobalMemory,
        party: impl Fn(&Self) -> RawParty,
    ) -> Attempt<Range<u64>> {
        let Some(buffer) = gm.allocation_near(region.start()) else {
            return Err(self.fail(at, OutOfBounds, party(self), Detail::WildAddress(region.start())));
        };
        if region.end() > buffer.end() + Allocation::OVERRUN_BYTES {
            return Err(self.fail(at, OutOfBounds, party(self), Detail::OutsideBuffer { in_padding: false }));
        }
        if region.start() < buffer.address() || region.end() > buffer.end() {
            // A copy of whole blocks from an unaligned address can end up to a block past the last element.
            let padded = buffer.address()..buffer.end().next_multiple_of(PADDING_BYTES);
            let in_padding = padded.contains(&region.start()) && region.end() < buffer.end() + PADDING_BYTES;
            let severity = if in_padding && !writes { Severity::Warning } else { Severity::Error };
            self.log.note(OutOfBounds, severity, &[party(self)], Detail::OutsideBuffer { in_padding });
        }
        Ok(buffer.address()..buffer.end())
    }
}
