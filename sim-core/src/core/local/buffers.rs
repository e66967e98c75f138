//! The buffers that queues and allocators have announced in a core's own memories.

use sim_cache::Region;
use sim_isa::Memory;

use crate::log::{LocalBuffer, RawPlace};

#[derive(Clone, Debug, Default)]
pub(crate) struct Buffers(Vec<LocalBuffer>);

impl Buffers {
    /// Adds `buffer` in place of those that it overlaps.
    pub fn declare(&mut self, buffer: LocalBuffer) {
        let in_one_window =
            |(_, offset): (Memory, u64)| buffer.bytes <= (1 << sim_isa::address::LOCAL_WINDOW_BITS) - offset;
        if buffer.bytes > 0 && Memory::of_local(buffer.address).is_some_and(in_one_window) {
            let first = self.0.partition_point(|old| old.address + old.bytes <= buffer.address);
            let last = self.0.partition_point(|old| old.address < buffer.address + buffer.bytes);
            self.0.splice(first..last, [buffer]);
        }
    }

    #[inline]
    pub fn at(&self, address: u64) -> Option<&LocalBuffer> {
        let after = self.0.partition_point(|buffer| buffer.address <= address);
        self.0[..after].last().filter(|buffer| address - buffer.address < buffer.bytes)
    }

    pub fn place(&self, region: &Region) -> RawPlace {
        let (memory, address) = Memory::of_local(region.start()).unwrap_or((Memory::Gm, region.start()));
        RawPlace { memory, address, bytes: region.span(), buffer: self.at(region.start()).copied() }
    }
}
