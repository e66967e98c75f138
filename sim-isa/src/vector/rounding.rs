//! The rounding modes of conversions.

use super::table::Rounding;
use crate::simd::map;

const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const SIGN: u32 = 1 << 31;
/// The largest finite half.
pub(super) const HALF_MAX: f32 = 65504.0;

impl Rounding {
    #[inline(always)]
    pub(super) fn is_nearest_even(self) -> bool {
        matches!(self, Self::Default | Self::NearestEven)
    }

    /// `magnitude` without its lowest `dropped` bits, of which there are 1 to 62.
    #[inline(always)]
    fn shorten(self, magnitude: u64, dropped: u32, negative: bool) -> u64 {
        let (all, half, odd) = ((1 << dropped) - 1, 1 << (dropped - 1), magnitude >> dropped & 1);
        let push = match self {
            Self::Default | Self::NearestEven => half - 1 + odd,
            Self::NearestAway => half,
            Self::TowardZero => 0,
            Self::Down => all * u64::from(negative),
            Self::Up => all * u64::from(!negative),
            Self::Odd => all * (1 - odd),
        };
        (magnitude + push) >> dropped
    }

    /// The bits of `value` as a bfloat16. It must not be a NaN.
    #[inline(always)]
    pub(super) fn to_bfloat(self, value: f32) -> u16 {
        self.shorten(value.to_bits().into(), 16, value.is_sign_negative()) as u16
    }

    /// `value` as a float that a half can hold.
    pub(super) fn to_half(self, value: f32) -> f32 {
        const SMALLEST_NORMAL_EXPONENT: u32 = 127 - 14;
        if !value.is_finite() {
            return value;
        }
        let (magnitude, negative) = (value.to_bits() & !SIGN, value.is_sign_negative());
        let exponent = magnitude >> FRACTION_BITS;
        let rounded = if exponent >= SMALLEST_NORMAL_EXPONENT {
            f32::from_bits((self.shorten(magnitude.into(), 13, negative) << 13) as u32)
        } else {
            let significand = (magnitude % (1 << FRACTION_BITS)) | (u32::from(exponent > 0) << FRACTION_BITS);
            let dropped = (13 + SMALLEST_NORMAL_EXPONENT - exponent).min(32);
            self.shorten(significand.into(), dropped, negative) as f32 / (1 << 24) as f32
        };
        let stays_finite =
            matches!(self, Self::TowardZero | Self::Odd) || self == [Self::Down, Self::Up][negative as usize];
        if stays_finite { rounded.min(HALF_MAX) } else { rounded }.copysign(value)
    }

    /// `value` as a float.
    #[inline]
    pub(super) fn to_float(self, value: i64) -> f32 {
        let magnitude = value.unsigned_abs();
        match (u64::BITS - magnitude.leading_zeros()).saturating_sub(f32::MANTISSA_DIGITS) {
            0 => value as f32,
            dropped => ((self.shorten(magnitude, dropped, value < 0) << dropped) as f32).copysign(value as f32),
        }
    }

    /// Rounds each of `values` to a whole number.
    #[inline(always)]
    pub(super) fn make_whole(self, values: &mut [f32]) {
        match self {
            Self::Default | Self::NearestEven => map(values, f32::round_ties_even),
            Self::Down => map(values, f32::floor),
            Self::Up => map(values, f32::ceil),
            Self::NearestAway => map(values, f32::round),
            Self::TowardZero | Self::Odd => map(values, f32::trunc),
        }
    }
}
