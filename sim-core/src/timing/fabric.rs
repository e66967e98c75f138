//! The time of L2 and memory, whose bandwidth all cores share.

use sim_cache::{L2, Region, Traffic};

use super::jitter;
use crate::product::Product;

/// Something that serves bytes at a fixed rate, first come first served.
#[derive(Clone, Copy, Debug)]
struct Channel {
    cycles_per_byte: f64,
    free_at: f64,
}

impl Channel {
    fn new(gb_per_s: f64, clock_mhz: f64) -> Self {
        Self { cycles_per_byte: clock_mhz / (gb_per_s * 1000.0), free_at: 0.0 }
    }

    fn serve(&mut self, at: u64, bytes: u64) -> u64 {
        self.free_at = self.free_at.max(at as f64) + bytes as f64 * self.cycles_per_byte;
        self.free_at as u64
    }
}

/// L2 and memory.
#[derive(Clone, Debug)]
pub(crate) struct Fabric {
    pub l2: L2,
    l2_channel: Channel,
    memory_channel: Channel,
    l2_latency: u64,
    memory_latency: u64,
    memory_spread: u32,
    misses: u64,
}

impl Fabric {
    pub fn new(product: &Product) -> Self {
        Self {
            l2: L2::new(*product.l2.bytes, *product.l2.line_bytes),
            l2_channel: Channel::new(*product.l2.gb_per_s, *product.clock_mhz),
            memory_channel: Channel::new(*product.memory.gb_per_s, *product.clock_mhz),
            l2_latency: (*product.l2.latency_cycles).into(),
            memory_latency: (*product.memory.latency_cycles).into(),
            memory_spread: *product.memory.latency_spread_cycles,
            misses: 0,
        }
    }

    /// When an access is complete that its core sends during the cycles `sent`.
    pub fn access(
        &mut self,
        seed: u64,
        sent: std::ops::Range<u64>,
        region: &Region,
        writes: bool,
        bypasses_l2: bool,
    ) -> (u64, Traffic) {
        let traffic = self.l2.access(region, writes, bypasses_l2);
        let mut served = sent.end.max(self.l2_channel.serve(sent.start, traffic.hit_bytes + traffic.miss_bytes));
        if traffic.memory_bytes > 0 {
            served = served.max(self.memory_channel.serve(sent.start, traffic.memory_bytes));
        }
        if traffic.miss_bytes > 0 && (!writes || bypasses_l2) {
            self.misses += 1;
            served += self.memory_latency + jitter(seed, self.misses, self.memory_spread);
        }
        (served + self.l2_latency, traffic)
    }
}
