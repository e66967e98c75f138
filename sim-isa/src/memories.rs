//! The bytes that an operation works on.

use crate::Memory;

/// One core's local memories. Each grows when first touched, so an idle core is cheap to create and to clone.
#[derive(Clone, Debug, Default, Hash)]
pub struct LocalMemories([Vec<u8>; Memory::LOCAL.len()], Option<u64>);

/// Fills `bytes` with garbage that depends only on the `seed` and their `address`.
pub fn poison(seed: u64, address: u64, bytes: &mut [u8]) {
    for (chunk, address) in bytes.chunks_mut(16).zip((address..).step_by(16)) {
        let garbage = xxhash_rust::xxh3::xxh3_128_with_seed(&address.to_le_bytes(), seed);
        chunk.copy_from_slice(&garbage.to_le_bytes()[..chunk.len()]);
    }
}

impl LocalMemories {
    /// With a `seed`, bytes that are reached from now on start as garbage instead of zeros.
    pub fn poisoned(self, seed: Option<u64>) -> Self {
        Self(self.0, seed)
    }

    /// Makes the first `bytes` bytes of `memory` addressable.
    #[inline]
    pub fn reach(&mut self, memory: Memory, bytes: usize) {
        if self.0[memory as usize].len() < bytes {
            self.grow(memory, bytes);
        }
    }

    #[cold]
    fn grow(&mut self, memory: Memory, bytes: usize) {
        let (held, old) = (self.0[memory as usize].len(), &mut self.0[memory as usize]);
        old.resize(bytes.next_multiple_of(512), 0);
        if let Some(seed) = self.1.filter(|_| memory != Memory::Results) {
            poison(seed, memory.base() + held as u64, &mut old[held..]);
        }
    }

    /// The bytes of `memory` reached so far.
    #[inline]
    pub fn get(&self, memory: Memory) -> &[u8] {
        &self.0[memory as usize]
    }

    /// The bytes of `memory` reached so far.
    #[inline]
    pub fn get_mut(&mut self, memory: Memory) -> &mut [u8] {
        &mut self.0[memory as usize]
    }

    /// Several memories at once.
    ///
    /// # Panics
    /// If one is named twice.
    #[inline]
    pub fn several<const N: usize>(&mut self, memories: [Memory; N]) -> [&mut [u8]; N] {
        let held = self.0.get_disjoint_mut(memories.map(|memory| memory as usize)).expect("distinct local memories");
        held.map(Vec::as_mut_slice)
    }
}

/// An operation's way to global memory. Addresses are unmarked and lie within the accesses of its plan.
pub trait GlobalPort {
    /// The `bytes` bytes at `address`. They may span the gaps between the rows of one planned access.
    fn read(&self, address: u64, bytes: usize) -> &[u8];

    /// Room for `bytes` bytes that will be stored at `address`. The caller fills all of it.
    fn write(&mut self, address: u64, bytes: usize) -> &mut [u8];
}

/// Everything that an operation can read and write.
pub struct Memories<'a> {
    /// The core's own memories, each reached at least as far as the plan's accesses go.
    pub local: &'a mut LocalMemories,
    /// Global memory.
    pub global: &'a mut dyn GlobalPort,
    /// The size of UB on this core, which bounds addresses that come from data.
    pub ub_bytes: usize,
    /// Whether half-precision overflow gives the largest finite value instead of infinity on this product.
    pub saturates: bool,
}
