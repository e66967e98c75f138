//! Checks that an access is aligned and stays inside its memory and its buffer.

use sim_cache::{Allocation, GlobalMemory, Region};
use sim_isa::plan::{Access, Plan, Usage};
use sim_isa::{Memory, Pipe, Site};

use super::context::{Attempt, Context};
use super::job::region_of;
use crate::log::RawParty;
use crate::report::FindingKind::{Misaligned, OutOfBounds};
use crate::report::{Action, Detail, Severity};

/// The runtime rounds each allocation up to this, so a read that stays within it cannot fault.
const PADDING_BYTES: u64 = 32;

impl Context {
    /// Checks a job's accesses, and makes their local bytes addressable.
    #[inline]
    pub fn admit(&mut self, plan: &mut Plan, pipe: Pipe, site: Site, at: u64, gm: &GlobalMemory) -> Attempt {
        let mut global_buffer = None;
        for access in &mut plan.accesses {
            if matches!(access.usage, Usage::MayRead | Usage::MayWrite) && access.operand.memory != Memory::Gm {
                self.clip(access);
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
            } else {
                self.admit_local(access, &region, pipe, at, party)?;
            }
        }
        Ok(())
    }

    /// Narrows what a gather may read to the buffer that its operand points into.
    fn clip(&self, access: &mut Access) {
        let (memory, region) = (access.operand.memory, region_of(access));
        let limit = self.local.buffers.at(region.start()).map_or_else(
            || memory.base() + self.setup.limits.capacities[memory as usize],
            |buffer| buffer.address + buffer.bytes,
        );
        let bytes = region.end().min(limit).saturating_sub(region.start()).max(1);
        *access = Access { bytes, stride: bytes, rows: 1, ..*access };
    }

    #[inline]
    fn admit_local(
        &mut self,
        access: &Access,
        region: &Region,
        pipe: Pipe,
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
        if access.operand.from_tensor
            && self
                .local
                .buffers
                .at(region.start() - access.skip)
                .is_some_and(|it| region.end() > it.address + it.bytes)
        {
            // Surplus lanes and fractals do no harm while they are only computed with.
            let harmful = access.usage.writes() || pipe == Pipe::Mte3;
            let severity = if harmful { Severity::Error } else { Severity::Warning };
            let operand = Region::new(region.start() - access.skip, region.span() + access.skip);
            let party = party(self).at(self.local.place(&operand));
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
