//! What element-wise instructions do to one lane.

use std::hint::select_unpredictable;

use super::elementary;
use super::number::{Overflow, is_signed, round_to};
use super::table::Rounding;
use crate::ElementType;
use crate::plan::VectorClass;
use crate::simd::{map, vectorised};

/// A function of a left source `a`, a right source or scalar `b`, and the destination's old value `old`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Maximum,
    Minimum,
    AddRelu,
    SubtractRelu,
    AddDequantiseRelu,
    /// `a * b + old`.
    Accumulate,
    /// `a * old + b`.
    MultiplyAdd,
    MultiplyAddRelu,
    LeakyRelu,
    Exp,
    Ln,
    Absolute,
    Reciprocal,
    Sqrt,
    ReciprocalSqrt,
    Relu,
    And,
    Or,
    Not,
    ShiftLeft,
    ShiftRight,
    ShiftRightRounding,
    Convert(Rounding),
}

#[inline(always)]
fn combine<T: Copy>(left: &mut [T], right: &[T], function: impl Fn(T, T) -> T) {
    for (left, &right) in left.iter_mut().zip(right) {
        *left = function(*left, right);
    }
}

/// A NaN wins, and +0 is above -0.
#[inline(always)]
pub(super) fn maximum(a: f32, b: f32) -> f32 {
    let unequal = if a > b || a.is_nan() { a } else { b };
    if a == b { f32::from_bits(a.to_bits() & b.to_bits()) } else { unequal }
}

#[inline(always)]
pub(super) fn minimum(a: f32, b: f32) -> f32 {
    -maximum(-a, -b)
}

// An `if` here would become a masked store, which is slow on AMD hosts.
#[inline(always)]
fn relu(value: f32) -> f32 {
    select_unpredictable(value <= 0.0, 0.0, value)
}

#[inline(always)]
fn leaky_relu(value: f32, slope: f32) -> f32 {
    select_unpredictable(value.is_sign_negative(), value * slope, value)
}

impl Function {
    #[inline]
    pub fn reads_destination(self) -> bool {
        matches!(self, Self::Accumulate | Self::MultiplyAdd | Self::MultiplyAddRelu)
    }

    /// Whether the chip has the function for these types.
    #[inline]
    pub fn accepts(self, from: ElementType, to: ElementType) -> bool {
        use ElementType::*;
        let float = from == to && matches!(from, F16 | F32);
        let integer = from == to && matches!(from, I16 | U16 | I32 | U32);
        match self {
            Self::Add | Self::Subtract | Self::Maximum | Self::Minimum | Self::Absolute | Self::Relu => {
                float || integer
            }
            Self::Multiply => float || integer || matches!((from, to), (F16, I8 | U8)),
            Self::AddRelu | Self::SubtractRelu => {
                float || integer || matches!((from, to), (F32, F16) | (F16 | I16, I8))
            }
            Self::AddDequantiseRelu => (from, to) == (I32, F16),
            Self::Accumulate => float || integer || (from, to) == (F16, F32),
            Self::And | Self::Or | Self::Not | Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightRounding => integer,
            Self::Convert(_) => matches!(
                (from, to),
                (I4 | I8 | U8, F16)
                    | (I16, F16 | F32)
                    | (F16, I4 | I8 | U8 | I16 | I32 | F32)
                    | (Bf16, I32 | F32)
                    | (I32, I16 | F16 | F32 | I64)
                    | (F32, I16 | F16 | Bf16 | I32 | F32 | I64)
                    | (I64, I32 | F32)
            ),
            _ => float,
        }
    }

    #[inline]
    pub fn class(self, two_sources: bool) -> VectorClass {
        match self {
            Self::Divide => VectorClass::Divide,
            Self::Exp => VectorClass::Exp,
            Self::Ln => VectorClass::Ln,
            Self::Sqrt => VectorClass::Sqrt,
            Self::Reciprocal | Self::ReciprocalSqrt => VectorClass::Estimate,
            Self::Convert(_) => VectorClass::Cast,
            Self::And | Self::Or | Self::Not | Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightRounding => {
                VectorClass::Bitwise
            }
            Self::Accumulate if !two_sources => VectorClass::Axpy,
            Self::Accumulate | Self::MultiplyAdd | Self::MultiplyAddRelu => VectorClass::MultiplyAdd,
            _ if !two_sources => VectorClass::Simple,
            Self::Multiply => VectorClass::Multiply,
            _ => VectorClass::Add,
        }
    }

