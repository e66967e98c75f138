//! A block's private memory: its globals, and below them its stack.

use std::hash::{Hash, Hasher};

use crate::address::{CODE_BASE, DATA_BASE, unmarked};

/// How many bytes of stack a block may use, its arguments included.
pub const STACK_LIMIT: u64 = 1 << 20;
/// The lowest address of the stack.
pub(super) const STACK_END: u64 = DATA_BASE - STACK_LIMIT;
/// How much stack a block starts with, beyond its arguments.
const FIRST_STACK_BYTES: usize = 1024;

/// Whether `address` lies in the window that private memory shares with the code, and so in no other memory.
#[inline(always)]
pub(super) fn may_be_private(address: u64) -> bool {
    (CODE_BASE..2 * DATA_BASE).contains(&unmarked(address))
}

/// Private memory as one run of bytes, which grows downward when the stack does.
#[derive(Clone, Debug)]
pub(super) struct PrivateMemory {
    start: u64,
    bytes: Vec<u8>,
}

impl PrivateMemory {
    pub fn new(arguments: &[u8], globals: &[u8]) -> Self {
        let bytes = [&[0; FIRST_STACK_BYTES], arguments, globals].concat();
        Self { start: DATA_BASE - (FIRST_STACK_BYTES + arguments.len()) as u64, bytes }
    }

    /// The bytes from the unmarked `address` on, if the memory has grown that far and has any there.
    #[inline(always)]
    pub fn held(&mut self, address: u64) -> Option<&mut [u8]> {
        let offset = usize::try_from(address.wrapping_sub(self.start)).ok()?;
        (offset < self.bytes.len()).then(|| &mut self.bytes[offset..])
    }

    /// The word at the unmarked `address`, if it has all of that.
    #[inline(always)]
    pub fn word(&self, address: u64) -> Option<u64> {
        // Half the range is more than it can have, and leaves the sum no overflow to check.
        let offset = (address.wrapping_sub(self.start) & u64::MAX >> 1) as usize;
        Some(u64::from_le_bytes(*self.bytes.get(offset..offset + size_of::<u64>())?.first_chunk()?))
    }

    /// Grows the stack to hold the unmarked `address`, if it is a stack address.
    #[cold]
    pub fn reach(&mut self, address: u64) {
        if (STACK_END..self.start).contains(&address) {
            let start = DATA_BASE - (DATA_BASE - address).next_power_of_two();
            self.bytes.splice(..0, std::iter::repeat_n(0, (self.start - start) as usize));
            self.start = start;
        }
    }

    /// Everything from the unmarked `address` on.
    pub fn bytes_from(&self, address: u64) -> Option<&[u8]> {
        self.bytes.get(usize::try_from(address.checked_sub(self.start)?).ok()?..)
    }

    /// Hashes the globals and the live stack, in a way that does not show how far the stack has grown.
    pub fn hash_above(&self, stack_pointer: u64, state: &mut impl Hasher) {
        let live = self.bytes_from(stack_pointer.min(DATA_BASE)).unwrap_or(&self.bytes);
        live[live.iter().take_while(|&&byte| byte == 0).count()..].hash(state);
    }
}
