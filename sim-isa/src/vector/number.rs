//! Moves elements between their bytes and the two types that arithmetic is done in, `f32` and `i64`.
//!
//! A sum, product, quotient or root of halves that is rounded to `f32` first still rounds to the right half.

use super::rounding::HALF_MAX;
use super::table::Rounding;
use crate::ElementType;
use crate::simd::{map, narrow_to_halves, vectorised, widen_halves};

/// The most lanes that are converted at once.
pub(super) const BATCH: usize = 256;
/// Every NaN result has these bits, since hosts differ in theirs.
const NAN_BITS: u32 = 0x7fff_ffff;
const BFLOAT_MAX: f32 = f32::from_bits(0x7f7f_0000);

/// What becomes of results that their type cannot hold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Overflow {
    /// A 16-bit float becomes the largest finite value and a NaN becomes zero.
    pub saturates_floats: bool,
    /// An integer becomes the nearest in range instead of losing its high bits.
    pub saturates_integers: bool,
}

#[inline(always)]
fn decode<const N: usize, T>(bytes: &[u8], values: &mut [T], element: impl Fn([u8; N]) -> T) {
    let elements = &bytes.as_chunks().0[..values.len()];
    for (value, &bytes) in values.iter_mut().zip(elements) {
        *value = element(bytes);
    }
}

#[inline(always)]
fn encode<const N: usize, T: Copy>(values: &[T], bytes: &mut [u8], element: impl Fn(T) -> [u8; N]) {
    for (bytes, &value) in bytes.as_chunks_mut().0[..values.len()].iter_mut().zip(values) {
        *bytes = element(value);
    }
}

/// Fills `values` from the floating-point elements at the start of `bytes`.
pub(super) fn load_floats(element: ElementType, bytes: &[u8], values: &mut [f32]) {
    match element {
        ElementType::F16 => widen_halves(bytes, values),
        ElementType::Bf16 => decode(bytes, values, |[low, high]| f32::from_le_bytes([0, 0, low, high])),
        _ => decode(bytes, values, f32::from_le_bytes),
    }
}

/// Fills `values` from the integer elements at the start of `bytes`.
pub(super) fn load_integers(element: ElementType, bytes: &[u8], values: &mut [i64]) {
    vectorised!(match element {
        ElementType::I4 => {
            for (lane, value) in values.iter_mut().enumerate() {
                *value = ((bytes[lane / 2] << (4 - lane % 2 * 4)) as i8 >> 4).into();
            }
        }
        ElementType::I8 => decode(bytes, values, |bytes| i8::from_le_bytes(bytes).into()),
        ElementType::U8 => decode(bytes, values, |bytes| u8::from_le_bytes(bytes).into()),
        ElementType::I16 => decode(bytes, values, |bytes| i16::from_le_bytes(bytes).into()),
        ElementType::U16 => decode(bytes, values, |bytes| u16::from_le_bytes(bytes).into()),
        ElementType::I32 => decode(bytes, values, |bytes| i32::from_le_bytes(bytes).into()),
        ElementType::U32 => decode(bytes, values, |bytes| u32::from_le_bytes(bytes).into()),
        _ => decode(bytes, values, i64::from_le_bytes),
    });
}

/// The floating-point scalar with these `bits`.
pub(super) fn float_of(element: ElementType, bits: u64) -> f32 {
    let mut value = [0.0];
    load_floats(element, &bits.to_le_bytes(), &mut value);
    value[0]
}

/// The integer scalar with these `bits`.
pub(super) fn integer_of(element: ElementType, bits: u64) -> i64 {
    let mut value = [0];
    load_integers(element, &bits.to_le_bytes(), &mut value);
    value[0]
}

/// Rounds an intermediate result to what `element` can hold.
pub(super) fn round_to(element: ElementType, overflow: Overflow, values: &mut [f32]) {
    if element == ElementType::F16 {
        let mut halves = [0; BATCH * 2];
        store_floats(element, Rounding::Default, overflow, values, &mut halves);
        widen_halves(&halves, values);
    }
}

/// Writes `values` to the start of `bytes` as elements of any type, and leaves `values` arbitrary.
pub(super) fn store_floats(
    element: ElementType,
    rounding: Rounding,
    overflow: Overflow,
    values: &mut [f32],
    bytes: &mut [u8],
) {
    if !element.is_float() {
        return store_whole(element, rounding, overflow, values, bytes);
    }
    vectorised!({
        if overflow.saturates_floats && element != ElementType::F32 {
            let largest = if element == ElementType::F16 { HALF_MAX } else { BFLOAT_MAX };
            map(values, |value| if value.is_nan() { 0.0 } else { value.clamp(-largest, largest) });
        }
        let bits = |value: f32| if value.is_nan() { NAN_BITS } else { value.to_bits() };
        let bfloat = |rounding: Rounding, value: f32| {
            if value.is_nan() { (NAN_BITS >> 16) as u16 } else { rounding.to_bfloat(value) }.to_le_bytes()
        };
        match (element, rounding.is_nearest_even()) {
            (ElementType::F32, _) => encode(values, bytes, |value| bits(value).to_le_bytes()),
            (ElementType::Bf16, true) => encode(values, bytes, |value| bfloat(Rounding::NearestEven, value)),
            (ElementType::Bf16, false) => encode(values, bytes, |value| bfloat(rounding, value)),
            (_, nearest_even) => {
                if !nearest_even {
                    map(values, |value| rounding.to_half(value));
                }
                if values.iter().fold(false, |found, value| found | value.is_nan()) {
                    map(values, |value| f32::from_bits(bits(value)));
                }
                narrow_to_halves(values, bytes);
            }
        }
    });
}

fn store_whole(element: ElementType, rounding: Rounding, overflow: Overflow, values: &mut [f32], bytes: &mut [u8]) {
    vectorised!(rounding.make_whole(values));
    let integers = &mut [0; BATCH][..values.len()];
    integers.iter_mut().zip(values).for_each(|(integer, value)| *integer = *value as i64);
    store_integers(element, rounding, overflow, integers, bytes);
}

/// Writes `values` to the start of `bytes` as elements of any type, and leaves `values` arbitrary.
pub(super) fn store_integers(
    element: ElementType,
    rounding: Rounding,
    overflow: Overflow,
    values: &mut [i64],
    bytes: &mut [u8],
) {
    if element.is_float() {
        let floats = &mut [0.0; BATCH][..values.len()];
        floats.iter_mut().zip(values).for_each(|(float, value)| *float = rounding.to_float(*value));
        return store_floats(element, rounding, overflow, floats, bytes);
    }
    vectorised!({
        if overflow.saturates_integers {
            let highest = i64::MAX >> (64 - element.bits());
            let (lowest, highest) = if is_signed(element) { (!highest, highest) } else { (0, highest << 1 | 1) };
            map(values, |value| value.max(lowest).min(highest));
        }
        match element.bits() {
            4 => {
                for (pair, byte) in values.chunks(2).zip(bytes) {
                    *byte = pair.iter().rfold(0, |high, &value| high << 4 | value as u8 & 0xf);
                }
            }
            8 => encode(values, bytes, |value| [value as u8]),
            16 => encode(values, bytes, |value| (value as u16).to_le_bytes()),
            32 => encode(values, bytes, |value| (value as u32).to_le_bytes()),
            _ => encode(values, bytes, i64::to_le_bytes),
        }
    });
}

pub(super) fn is_signed(element: ElementType) -> bool {
    matches!(element, ElementType::I4 | ElementType::I8 | ElementType::I16 | ElementType::I32 | ElementType::I64)
}
