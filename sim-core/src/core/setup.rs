//! What every core of a launch reads and none changes.

use std::sync::Arc;

use sim_isa::scalar::{Call, Code};
use sim_isa::{CoreKind, Memory, Pipe};

use super::tables::Tables;
use crate::launch::{Launch, Options};
use crate::product::{Feature, Product};
use crate::report::PerPipe;
use crate::timing::Costs;

/// The depth of a queue that the product does not list, because none of its cores has work for that pipe.
const IDLE_QUEUE_DEPTH: usize = 32;

/// Who decides the order in which requests are served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheduling {
    /// Their times do.
    Timed,
    /// A stepper does. Cores then wait for whatever later requests must not overtake.
    Stepped {
        /// Whether cores also stop before each cached access, so that a line can be evicted there.
        pauses: bool,
    },
}

/// What one core of each block runs.
#[derive(Debug)]
pub(crate) struct Setup {
    pub launch: Arc<Launch>,
    pub product: Arc<Product>,
    pub costs: Arc<Costs>,
    pub options: Options,
    pub scheduling: Scheduling,
    pub kind: CoreKind,
    pub code: Arc<Code>,
    /// Whether the code has to come from memory.
    pub is_cold: bool,
    /// Whether some buffer is large enough for a 32-bit offset to wrap in it.
    pub follows_wraps: bool,
    pub tables: Option<Arc<Tables>>,
    pub entry: u32,
    pub call: Call,
    /// How many cores of this kind a block has.
    pub siblings: u32,
    pub vectors_per_cube: u32,
    pub limits: Limits,
}

/// Figures of the product that are needed for every instruction.
#[derive(Debug)]
pub(crate) struct Limits {
    pub capacities: [u64; Memory::LOCAL.len()],
    pub queue_depths: PerPipe<usize>,
    pub saturates: bool,
    /// Cube cores get no automatic sync.
    pub auto_sync: bool,
    pub is_coherent: bool,
    delays_stores: bool,
    pub access_cycles: AccessCycles,
}

/// What the scalar unit's accesses add to their usual time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AccessCycles {
    /// By the DCache's policy.
    pub cached_store: u32,
    /// A load from UB, and a store to it.
    pub ub: [u32; 2],
}

impl Limits {
    pub fn new(product: &Product, kind: CoreKind, options: &Options) -> Self {
        let (memories, policy) = (&product.cores[&kind].memories, product.dcache_policy());
        let capacity = |memory| match memory {
            Memory::Results => Memory::RESULT_BYTES as u64,
            _ => memories.get(&memory).map_or(0, |bytes| u64::from(**bytes)),
        };
        let depth = |pipe| product.queue_depths.get(&pipe).map_or(IDLE_QUEUE_DEPTH, |depth| **depth as usize);
        Self {
            capacities: Memory::LOCAL.map(capacity),
            queue_depths: PerPipe(Pipe::ALL.map(depth)),
            saturates: product.has(Feature::SaturatingHalf),
            auto_sync: options.auto_sync && kind != CoreKind::Cube,
            is_coherent: !policy.keeps_stale_copies(),
            delays_stores: policy.delays_stores(),
            access_cycles: AccessCycles {
                cached_store: policy.store_cycles(product.policy_costs()),
                ub: [*product.scalar.ub_load_cycles, *product.scalar.ub_store_cycles],
            },
        }
    }

    /// Whether a load through the DCache, or a store, is a request of its own.
    #[inline]
    pub fn is_direct(&self, writes: bool) -> bool {
        if writes { !self.delays_stores } else { self.is_coherent }
    }
}

impl Setup {
    /// A signed 32-bit offset does not reach the end of a buffer of this size.
    pub const WRAPPING_BYTES: u64 = 1 << 31;

    pub fn is_timed(&self) -> bool {
        self.scheduling == Scheduling::Timed
    }
}
