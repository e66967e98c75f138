//! The element types of operands and buffers.

use serde::{Deserialize, Serialize};

/// The type of one element. The numbers travel in operands, so they are permanent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum ElementType {
    F16,
    Bf16,
    F32,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    Bool,
    I4,
}

impl ElementType {
    /// Every type, in the order of their numbers.
    pub const ALL: [Self; 13] = {
        use ElementType::*;
        [F16, Bf16, F32, I8, U8, I16, U16, I32, U32, I64, U64, Bool, I4]
    };

    /// The width of one element.
    pub const fn bits(self) -> usize {
        [16, 16, 32, 8, 8, 16, 16, 32, 32, 64, 64, 8, 4][self as usize]
    }

    /// The size of one element, rounded up to a byte.
    pub const fn bytes(self) -> usize {
        self.bits().div_ceil(8)
    }

    /// Whether this is a floating-point type.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32)
    }

    /// The name on the command line.
    pub const fn name(self) -> &'static str {
        ["f16", "bf16", "f32", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "bool", "i4"][self as usize]
    }
}
