//! Routes the scalar unit's loads and stores to UB, the result registers or the DCache.

use sim_isa::address::{GLOBAL_BASE, L2_BYPASS_MARK};
use sim_isa::scalar::{Bus, Probe};
use sim_isa::{Memory, Pipe, Site};

use super::cached::CacheUnit;
use super::context::{Abort, Attempt, Context, Incomplete};
use super::pipes::Pipes;
use super::scalar_access::ScalarAccess;
use crate::port::SharedMemory;
use crate::report::{Action, Detail, FindingKind};

pub(super) struct ScalarBus<'a> {
    pub cx: &'a mut Context,
    pub cache: &'a mut CacheUnit,
    pub pipes: &'a Pipes,
    pub gm: &'a SharedMemory,
    /// From this cycle on, the pipes must catch up before memory is touched.
    pub limit: u64,
}

impl Bus for ScalarBus<'_> {
    #[inline(always)]
    fn load(&mut self, address: u64, bytes: u8, site: Site, cycle: u64) -> Option<(u64, u32)> {
        let access = ScalarAccess::new(address, bytes, false, site, cycle);
        self.clear_way(&access).ok()?;
        if access.address >= GLOBAL_BASE {
            return Some((self.cache.access(&access, 0, self.cx, self.gm).ok()?, 0));
        }
        let (memory, offset) = self.reach_local(&access, address).ok()?;
        let cx = &mut *self.cx;
        if !cx.local.note_scalar(memory, offset, &access, &cx.order) {
            read_undefined(&access, cx).ok()?;
        }
        let mut word = [0; 8];
        copy_word(&mut word, &cx.local.memories.get(memory)[offset..], bytes);
        Some((u64::from_le_bytes(word), *cx.setup.product.scalar.ub_load_cycles))
    }

    #[inline(always)]
    fn store(&mut self, address: u64, bytes: u8, value: u64, site: Site, cycle: u64) -> Option<u32> {
        let access = ScalarAccess::new(address, bytes, true, site, cycle);
        self.clear_way(&access).ok()?;
        if access.address >= GLOBAL_BASE {
            return self.cache.access(&access, value, self.cx, self.gm).ok().map(|_| 0);
        }
        let (memory, offset) = self.reach_local(&access, address).ok()?;
        let cx = &mut *self.cx;
        cx.local.note_scalar(memory, offset, &access, &cx.order);
        copy_word(&mut cx.local.memories.get_mut(memory)[offset..], &value.to_le_bytes(), bytes);
        Some(*cx.setup.product.scalar.ub_store_cycles)
    }

    #[inline(always)]
    fn probe(&mut self, probe: Probe, site: Site) {
        self.cx.probe(probe, site);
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

impl ScalarBus<'_> {
    #[inline(always)]
    fn clear_way(&mut self, access: &ScalarAccess) -> Attempt {
        if access.cycle >= self.limit { Err(Incomplete::Waits) } else { self.pipes.admit_scalar(access, self.cx) }
    }

    #[inline(always)]
    fn reach_local(&mut self, access: &ScalarAccess, marked: u64) -> Attempt<(Memory, usize)> {
        let cx = &mut *self.cx;
        // Only GM addresses carry this mark, so it tells a global tensor with no buffer from the start of UB.
        if marked & L2_BYPASS_MARK != 0 {
            let party = cx.party(Pipe::Scalar, Action::Execute, access.site);
            return Err(cx.fail(access.cycle, FindingKind::OutOfBounds, party, Detail::WildAddress(access.address)));
        }
        let end = access.address + u64::from(access.bytes);
        if end <= cx.setup.limits.capacities[Memory::Ub as usize] {
            cx.local.memories.reach(Memory::Ub, end as usize);
            return Ok((Memory::Ub, access.address as usize));
        }
        reach_beyond_ub(access, cx)
    }
}

#[cold]
fn reach_beyond_ub(access: &ScalarAccess, cx: &mut Context) -> Attempt<(Memory, usize)> {
    let detail = match Memory::of_local(access.address) {
        Some((Memory::Results, offset)) if offset as usize + usize::from(access.bytes) <= Memory::RESULT_BYTES => {
            cx.local.memories.reach(Memory::Results, Memory::RESULT_BYTES);
            return Ok((Memory::Results, offset as usize));
        }
        Some((Memory::Ub, _)) => Detail::OutsideMemory { capacity: cx.setup.limits.capacities[Memory::Ub as usize] },
        _ => Detail::WildAddress(access.address),
    };
    Err(cx.fail(access.cycle, FindingKind::OutOfBounds, cx.scalar_party(access), detail))
}

#[cold]
fn read_undefined(access: &ScalarAccess, cx: &mut Context) -> Attempt {
    if cx.setup.options.timing_only {
        return Err(cx.end_launch(access.cycle, Abort::NeedsValues));
    }
    cx.log.warn(FindingKind::UninitializedRead, cx.scalar_party(access), Detail::Uninitialized);
    Ok(())
}
