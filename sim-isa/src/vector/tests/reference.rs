//! Number formats worked out in `f64`, sharing nothing with the code under test.

use fastrand::Rng;
use half::{bf16, f16};

use crate::ElementType::{self, *};
use crate::vector::Rounding;

pub fn is_unsigned(element: ElementType) -> bool {
    matches!(element, U8 | U16 | U32)
}

pub fn decode(element: ElementType, bits: u64) -> f64 {
    match element {
        F16 => f16::from_bits(bits as u16).to_f64(),
        Bf16 => bf16::from_bits(bits as u16).to_f64(),
        F32 => f32::from_bits(bits as u32).into(),
        _ => integer(element, bits) as f64,
    }
}

pub fn integer(element: ElementType, bits: u64) -> i128 {
    let (spare, bits) = (128 - element.bits(), u128::from(bits));
    if is_unsigned(element) { (bits << spare >> spare) as i128 } else { (bits << spare) as i128 >> spare }
}

/// The bits of `value`, which the type must be able to hold.
pub fn encode(element: ElementType, value: f64) -> u64 {
    match element {
        _ if value.is_nan() => (1 << (element.bits() - 1)) - 1,
        F16 => f16::from_f64(value).to_bits().into(),
        Bf16 => bf16::from_f64(value).to_bits().into(),
        F32 => (value as f32).to_bits().into(),
        _ => value as i64 as u64,
    }
}

pub fn whole(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::Default | Rounding::NearestEven => value.round_ties_even(),
        Rounding::Down => value.floor(),
        Rounding::Up => value.ceil(),
        Rounding::NearestAway => value.round(),
        Rounding::TowardZero => value.trunc(),
        Rounding::Odd if value.floor() % 2.0 == 0.0 => value.ceil(),
        Rounding::Odd => value.floor(),
    }
}

pub fn saturate(element: ElementType, value: i128) -> i128 {
    let span = 1i128 << element.bits();
    if is_unsigned(element) { value.clamp(0, span - 1) } else { value.clamp(-span / 2, span / 2 - 1) }
}

/// `value` in a floating-point type.
pub fn round(element: ElementType, value: f64, rounding: Rounding, saturates: bool) -> f64 {
    let (fraction_bits, lowest_exponent, largest) = match element {
        F16 => (10, -14, f16::MAX.to_f64()),
        Bf16 => (7, -126, bf16::MAX.to_f64()),
        _ => (23, -126, f32::MAX.into()),
    };
    if saturates && element != F32 {
        return if value.is_nan() { 0.0 } else { round(element, value.clamp(-largest, largest), rounding, false) };
    }
    if !value.is_finite() {
        return value;
    }
    let exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
    let step = 2f64.powi(exponent.max(lowest_exponent) - fraction_bits);
    let rounded = whole(value / step, rounding) * step;
    let rounds_outwards = whole(2.75f64.copysign(value), rounding).abs() == 3.0 && rounding != Rounding::Odd;
    match rounded.abs() > largest {
        true if rounds_outwards => f64::INFINITY.copysign(value),
        true => largest.copysign(value),
        false => rounded,
    }
}

/// The bits of an element: an edge value, a small one that may be a tie, or anything.
pub fn interesting(rng: &mut Rng, element: ElementType) -> u64 {
    let sign = 1u64 << (element.bits() - 1);
    let small = f64::from(rng.i16(-600..600)) / 4.0;
    let bits = match rng.u8(0..4) {
        0 if element.is_float() => {
            let infinity = encode(element, f64::INFINITY);
            [0, 1, infinity, infinity - 1, infinity + 1, encode(element, 1.0)][rng.usize(..6)] | rng.u64(..) & sign
        }
        0 => [0, 1, sign, sign - 1, u64::MAX][rng.usize(..5)],
        1 => encode(element, small),
        // Few fraction bits make ties common.
        2 if element == F32 => u64::from(rng.u32(0x3200_0000..0x4900_0000) & !0xfff) | rng.u64(..) & sign,
        // No more bits than an f64 holds.
        _ if element == I64 => (rng.i64(..) >> 11 << rng.u32(0..11)) as u64,
        _ => rng.u64(..),
    };
    bits & (sign - 1 + sign)
}
