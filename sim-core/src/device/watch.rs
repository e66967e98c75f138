//! Lets a core that waits in a loop on GM sleep until what it reads is written.
//!
//! A core that comes back to a read in the same state will go round for ever unless memory changes. States are
//! compared at doubling intervals, as in Brent's cycle detection. A loop that counts its passes never sleeps.

use std::hash::{Hash, Hasher};

use sim_cache::Region;
use sim_cache::hazard::{Access, AccessKind};
use sim_isa::Site;

use super::slots::Slots;
use crate::core::Core;
use crate::log::RawParty;
use crate::port::Request;
use crate::product::Product;
use crate::sites::unpack;

/// The most reads that one pass through a polling loop can make.
const MOST_READS: usize = 64;

/// A read to which a core has come back, and the core's state at that time.
#[derive(Clone, Debug)]
struct Anchor {
    read: (Region, Site),
    fingerprint: u128,
    comparisons_left: u8,
}

/// A core's small reads since it last wrote or signalled.
#[derive(Clone, Debug, Default)]
pub(super) struct Watch {
    reads: Vec<(Region, Site)>,
    repeats: u32,
    anchor: Option<Anchor>,
    /// The read that the core sleeps on.
    parked: Option<Box<Request>>,
}

impl Watch {
    /// Notes `read`, and says whether the core is in the same state as at an earlier one.
    pub fn repeats_itself(&mut self, read: &Access, core: &Core) -> bool {
        let read = (read.region, unpack(read.origin.site));
        if !self.reads.contains(&read) {
            if self.reads.len() == MOST_READS {
                *self = Self::default();
            }
            self.reads.push(read);
            return false;
        }
        self.repeats = self.repeats.wrapping_add(1);
        match &mut self.anchor {
            Some(anchor) if anchor.read == read && anchor.comparisons_left > 0 => {
                anchor.comparisons_left -= 1;
                let now = core.fingerprint();
                return std::mem::replace(&mut anchor.fingerprint, now) == now;
            }
            // Moving on at doubling intervals keeps the digests rare in a loop that is no poll.
            Some(_) if !self.repeats.is_power_of_two() => {}
            _ => self.anchor = Some(Anchor { read, fingerprint: core.fingerprint(), comparisons_left: 2 }),
        }
        false
    }
}

/// A watch for each slot.
#[derive(Clone, Debug)]
pub(super) struct Watchers {
    watches: Vec<Watch>,
    /// The slots that may be polling.
    active: Vec<usize>,
    line_bytes: u64,
}

impl Watchers {
    pub fn new(product: &Product) -> Self {
        let watches = vec![Watch::default(); product.cores.values().map(|cores| *cores.count as usize).sum()];
        Self { watches, active: Vec::new(), line_bytes: product.dcache_line_bytes() }
    }

    /// Whether serving `read` would only bring `core`, which is in `slot`, back to it.
    pub fn falls_asleep(&mut self, slot: usize, read: &Access, core: &Core) -> bool {
        let asleep = self.watches[slot].repeats_itself(read, core);
        if self.watches[slot].anchor.is_some() && !self.active.contains(&slot) {
            self.active.push(slot);
        }
        asleep
    }

    /// Keeps `request` until its core is disturbed.
    pub fn park(&mut self, slot: usize, request: Request) {
        self.watches[slot].parked = Some(Box::new(request));
    }

    /// The read that the core in `slot` sleeps on.
    pub fn sleeping_on(&self, slot: usize) -> Option<RawParty> {
        let read = self.watches[slot].parked.as_ref()?.accesses()[0].access;
        // The fill for a store is a load too.
        let kind = if read.kind.is_cached() { AccessKind::Load } else { read.kind };
        Some(crate::checker::party(&Access { kind, ..read }, read.region.start()..read.region.end()))
    }

    /// The sites of the recent reads of `region` by the core in `slot`.
    pub fn readers(&self, slot: usize, region: Region) -> impl Iterator<Item = Site> {
        self.watches[slot].reads.iter().filter(move |read| read.0 == region).map(|read| read.1)
    }

    pub fn forget_reads(&mut self, slot: usize) {
        let watch = &mut self.watches[slot];
        if watch.parked.is_none() {
            watch.reads.clear();
            (watch.repeats, watch.anchor) = (0, None);
        }
    }

    pub fn reset(&mut self, slot: usize) {
        self.watches[slot] = Watch::default();
    }

    /// Makes the cores that watch a line of `region`, or all, look again.
    #[inline]
    pub fn disturb(&mut self, at: u64, region: Option<&Region>, slots: &mut Slots) {
        self.active.retain(|&slot| {
            let watch = &mut self.watches[slot];
            let is_hit =
                |region| watch.reads.iter().any(|read| read.0.lines(self.line_bytes).overlap(region).is_some());
            if watch.anchor.is_some() && !region.is_none_or(is_hit) {
                return true;
            }
            (watch.repeats, watch.anchor) = (0, None);
            if let Some(request) = watch.parked.take() {
                slots[slot].core_mut().resend(at, *request);
                slots.wake(slot, at);
            }
            false
        });
    }
}

impl Hash for Watchers {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for (slot, watch) in self.watches.iter().enumerate().filter(|(_, watch)| !watch.reads.is_empty()) {
            (slot, watch.reads.len(), watch.anchor.is_some(), watch.parked.is_some()).hash(state);
        }
    }
}