    /// Leaves the results in `a`. A product is rounded to `to` before anything is added to it.
    pub fn apply_to_floats(self, to: ElementType, overflow: Overflow, a: &mut [f32], b: &[f32], old: &[f32]) {
        vectorised!(match self {
            Self::Add => combine(a, b, |a, b| a + b),
            Self::Subtract => combine(a, b, |a, b| a - b),
            Self::Multiply => combine(a, b, |a, b| a * b),
            Self::Divide => combine(a, b, |a, b| a / b),
            Self::Maximum => combine(a, b, maximum),
            Self::Minimum => combine(a, b, minimum),
            Self::AddRelu => combine(a, b, |a, b| relu(a + b)),
            Self::SubtractRelu => combine(a, b, |a, b| relu(a - b)),
            Self::Accumulate | Self::MultiplyAdd | Self::MultiplyAddRelu => {
                let (factor, term) = if self == Self::Accumulate { (b, old) } else { (old, b) };
                Self::Multiply.apply_to_floats(to, overflow, a, factor, &[]);
                round_to(to, overflow, a);
                let sum = if self == Self::MultiplyAddRelu { Self::AddRelu } else { Self::Add };
                sum.apply_to_floats(to, overflow, a, term, &[]);
            }
            Self::LeakyRelu => combine(a, b, leaky_relu),
            Self::Exp => map(a, elementary::exp),
            Self::Ln => map(a, elementary::ln),
            Self::Absolute => map(a, f32::abs),
            Self::Reciprocal => map(a, f32::recip),
            Self::Sqrt => map(a, f32::sqrt),
            Self::ReciprocalSqrt => map(a, |a| a.sqrt().recip()),
            Self::Relu => map(a, relu),
            // The store converts, and `accepts` keeps floats from the rest.
            _ => {}
        });
    }

    /// Leaves the results in `a`, not yet brought into the range of `element`.
    pub fn apply_to_integers(self, element: ElementType, a: &mut [i64], b: &[i64], old: &[i64]) {
        let bits = element.bits() as u64;
        let distance = |b: i64| (b as u64).min(bits);
        // A left shift keeps the sign of a signed value and moves only the bits below it.
        let moving = (u64::MAX >> (64 - bits + u64::from(is_signed(element)))) as i64;
        vectorised!(match self {
            Self::Add | Self::AddDequantiseRelu => combine(a, b, |a, b| a + b),
            Self::Subtract => combine(a, b, |a, b| a - b),
            Self::Multiply => combine(a, b, i64::wrapping_mul),
            Self::Maximum => combine(a, b, i64::max),
            Self::Minimum => combine(a, b, i64::min),
            Self::AddRelu => combine(a, b, |a, b| (a + b).max(0)),
            Self::SubtractRelu => combine(a, b, |a, b| (a - b).max(0)),
            Self::Accumulate => {
                combine(a, b, i64::wrapping_mul);
                combine(a, old, i64::wrapping_add);
            }
            Self::Absolute => map(a, i64::abs),
            Self::Relu => map(a, |a| a.max(0)),
            Self::And => combine(a, b, |a, b| a & b),
            Self::Or => combine(a, b, |a, b| a | b),
            Self::Not => map(a, |a| if is_signed(element) { !a } else { !a & moving }),
            Self::ShiftLeft => combine(a, b, |a, b| a & !moving | a << distance(b) & moving),
            Self::ShiftRight => combine(a, b, |a, b| a >> distance(b)),
            Self::ShiftRightRounding => combine(a, b, |a, b| ((a << 1 >> distance(b)) + 1) >> 1),
            // The store converts, and `accepts` keeps integers from the rest.
            _ => {}
        });
    }
}
