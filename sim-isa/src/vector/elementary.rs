//! The exponential and the logarithm, with the same bits on every host and no branches to stop vectorisation.
//!
//! Both work in `f64` with an error near 1e-11, so the result is almost always the correctly rounded one.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// Adding this leaves the nearest whole number in the low bits.
const ROUNDER: f64 = (3u64 << (FRACTION_BITS - 1)) as f64;

/// The coefficients are given from the highest power down.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    coefficients[1..].iter().fold(coefficients[0], |sum, coefficient| sum * x + coefficient)
}

#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    const INVERSE_FACTORIALS: [f64; 10] =
        [1. / 362_880., 1. / 40_320., 1. / 5040., 1. / 720., 1. / 120., 1. / 24., 1. / 6., 1. / 2., 1., 1.];
    // Past these bounds the result is zero or infinite anyway.
    let x = f64::from(x.clamp(-110.0, 90.0));
    let shifted = x * LOG2_E + ROUNDER;
    let power_of_two = f64::from_bits((shifted.to_bits() << FRACTION_BITS).wrapping_add(1f64.to_bits()));
    (polynomial(x - (shifted - ROUNDER) * LN_2, INVERSE_FACTORIALS) * power_of_two) as f32
}

#[inline(always)]
pub(super) fn ln(x: f32) -> f32 {
    const TWICE_INVERSE_ODDS: [f64; 7] = [2. / 13., 2. / 11., 2. / 9., 2. / 7., 2. / 5., 2. / 3., 2.];
    // Splits x into a power of two and a factor within a root of two of 1.
    let bits = f64::from(x).to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(ROUNDER.to_bits() + (bits >> FRACTION_BITS)) - (ROUNDER + 1023.0);
    let factor = f64::from_bits(bits % (1 << FRACTION_BITS) + FRAC_1_SQRT_2.to_bits());
    let ratio = (factor - 1.0) / (factor + 1.0);
    let ordinary = (exponent * LN_2 + ratio * polynomial(ratio * ratio, TWICE_INVERSE_ODDS)) as f32;
    let not_positive = if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
    let positive = if x == f32::INFINITY { x } else { ordinary };
    if x > 0.0 { positive } else { not_positive }
}
