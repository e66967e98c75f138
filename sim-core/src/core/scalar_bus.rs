//! Routes the scalar unit's loads and stores to UB, the result registers or the DCache.

use sim_cache::Region;
use sim_isa::address::{GLOBAL_BASE, L2_BYPASS_MARK, TENSOR_MARK, unmarked};
use sim_isa::scalar::Bus;
use sim_isa::{Memory, Pipe, Site};

use super::local::Gap;
use super::{Abort, Backend, Shared, Stall};
use crate::diagnosis::Witness;
use crate::report::{Action, Detail, FindingKind, Severity};

pub(super) struct ScalarBus<'a> {
    pub back: &'a mut Backend,
    pub shared: &'a Shared,
}

/// One load or store of the scalar unit.
#[derive(Clone, Copy)]
pub(super) struct ScalarAccess {
    /// Without marks.
    pub address: u64,
    pub bytes: u8,
    pub writes: bool,
    pub from_tensor: bool,
    pub site: Site,
    pub cycle: u64,
}

impl ScalarAccess {
    #[inline]
    fn new(address: u64, bytes: u8, writes: bool, site: Site, cycle: u64) -> Self {
        Self { address: unmarked(address), bytes, writes, from_tensor: address & TENSOR_MARK != 0, site, cycle }
    }

    #[inline]
    pub fn region(&self) -> Region {
        Region::new(self.address, self.bytes.into())
    }

    pub fn witness(&self, back: &Backend) -> Witness {
        let action = if self.writes { Action::Store } else { Action::Load };
        back.witness(Pipe::Scalar, action, self.site).at(back.local.place(&self.region()))
    }
}

impl Bus for ScalarBus<'_> {
    #[inline(always)]
    fn load(&mut self, address: u64, bytes: u8, site: Site, cycle: u64) -> Option<(u64, u32)> {
        let access = ScalarAccess::new(address, bytes, false, site, cycle);
        self.back.clear_way(&access)?;
        if access.address >= GLOBAL_BASE {
            return Some((self.back.access_cached(&access, 0, self.shared)?, 0));
        }
        let (memory, offset) = self.back.reach_local(&access, address)?;
        if !self.back.local.note_scalar_load(memory, offset, &access, &self.back.order) {
            self.back.read_undefined(&access)?;
        }
        let mut word = [0; 8];
        copy_word(&mut word, &self.back.local.memories.get(memory)[offset..], bytes);
        Some((u64::from_le_bytes(word), *self.back.setup.product.scalar.ub_load_cycles))
    }

    #[inline(always)]
    fn store(&mut self, address: u64, bytes: u8, value: u64, site: Site, cycle: u64) -> Option<u32> {
        let access = ScalarAccess::new(address, bytes, true, site, cycle);
        self.back.clear_way(&access)?;
        if access.address >= GLOBAL_BASE {
            return self.back.access_cached(&access, value, self.shared).map(|_| 0);
        }
        let (memory, offset) = self.back.reach_local(&access, address)?;
        self.back.local.note_scalar_store(memory, offset, &access, &self.back.order);
        copy_word(&mut self.back.local.memories.get_mut(memory)[offset..], &value.to_le_bytes(), bytes);
        Some(*self.back.setup.product.scalar.ub_store_cycles)
    }
}

/// Fixed lengths compile to single moves, where a variable one would call `memcpy`.
#[inline(always)]
fn copy_word(to: &mut [u8], from: &[u8], bytes: u8) {
    match bytes {
        1 => to[..1].copy_from_slice(&from[..1]),
        2 => to[..2].copy_from_slice(&from[..2]),
        4 => to[..4].copy_from_slice(&from[..4]),
        _ => to[..8].copy_from_slice(&from[..8]),
    }
}

impl Backend {
    /// `None` if the access must wait, for the pipes to catch up or for automatic sync.
    #[inline(always)]
    fn clear_way(&mut self, access: &ScalarAccess) -> Option<()> {
        if access.cycle >= self.scalar_limit {
            None
        } else if self.follows_all_vector_work(access) {
            self.stall = Some(Stall::Job(Pipe::Vector, self.pipes[Pipe::Vector].started));
            None
        } else if self.local.is_in_gap(access) {
            Some(())
        } else {
            self.meet_pipes(access)
        }
    }

    /// The vendor's compiler cannot tell tensors apart at run time, so it makes a load wait for all vector work. That
    /// costs time here too, but orders nothing that a kernel may rely on.
    #[inline]
    fn follows_all_vector_work(&self, access: &ScalarAccess) -> bool {
        let vector = &self.pipes[Pipe::Vector];
        let is_local_load = !access.writes && access.from_tensor && access.address < GLOBAL_BASE;
        vector.completed < vector.started && is_local_load && self.setup.limits.auto_sync
    }

    #[inline(never)]
    fn meet_pipes(&mut self, access: &ScalarAccess) -> Option<()> {
        let region = access.region();
        let mut gap = Gap::around(access.address);
        while let Some((pipe, serial)) =
            self.auto_sync.awaited_by_scalar(&self.order.clock, &region, access.writes, &mut gap)
        {
            if !access.from_tensor {
                gap.exclude(&region);
                break;
            } else if self.pipes[pipe].completed < serial {
                self.stall = Some(Stall::Job(pipe, serial));
                return None;
            }
            self.order.learn(&self.pipes[pipe].clock_after(pipe, serial));
            gap = Gap::around(access.address);
        }
        self.local.check_scalar(access, &self.order, gap, &mut self.causes);
        Some(())
    }

    #[inline(always)]
    fn reach_local(&mut self, access: &ScalarAccess, marked: u64) -> Option<(Memory, usize)> {
        // Only GM addresses carry this mark, so it tells a global tensor with no buffer from the start of UB.
        if marked & L2_BYPASS_MARK != 0 {
            let witness = self.witness(Pipe::Scalar, Action::Execute, access.site);
            self.fail(access.cycle, FindingKind::OutOfBounds, witness, Detail::WildAddress(access.address));
            return None;
        }
        let end = access.address + u64::from(access.bytes);
        if end <= self.setup.limits.capacities[Memory::Ub as usize] {
            self.local.memories.reach(Memory::Ub, end as usize);
            return Some((Memory::Ub, access.address as usize));
        }
        self.reach_beyond_ub(access)
    }

    #[cold]
    fn reach_beyond_ub(&mut self, access: &ScalarAccess) -> Option<(Memory, usize)> {
        let detail = match Memory::of_local(access.address) {
            Some((Memory::Results, offset)) if offset as usize + usize::from(access.bytes) <= Memory::RESULT_BYTES => {
                self.local.memories.reach(Memory::Results, Memory::RESULT_BYTES);
                return Some((Memory::Results, offset as usize));
            }
            Some((Memory::Ub, _)) => {
                Detail::OutsideMemory { capacity: self.setup.limits.capacities[Memory::Ub as usize] }
            }
            _ => Detail::WildAddress(access.address),
        };
        self.fail(access.cycle, FindingKind::OutOfBounds, access.witness(self), detail);
        None
    }

    #[cold]
    fn read_undefined(&mut self, access: &ScalarAccess) -> Option<()> {
        if self.setup.options.timing_only {
            self.end_launch(access.cycle, Abort::NeedsValues);
            return None;
        }
        self.report(FindingKind::UninitializedRead, Severity::Warning, access.witness(self), Detail::Uninitialized);
        Some(())
    }
}
