//! The instruction cache. It only costs time.
//!
//! The hart runs between custom instructions unobserved, so the cache sees the units in which it stops.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Core, Moment, Stall};

#[derive(Clone, Debug, Default)]
pub(super) struct ICache {
    /// The addresses of the unit that the hart was last in.
    current: Range<u32>,
    /// The most recently used last. They are counted from the kernel's entry, so other kernels in its file change nothing.
    units: SmallVec<[i32; 16]>,
    /// The span of the units that were fetched, which are in L2 by now.
    reached: Range<i32>,
}

impl Core {
    /// Holds the scalar unit if the code at which it stands is not in the cache.
    #[inline]
    pub(super) fn fetch_code(&mut self) {
        if !self.back.icache.current.contains(&self.hart.site().pc) {
            self.enter_unit();
        }
    }

    fn enter_unit(&mut self) {
        let (setup, cache) = (&self.back.setup, &mut self.back.icache);
        let (product, bytes) = (&setup.product, *setup.product.icache.unit_bytes);
        let unit = self.hart.site().pc.wrapping_sub(setup.entry).cast_signed().div_euclid(bytes.cast_signed());
        let start = setup.entry.wrapping_add(unit.cast_unsigned().wrapping_mul(bytes));
        cache.current = start..start.saturating_add(bytes);
        let held = cache.units.iter().position(|&held| held == unit).map(|index| cache.units.remove(index));
        cache.units.push(unit);
        if held.is_some() {
            return;
        }
        let capacity =
            if setup.kind == sim_isa::CoreKind::Vector { &product.icache.vector_bytes } else { &product.icache.bytes };
        if cache.units.len() as u32 > (**capacity / bytes).max(1) {
            cache.units.remove(0);
        }
        let from_memory = setup.is_cold && !cache.reached.contains(&unit);
        cache.reached = cache.reached.start.min(unit)..cache.reached.end.max(unit + 1);
        let cycles = *product.l2.latency_cycles + if from_memory { *product.memory.latency_cycles } else { 0 };
        self.hold_until(Moment { at: self.hart.cycle + u64::from(cycles), ..Moment::default() }, Stall::Memory);
    }
}
