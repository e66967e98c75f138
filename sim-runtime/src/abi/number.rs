//! Element types, and the conversions of `aclFloat16`, which know no infinity and no NaN.

use half::f16;

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclFloat16ToFloat(bits: u16) -> f32 {
    const EXPONENT_ONE: u16 = 1 << 10;
    match f16::from_bits(bits) {
        value if value.is_finite() => value.to_f32(),
        // The largest exponent counts like any other.
        _ => 2.0 * f16::from_bits(bits - EXPONENT_ONE).to_f32(),
    }
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclFloatToFloat16(value: f32) -> u16 {
    let largest = f16::MAX.to_f32();
    f16::from_f32(if value.is_nan() { largest } else { value.clamp(-largest, largest) }).to_bits()
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclDataTypeSize(data_type: i32) -> usize {
    match data_type {
        // A type of less than a byte counts as one.
        2 | 4 | 12 | 29 | 30 | 34..=37 => 1,
        1 | 6 | 7 | 27 => 2,
        0 | 3 | 8 | 33 => 4,
        9..=11 | 16 => 8,
        17 => 16,
        _ => 0,
    }
}
