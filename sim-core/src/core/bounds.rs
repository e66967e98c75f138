//! Checks that an access is aligned and stays inside its memory and its buffer.

use sim_cache::{Allocation, GlobalMemory, Region};
use sim_isa::plan::{Access, Plan, Usage};
use sim_isa::{Memory, Pipe, Site};

use super::Backend;
use super::pipe::region_of;
use crate::diagnosis::Witness;
use crate::report::{Action, Detail, FindingKind, Severity};

/// The runtime rounds each allocation up to this, so a read that stays within it cannot fault.
const PADDING_BYTES: u64 = 32;

impl Backend {
    /// Checks a job's accesses, and makes their local bytes addressable. `None` if the launch cannot go on.
    #[inline]
    pub(super) fn admit(
        &mut self,
        plan: &mut Plan,
        pipe: Pipe,
        site: Site,
        cycle: u64,
        memory: &GlobalMemory,
    ) -> Option<()> {
        let mut global_buffer = None;
        for access in &mut plan.accesses {
            if matches!(access.usage, Usage::MayRead | Usage::MayWrite) && access.operand.memory != Memory::Gm {
                self.clip(access);
            }
            let (region, writes) = (region_of(access), access.usage.writes());
            let action = if writes { Action::Write } else { Action::Read };
            let witness = |back: &Self| back.witness(pipe, action, site).at(back.local.place(&region));
            if access.operand.offset & u64::from(access.alignment.max(1) - 1) != 0 {
                let operand = Region::new(region.start() - access.skip, region.span().saturating_add(access.skip));
                let witness = self.witness(pipe, action, site).at(self.local.place(&operand));
                self.fail(cycle, FindingKind::Misaligned, witness, Detail::Misaligned(access.alignment.into()));
                return None;
            }
            if access.operand.memory == Memory::Gm {
                let buffer = self.admit_global(&region, writes, cycle, memory, witness)?;
                if *global_buffer.get_or_insert(buffer) != buffer {
                    self.fail(cycle, FindingKind::OutOfBounds, witness(self), Detail::WildAddress(region.start()));
                    return None;
                }
            } else {
                self.admit_local(access, &region, pipe, cycle, witness)?;
            }
        }
        Some(())
    }

    /// Narrows what a gather may read to the buffer that its operand points into.
    fn clip(&self, access: &mut Access) {
        let (memory, region) = (access.operand.memory, region_of(access));
        let limit = self.local.buffer_at(region.start()).map_or_else(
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
        cycle: u64,
        witness: impl Fn(&Self) -> Witness,
    ) -> Option<()> {
        let memory = access.operand.memory;
        let (end, capacity) = (region.end() - memory.base(), self.setup.limits.capacities[memory as usize]);
        if end > capacity {
            let witness = witness(self).within(memory, access.start());
            self.fail(cycle, FindingKind::OutOfBounds, witness, Detail::OutsideMemory { capacity });
            return None;
        }
        self.local.memories.reach(memory, end as usize);
        if access.operand.from_tensor
            && self.local.buffer_at(region.start() - access.skip).is_some_and(|it| region.end() > it.address + it.bytes)
        {
            // Surplus lanes and fractals do no harm while they are only computed with.
            let harmful = access.usage.writes() || pipe == Pipe::Mte3;
            let severity = if harmful { Severity::Error } else { Severity::Warning };
            let operand = Region::new(region.start() - access.skip, region.span() + access.skip);
            let witness = witness(self).at(self.local.place(&operand));
            self.report(FindingKind::OutOfBounds, severity, witness, Detail::OutsideBuffer { in_padding: false });
        }
        Some(())
    }

    /// Returns the address of the allocation that `region` means. A small overrun is reported, and the launch goes on.
    #[inline]
    pub(super) fn admit_global(
        &mut self,
        region: &Region,
        writes: bool,
        cycle: u64,
        memory: &GlobalMemory,
        witness: impl Fn(&Self) -> Witness,
    ) -> Option<u64> {
        let Some(buffer) = memory.allocation_near(region.start()) else {
            self.fail(cycle, FindingKind::OutOfBounds, witness(self), Detail::WildAddress(region.start()));
            return None;
        };
        if region.end() > buffer.end() + Allocation::OVERRUN_BYTES {
            self.fail(cycle, FindingKind::OutOfBounds, witness(self), Detail::OutsideBuffer { in_padding: false });
            return None;
        }
        if region.start() < buffer.address() || region.end() > buffer.end() {
            // A copy of whole blocks from an unaligned address can end up to a block past the last element.
            let padded = buffer.address()..buffer.end().next_multiple_of(PADDING_BYTES);
            let in_padding = padded.contains(&region.start()) && region.end() < buffer.end() + PADDING_BYTES;
            let severity = if in_padding && !writes { Severity::Warning } else { Severity::Error };
            self.report(FindingKind::OutOfBounds, severity, witness(self), Detail::OutsideBuffer { in_padding });
        }
        Some(buffer.address())
    }
}
