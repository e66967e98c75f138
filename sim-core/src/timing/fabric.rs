//! The time of the way to GM: links, L2 and memory, whose bandwidths the cores share.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Weak};

use sim_cache::{L2, Region, Traffic};
use sim_isa::CoreKind;
use sim_isa::scalar::Code;

use super::jitter;
use super::server::{Load, Server};
use crate::product::Product;

/// How many of the latest accesses of its kind a new one is compared with, to see if it must take turns.
const RECENT_ACCESSES: usize = 64;

/// One access to GM, as the fabric sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub region: Region,
    pub writes: bool,
    pub bypasses_l2: bool,
    pub is_atomic: bool,
    /// Whether it goes to the cube's memories as it lies, which takes larger requests.
    pub is_wide: bool,
}

/// A demand with what it came to in L2.
struct Passage<'a> {
    demand: &'a Demand,
    core: usize,
    at: u64,
    traffic: Traffic,
    bytes: f64,
    /// The share of its bytes that missed.
    missed: f64,
    requests: f64,
    /// The traffic that its misaligned rows add.
    split_bytes: f64,
}

/// The links from the cores, L2 and memory.
#[derive(Clone, Debug)]
pub(crate) struct Fabric {
    product: Arc<Product>,
    l2: L2,
    /// The programs that have run, and so are in L2.
    resident_code: Vec<Weak<Code>>,
    /// For each core, the index of its link.
    link_of: Arc<[usize]>,
    links: Vec<Server>,
    l2_server: Server,
    memory_server: Server,
    memory_load: Load,
    /// For each core, its limited number of outstanding reads.
    windows: Vec<Server>,
    /// The first address, the core and the completion of accesses that cannot be served side by side.
    recent: VecDeque<(u64, usize, u64)>,
    /// The line, the core and the end of the turn of copies that wrote part of a line.
    partial_writes: VecDeque<(u64, usize, u64)>,
    misses: u64,
}

impl Fabric {
    pub fn new(product: &Arc<Product>) -> Self {
        // The parts of a split core share one link.
        let cubes = product.cores.get(&CoreKind::Cube).map(|cubes| *cubes.count as usize);
        let counts = product.cores.values().map(|cores| *cores.count as usize);
        let link_of: Arc<[usize]> =
            counts.flat_map(|count| (0..count).map(move |index| index * cubes.unwrap_or(count) / count)).collect();
        Self {
            product: product.clone(),
            l2: L2::new(*product.l2.bytes, *product.l2.line_bytes),
            resident_code: Vec::new(),
            links: vec![Server::default(); cubes.unwrap_or(link_of.len())],
            l2_server: Server::default(),
            memory_server: Server::default(),
            memory_load: Load::default(),
            windows: vec![Server::default(); link_of.len()],
            link_of,
            recent: VecDeque::new(),
            partial_writes: VecDeque::new(),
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

    /// When `demand` is complete, if `core` sends it in the cycles `sent`.
    pub fn access(&mut self, seed: u64, core: usize, sent: Range<u64>, demand: &Demand) -> (u64, Traffic) {
        self.pass(seed, core, sent, demand)
    }

    /// The same for an access of the scalar unit or its DCache, which takes no time to send.
    pub fn access_by_scalar(
        &mut self,
        seed: u64,
        core: usize,
        at: u64,
        region: Region,
        writes: bool,
    ) -> (u64, Traffic) {
        let demand = Demand {
            region: Region::new(region.start(), region.span()),
            writes,
            bypasses_l2: false,
            is_atomic: false,
            is_wide: false,
        };
        self.pass(seed, core, at..at, &demand)
    }

    /// Most of this falls away for the scalar unit.
    #[inline(always)]
    fn pass(&mut self, seed: u64, core: usize, sent: Range<u64>, demand: &Demand) -> (u64, Traffic) {
        let (at, l2_latency) = (sent.start, u64::from(*self.product.l2.latency_cycles));
        let passage = self.look_up(demand, core, at);
        let mut queued = self.pass_l2(&passage);
        if !demand.writes || passage.traffic.stored_bytes > 0 {
            queued = queued.max(self.pass_memory(&passage));
        }
        if demand.writes && !sent.is_empty() {
            queued = queued.max(self.write_in_turn(&passage));
        }
        let (mut streamed, mut latency) = (sent.end, l2_latency);
        if passage.traffic.miss_bytes > 0 {
            let Product { l2, memory, dma, .. } = &*self.product;
            if demand.writes && !demand.bypasses_l2 {
                latency += u64::from(*l2.allocate_cycles);
            } else {
                let uncached = if demand.bypasses_l2 { *memory.uncached_latency_cycles } else { 0 };
                latency += u64::from(*memory.latency_cycles + uncached);
                if !demand.writes {
                    let mean_latency = latency as f64 + f64::from(*memory.latency_spread_cycles) / 2.0;
                    let held = passage.requests * passage.missed * mean_latency / f64::from(*dma.outstanding_requests);
                    streamed = streamed.max(self.windows[core].serve(at, held));
                }
                self.misses += 1;
                latency += jitter(seed, self.misses, *memory.latency_spread_cycles);
            }
            if !demand.writes || passage.traffic.stored_bytes > 0 {
                streamed += (*memory.queueing_cycles * self.memory_load.queue_length(at)) as u64;
            }
        }
        // The queues hold whole copies, but the chip interleaves their requests. A scalar load is only one of those.
        let slips_through = sent.is_empty() && !demand.writes;
        let done = latency + if slips_through { streamed } else { streamed.max(queued) };
        if demand.bypasses_l2 || demand.is_atomic {
            self.recent.truncate(RECENT_ACCESSES - 1);
            self.recent.push_front((demand.region.start(), core, done));
        }
        (done, passage.traffic)
    }

    #[inline(always)]
    fn look_up<'a>(&mut self, demand: &'a Demand, core: usize, at: u64) -> Passage<'a> {
        let traffic = self.l2.access(&demand.region, demand.writes, demand.bypasses_l2);
        let (dma, bytes) = (&self.product.dma, traffic.hit_bytes + traffic.miss_bytes);
        let request_bytes = if demand.is_wide { *dma.cube_request_bytes } else { *dma.request_bytes };
        let straddling = demand.region.straddling_runs((*self.product.l2.line_bytes).into());
        Passage {
            demand,
            core,
            at,
            traffic,
            bytes: bytes as f64,
            missed: traffic.miss_bytes as f64 / bytes as f64,
            requests: (demand.region.rows() * demand.region.run_bytes().div_ceil(request_bytes.into())) as f64,
            split_bytes: straddling as f64 * *dma.misaligned_row_bytes,
        }
    }

