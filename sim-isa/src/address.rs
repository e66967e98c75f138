//! The address map. The device headers get these constants through the generated intrinsics header.

use serde::{Deserialize, Serialize};

/// Set in addresses that came from a tensor. Automatic sync sees only such accesses.
pub const TENSOR_MARK: u64 = 1 << 60;
/// Set in a GM address whose transfers should not be kept in L2.
pub const L2_BYPASS_MARK: u64 = 1 << 59;
/// Each local memory has a window of `1 << LOCAL_WINDOW_BITS` addresses, in the order of [`Memory`].
pub const LOCAL_WINDOW_BITS: u32 = 24;
/// Where images are linked.
pub const CODE_BASE: u64 = 0x1000_0000;
/// A block's private globals start here, and its stack grows down from here.
pub const DATA_BASE: u64 = 0x2000_0000;
/// The first address of global memory.
pub const GLOBAL_BASE: u64 = 0x1240_0000_0000;

/// `address` without its marks.
#[inline]
pub const fn unmarked(address: u64) -> u64 {
    address & !(TENSOR_MARK | L2_BYPASS_MARK)
}

/// A memory that instructions can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Memory {
    /// The unified buffer. It starts at address 0, because kernels cast offsets to pointers.
    Ub,
    /// The cube's staging buffer.
    L1,
    /// The cube's left operand.
    L0a,
    /// The cube's right operand.
    L0b,
    /// The cube's accumulator.
    L0c,
    /// The cube's bias table.
    Bias,
    /// FixPipe's parameter buffer.
    Fixpipe,
    /// The vector unit's result registers, such as the compare mask. As a memory they get race checks for free.
    Results,
    /// Global memory, which all cores share.
    Gm,
}

impl Memory {
    /// The memories that each core has to itself.
    pub const LOCAL: [Self; 8] =
        [Self::Ub, Self::L1, Self::L0a, Self::L0b, Self::L0c, Self::Bias, Self::Fixpipe, Self::Results];
    /// The size of [`Memory::Results`].
    pub const RESULT_BYTES: usize = 64;

    /// The address of this memory's first byte.
    pub const fn base(self) -> u64 {
        match self {
            Self::Gm => GLOBAL_BASE,
            local => (local as u64) << LOCAL_WINDOW_BITS,
        }
    }

    /// The local memory whose window holds the unmarked `address`, and the offset in it.
    #[inline]
    pub fn of_local(address: u64) -> Option<(Self, u64)> {
        let memory = *Self::LOCAL.get(usize::try_from(address >> LOCAL_WINDOW_BITS).ok()?)?;
        Some((memory, address - memory.base()))
    }

    /// The name that the vendor's manuals use.
    pub const fn name(self) -> &'static str {
        ["UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the FixPipe buffer", "the result registers", "GM"]
            [self as usize]
    }
}
