//! The time of L2 and memory, whose bandwidth all cores share.

use std::ops::Range;
use std::sync::{Arc, Weak};

use sim_cache::{L2, Region, Traffic};
use sim_isa::scalar::Code;

use super::jitter;
use crate::product::Product;

/// How many of the latest uncached or atomic accesses a new one is compared with.
const RECENT_ACCESSES: usize = 64;

/// Something that serves work first come, first served. It holds the time at which it is next free.
#[derive(Clone, Copy, Debug, Default)]
struct Server(f64);

impl Server {
    fn serve(&mut self, at: u64, cycles: f64) -> u64 {
        self.0 = self.0.max(at as f64) + cycles;
        self.0 as u64
    }
}

/// One access to GM, as the fabric sees it.
pub(crate) struct Demand {
    /// The index of its core.
    pub core: usize,
    /// The cycles in which that core's own port sends it.
    pub sent: Range<u64>,
    pub region: Region,
    pub writes: bool,
    pub bypasses_l2: bool,
    pub is_atomic: bool,
}

/// L2 and memory.
#[derive(Clone, Debug)]
pub(crate) struct Fabric {
    product: Arc<Product>,
    l2: L2,
    /// The programs that have run, and so are in L2.
    resident_code: Vec<Weak<Code>>,
    l2_server: Server,
    memory_server: Server,
    /// For each core, its limited number of outstanding reads.
    windows: Vec<Server>,
    /// The first address, the core and the completion of accesses that cannot be served side by side.
    recent: Vec<(u64, usize, u64)>,
    misses: u64,
}

impl Fabric {
    pub fn new(product: &Arc<Product>) -> Self {
        Self {
            product: product.clone(),
            l2: L2::new(*product.l2.bytes, *product.l2.line_bytes),
            resident_code: Vec::new(),
            l2_server: Server::default(),
            memory_server: Server::default(),
            windows: vec![Server::default(); product.cores.values().map(|cores| *cores.count as usize).sum()],
            recent: Vec::new(),
            misses: 0,
        }
    }

    pub fn take_contents_from(&mut self, other: &Self) {
        (self.l2, self.resident_code) = (other.l2.clone(), other.resident_code.clone());
    }

    /// Notes that `code` runs, and says whether it has to come from memory.
    pub fn fetch_code(&mut self, code: &Arc<Code>) -> bool {
        self.resident_code.retain(|resident| resident.strong_count() > 0);
        let is_cold = self.resident_code.iter().all(|resident| resident.as_ptr() != Arc::as_ptr(code));
        self.resident_code.extend(is_cold.then(|| Arc::downgrade(code)));
        is_cold
    }

    /// When `demand` is complete.
    pub fn access(&mut self, seed: u64, demand: &Demand) -> (u64, Traffic) {
        let traffic = self.l2.access(&demand.region, demand.writes, demand.bypasses_l2);
        let (at, bytes) = (demand.sent.start, (traffic.hit_bytes + traffic.miss_bytes) as f64);
        let (Product { l2, memory, dma, clock_mhz, .. }, sector) = (&*self.product, self.l2.sector_bytes());
        let cycles_per_byte = |gb_per_s: f64| **clock_mhz / (gb_per_s * 1000.0);
        let (rows, missed) = (demand.region.rows() as f64, traffic.miss_bytes as f64 / bytes);
        let requests = rows * (bytes / rows / f64::from(*dma.request_bytes)).ceil();
        let misaligned =
            demand.region.runs().filter(|run| run.start % sector != 0 && run.start / sector != (run.end - 1) / sector);
        let split_bytes = misaligned.count() as f64 * *dma.misaligned_row_bytes;
        let is_exclusive = demand.bypasses_l2 || demand.is_atomic;
        let is_busy = |&(start, core, done): &(u64, usize, u64)| {
            start == demand.region.start() && core != demand.core && done > at
        };
        let queueing =
            if is_exclusive && self.recent.iter().any(is_busy) { requests * *memory.same_address_cycles } else { 0.0 };

        let l2_cycles = ((bytes + split_bytes) * cycles_per_byte(*l2.gb_per_s)).max(queueing);
        let mut served = demand.sent.end.max(self.l2_server.serve(at, l2_cycles));
        if traffic.fetched_bytes + traffic.stored_bytes > 0 {
            let short_bursts =
                if demand.bypasses_l2 { requests * missed * *memory.uncached_request_bytes } else { 0.0 };
            let fetched = if demand.writes {
                0.0
            } else {
                (traffic.fetched_bytes as f64 + split_bytes * missed).max(short_bursts)
            };
            let load = fetched + traffic.stored_bytes as f64 * *memory.write_cost;
            served = served.max(self.memory_server.serve(at, load * cycles_per_byte(*memory.gb_per_s)));
        }
        let mut latency = u64::from(*l2.latency_cycles);
        if traffic.miss_bytes > 0 && (!demand.writes || demand.bypasses_l2) {
            latency += u64::from(
                *memory.latency_cycles + if demand.bypasses_l2 { *memory.uncached_latency_cycles } else { 0 },
            );
            if !demand.writes {
                let mean_latency = latency as f64 + f64::from(*memory.latency_spread_cycles) / 2.0;
                let held = requests * missed * mean_latency / f64::from(*dma.outstanding_requests);
                served = served.max(self.windows[demand.core].serve(at, held));
            }
            self.misses += 1;
            latency += jitter(seed, self.misses, *memory.latency_spread_cycles);
        }
        if is_exclusive {
            if self.recent.len() == RECENT_ACCESSES {
                self.recent.remove(0);
            }
            self.recent.push((demand.region.start(), demand.core, served + latency));
        }
        (served + latency, traffic)
    }
}
