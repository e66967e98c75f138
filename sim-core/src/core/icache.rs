//! The instruction cache. It only costs time.
//!
//! The hart runs between custom instructions unobserved, so the cache sees the units in which it stops.

use std::ops::Range;

use smallvec::SmallVec;

use super::setup::Setup;

#[derive(Clone, Debug, Default)]
pub(super) struct ICache {
    /// The addresses of the unit that the hart was last in.
    current: Range<u32>,
    /// The most recently used last. They are counted from the kernel's entry, so other kernels in its file change nothing.
    units: SmallVec<[i32; 16]>,
    /// The span of the units that were fetched, which are in L2 by now.
    reached: Range<i32>,
}

impl ICache {
    /// For how many cycles the scalar unit waits for the code at `pc`, if that is not in the cache.
    #[inline]
    pub fn fetch(&mut self, pc: u32, setup: &Setup) -> Option<u32> {
        if self.is_at(pc, setup) { None } else { self.enter_unit(setup.code.fetch_address(pc), setup) }
    }

    /// Whether the code at `pc` is in the unit that the hart was last in.
    #[inline]
    pub fn is_at(&self, pc: u32, setup: &Setup) -> bool {
        self.current.contains(&setup.code.fetch_address(pc))
    }

    fn enter_unit(&mut self, pc: u32, setup: &Setup) -> Option<u32> {
        let (product, bytes) = (&setup.product, *setup.product.icache.unit_bytes);
        let entry = setup.code.fetch_address(setup.entry);
        let unit = pc.wrapping_sub(entry).cast_signed().div_euclid(bytes.cast_signed());
        let start = entry.wrapping_add(unit.cast_unsigned().wrapping_mul(bytes));
        self.current = start..start.saturating_add(bytes);
        let held = self.units.iter().position(|&held| held == unit).map(|index| self.units.remove(index));
        self.units.push(unit);
        if held.is_some() {
            return None;
        }
        let capacity =
            if setup.kind == sim_isa::CoreKind::Vector { &product.icache.vector_bytes } else { &product.icache.bytes };
        if self.units.len() as u32 > (**capacity / bytes).max(1) {
            self.units.remove(0);
        }
        let from_memory = setup.is_cold && !self.reached.contains(&unit);
        self.reached = self.reached.start.min(unit)..self.reached.end.max(unit + 1);
        Some(*product.l2.latency_cycles + if from_memory { *product.memory.latency_cycles } else { 0 })
    }
}
