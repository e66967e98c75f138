//! Checks that an access is aligned and stays inside its memory and its buffer.

use sim_cache::{Allocation, GlobalMemory, Region};
use sim_isa::plan::{Access, Plan, Usage};
use sim_isa::{Memory, Pipe, Site};

use super::context::{Attempt, Context};
use super::job::region_of;
use super::local::View;
use crate::log::{LocalBuffer, RawParty, RawPlace};
use crate::report::FindingKind::{Misaligned, OutOfBounds};
use crate::report::{Action, Detail, Rule, Severity};

/// The runtime rounds each allocation up to this, so a read that stays within it cannot fault.
const PADDING_BYTES: u64 = 32;

impl Context {
    /// Checks a job's accesses, and makes their local bytes addressable.
    #[inline]
    pub fn admit(&mut self, plan: &mut Plan, pipe: Pipe, site: Site, at: u64, gm: &GlobalMemory) -> Attempt {
        let mut global_buffer = None;
        for access in &mut plan.accesses {
            let view = self.view_of(access);
            if matches!(access.usage, Usage::MayRead | Usage::MayWrite) && access.operand.memory != Memory::Gm {
                self.clip(access, view);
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
                if *global_buffer.get_or_insert(buffer) != buffer {
                    return Err(self.fail(at, OutOfBounds, party(self), Detail::WildAddress(region.start())));
                }
                // Past the allocation it has been reported already.
                let is_past = |view: &View| view.end() != 0 && region.end() > view.end();
                if let Some(view) = view.filter(|it| is_past(it) && gm.bytes(region.start(), region.span()).is_some()) {
                    self.report_stray(&view, &region, party(self));
                }
            } else {
                self.admit_local(access, &region, view, at, party)?;
            }
        }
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
            None => self.log.warn(OutOfBounds, party.at(place), Rule::PastTensor(region.end().wrapping_sub(view.end()))),
        }
    }

    /// Narrows what a gather may read to its operand's buffer.
    fn clip(&self, access: &mut Access, view: Option<View>) {
        let (memory, region) = (access.operand.memory, region_of(access));
        let capacity = memory.base() + self.setup.limits.capacities[memory as usize];
        let limit = self.owner(region.start(), view).map_or(capacity, |it| capacity.min(it.address + it.bytes));
        let bytes = region.end().min(limit).saturating_sub(region.start()).max(1);
        *access = Access { bytes, stride: bytes, rows: 1, ..*access };
    }

    #[inline]
    fn admit_local(
        &mut self,
        access: &Access,
        region: &Region,
        view: Option<View>,
        at: u64,
        party: impl Fn(&Self) -> RawParty,
    ) -> Attempt {
        let memory = access.operand.memory;
        let (end, capacity) = (region.end() - memory.base(), self.setup.limits.capacities[memory as usize]);
        if end > capacity {
            let party = party(self).within(memory, access.start());
            return Err(self.fail(at, OutOfBounds, party, Detail::OutsideMemory { capacity }));
        }
        self.local.memories.reach(memory, end as usize);
        let operand = Region::new(region.start() - access.skip, region.span() + access.skip);
        if let Some(view) = view {
            if access.usage.writes() && access.usage != Usage::MayWrite {
                self.local.written_to[memory as usize] = self.local.written_to[memory as usize].max(end);
            }
            if !view.starts_inside() {
                self.report_stray(&view, &operand, party(self));
                return Ok(());
            }
        }
        if access.operand.from_tensor
            && let Some(owner) = self.owner(operand.start(), view).filter(|it| region.end() > it.address + it.bytes)
        {
            // Surplus lanes and fractals do no harm while they are only computed with.
            let harmful = access.usage.writes() || party(self).pipe == Pipe::Mte3;
            let severity = if harmful { Severity::Error } else { Severity::Warning };
            let party = party(self).at(RawPlace { buffer: Some(owner), ..self.local.place(&operand) });
            self.log.note(OutOfBounds, severity, &[party], Detail::OutsideBuffer { in_padding: false });
        }
        Ok(())
    }

    /// Returns the address of the allocation that `region` means. A small overrun is reported, and the launch goes on.
    #[inline]
    pub fn admit_global(
        &mut self,
        region: &Region,
        writes: bool,
        at: u64,
        gm: &GlobalMemory,
        party: impl Fn(&Self) -> RawParty,
    ) -> Attempt<u64> {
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
        Ok(buffer.address())
    }
}
