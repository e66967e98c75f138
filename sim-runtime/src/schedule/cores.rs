//! How launches share the chip's cores, and when that can hang it.
//!
//! A launch in normal mode takes cores as they fall free. If its blocks wait for each other, it keeps those that it has
//! until it gets the rest. So such launches can starve each other if nothing orders them and they need more cores
//! together than there are, which is the condition that the vendor's `SyncAll` page gives. The verdict comes from the
//! launches' clocks, not from this run's timing. Sets of three or more are searched greedily, so one can be missed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sim_core::product::Product;
use sim_isa::CoreKind;
use sim_isa::image::TaskType;

use super::barrier::Barrier;
use super::clock::{Clock, Lane};
use crate::{BarrierLaunch, HostFinding};

/// How many cores of `kind` it takes to run `blocks` blocks at once.
pub(super) fn demand(task: TaskType, blocks: u32, kind: CoreKind) -> u32 {
    let each = match (task, kind) {
        (TaskType::Single(own), _) => u8::from(own == kind),
        (TaskType::Mixed { cubes, .. }, CoreKind::Cube) => cubes,
        (TaskType::Mixed { vectors, .. }, CoreKind::Vector) => vectors,
        (TaskType::Mixed { .. }, _) => 0,
    };
    blocks.saturating_mul(each.into())
}

/// Each kind of core, with how many the chip has.
pub(super) fn supply(product: &Product) -> impl Iterator<Item = (CoreKind, u32)> {
    product.cores.iter().map(|(&kind, cores)| (kind, *cores.count))
}

/// A launch in normal mode whose blocks waited for each other.
pub(super) struct Holder {
    pub kernel: String,
    pub task: TaskType,
    pub barrier: Barrier,
    pub lane: Lane,
    pub stream: u32,
    pub request: u64,
    /// Its end.
    pub clock: Clock,
}

impl Holder {
    fn demand(&self, kind: CoreKind) -> u32 {
        demand(self.task, self.barrier.blocks, kind)
    }

    fn precedes(&self, clock: &Clock) -> bool {
        self.clock.get(self.lane) <= clock.get(self.lane)
    }

    fn can_overlap(&self, other: &Self) -> bool {
        !self.precedes(&other.clock) && !other.precedes(&self.clock)
    }
}

/// Those that a later launch could still overlap, by lane.
#[derive(Default)]
pub(super) struct Holders(BTreeMap<Lane, Vec<Holder>>);

impl Holders {
    /// Adds a launch that has ended, and says whether it could have starved with earlier ones.
    pub fn add(&mut self, new: Holder, product: &Product) -> Option<HostFinding> {
        let finding = supply(product).find_map(|(kind, available)| self.shortage(&new, kind, available));
        let own = self.0.entry(new.lane).or_default();
        // A later launch that overlaps an earlier one of this lane overlaps the new one too.
        own.retain(|old| supply(product).any(|(kind, _)| old.demand(kind) > new.demand(kind)));
        own.push(new);
        finding
    }

    /// Forgets those that have ended by `clock`, which all future work must come after.
    pub fn forget(&mut self, clock: &Clock) {
        self.0.retain(|_, holders| {
            holders.retain(|holder| !holder.precedes(clock));
            !holders.is_empty()
        });
    }

    fn shortage(&self, new: &Holder, kind: CoreKind, available: u32) -> Option<HostFinding> {
        let mut others: Vec<_> = self.0.values().flatten().filter(|old| old.demand(kind) > 0).collect();
        others.sort_by_key(|old| Reverse((old.demand(kind), old.request)));
        let (mut together, mut needed) = (vec![new], Some(new.demand(kind)).filter(|&cores| cores > 0)?);
        for old in others {
            if needed <= available && together.iter().all(|chosen| chosen.can_overlap(old)) {
                needed += old.demand(kind);
                together.push(old);
            }
        }
        together.sort_by_key(|holder| holder.request);
        let launches = together.iter().map(|holder| BarrierLaunch {
            kernel: holder.kernel.clone(),
            stream: holder.stream,
            cores: holder.demand(kind),
            barrier: holder.barrier.party.clone(),
        });
        (needed > available).then(|| HostFinding::SharedCores { launches: launches.collect(), kind, available })
    }
}