    fn cycles_for(&self, bytes: f64, gb_per_s: f64) -> f64 {
        bytes * *self.product.clock_mhz / (gb_per_s * 1000.0)
    }

    /// When the core's link and L2 have served it.
    #[inline(always)]
    fn pass_l2(&mut self, &Passage { demand, core, at, bytes, requests, split_bytes, .. }: &Passage) -> u64 {
        let Product { l2, memory, dma, .. } = &*self.product;
        let is_busy =
            |&(start, by, done): &(u64, usize, u64)| start == demand.region.start() && by != core && done > at;
        let takes_turns = (demand.bypasses_l2 || demand.is_atomic) && self.recent.iter().any(is_busy);
        let turns = if takes_turns { requests * *memory.same_address_cycles } else { 0.0 };
        let cycles = self.cycles_for(bytes + split_bytes, *l2.gb_per_s).max(turns);
        let linked = self.links[self.link_of[core]].serve(at, bytes / *dma.link_bytes_per_cycle);
        linked.max(self.l2_server.serve(at, cycles))
    }

    /// When L2 has merged a copy that is shorter than a line, which it does for one core at a time.
    fn write_in_turn(&mut self, &Passage { demand, core, at, bytes, .. }: &Passage) -> u64 {
        let l2 = &self.product.l2;
        if bytes >= f64::from(*l2.line_bytes) {
            return at;
        }
        let line = demand.region.start() / u64::from(*l2.line_bytes);
        let end = match self.partial_writes.iter().position(|write| write.0 == line) {
            Some(index) => self.partial_writes.remove(index).map_or(at, |(_, by, end)| {
                if by == core { end.max(at) } else { at.max(end + u64::from(*l2.shared_line_cycles)) }
            }),
            None => at,
        };
        self.partial_writes.truncate(RECENT_ACCESSES - 1);
        self.partial_writes.push_front((line, core, end));
        end
    }

    /// When memory has served its misses, and taken what they evicted. L2 answers in order, so hits queue there too.
    #[inline(always)]
    fn pass_memory(&mut self, passage: &Passage) -> u64 {
        let &Passage { demand, at, traffic, missed, requests, split_bytes, .. } = passage;
        let memory = &self.product.memory;
        let mut fetched = 0.0;
        if !demand.writes {
            let wasted = split_bytes + demand.region.rows() as f64 * *memory.row_bytes;
            let short_bursts = if demand.bypasses_l2 { requests * *memory.uncached_request_bytes } else { 0.0 };
            fetched = (traffic.fetched_bytes as f64 + wasted * missed).max(short_bursts * missed);
        }
        let cycles = self.cycles_for(fetched + traffic.stored_bytes as f64 * *memory.write_cost, *memory.gb_per_s);
        self.memory_load.add(at, cycles);
        let hit_bytes = if demand.writes { 0 } else { traffic.hit_bytes };
        let hits = self.cycles_for(hit_bytes as f64, *self.product.l2.gb_per_s);
        self.memory_server.serve(at, cycles + hits)
    }
}
