//! Which way a launch's branches went, for a search that looks for new paths. As in AFL, branches can share a mark.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sim_isa::scalar::{Bus, Consequence, Probe, Shadow};
use sim_isa::{CoreKind, Site};

const MARKS: usize = 1 << 14;

/// A mark for each way of each branch, which all cores share.
#[derive(Debug)]
pub struct Coverage(Box<[AtomicBool; MARKS]>);

impl Default for Coverage {
    fn default() -> Self {
        Self(Box::new([const { AtomicBool::new(false) }; MARKS]))
    }
}

impl Coverage {
    /// Tells one set of marks from another.
    pub fn digest(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&Vec::from_iter(self.0.iter().map(|mark| u8::from(mark.load(Relaxed)))))
    }
}

/// A bus that marks branches too. It has an interpreter of its own, so that other runs pay nothing.
pub(crate) struct Covering<'a, B> {
    pub bus: &'a mut B,
    pub coverage: &'a Coverage,
    pub kind: CoreKind,
}

impl<B: Bus> Bus for Covering<'_, B> {
    #[inline(always)]
    fn branched(&mut self, index: usize, is_taken: bool) {
        let mark = &self.coverage.0[(2 * index + usize::from(is_taken) + self.kind as usize * (MARKS / 3)) % MARKS];
        if !mark.load(Relaxed) {
            mark.store(true, Relaxed);
        }
    }

    #[inline]
    fn load(&mut self, address: u64, bytes: u8, site: Site, cycle: u64) -> Option<(u64, u32)> {
        self.bus.load(address, bytes, site, cycle)
    }

    #[inline]
    fn store(&mut self, address: u64, bytes: u8, value: u64, site: Site, cycle: u64) -> Option<u32> {
        self.bus.store(address, bytes, value, site, cycle)
    }

    #[inline(always)]
    fn load_quickly(&mut self, address: u64, bytes: u8, site: Site, cycle: u64) -> Option<(u64, u32)> {
        self.bus.load_quickly(address, bytes, site, cycle)
    }

    #[inline(always)]
    fn store_quickly(&mut self, address: u64, bytes: u8, value: u64, when: impl Fn() -> (Site, u64)) -> Option<u32> {
        self.bus.store_quickly(address, bytes, value, when)
    }

    #[inline(always)]
    fn probe_quickly(&mut self, probe: Probe) -> bool {
        self.bus.probe_quickly(probe)
    }

    #[inline(always)]
    fn keeps_time(&self) -> bool {
        self.bus.keeps_time()
    }

    fn probe(&mut self, probe: Probe, site: Site) {
        self.bus.probe(probe, site);
    }

    fn overflowed(&mut self, site: Site) {
        self.bus.overflowed(site);
    }

    fn loaded_shadow(&mut self) -> Shadow {
        self.bus.loaded_shadow()
    }

    fn follow(&mut self, consequence: Consequence, shadow: Shadow, site: Site) {
        self.bus.follow(consequence, shadow, site);
    }
}
