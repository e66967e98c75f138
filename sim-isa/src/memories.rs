//! The bytes that an operation works on.

use crate::Memory;

/// One core's local memories. Each grows when first touched, so an idle core is cheap to create and to clone.
#[derive(Clone, Debug, Default, Hash)]
pub struct LocalMemories([Vec<u8>; Memory::LOCAL.len()]);

impl LocalMemories {
    /// Makes the first `bytes` bytes of `memory` addressable.
    #[inline]
    pub fn reach(&mut self, memory: Memory, bytes: usize) {
        let held = &mut self.0[memory as usize];
        if held.len() < bytes {
            held.resize(bytes.next_multiple_of(512), 0);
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
