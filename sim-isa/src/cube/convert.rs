//! What happens to elements on their way out of L0C: ReLU, casts and quantisation.

use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

use super::fractal::SIDE;
use crate::ElementType;

/// Rounds to the nearest half. If it `saturates`, infinity becomes the largest half and NaN becomes zero.
pub(super) fn to_half(value: f32, saturates: bool) -> f16 {
    f16::from_f32(within_half(value, saturates))
}

#[inline]
fn within_half(value: f32, saturates: bool) -> f32 {
    const LARGEST: f32 = 65504.0;
    let (limit, not_a_number) = if saturates { (LARGEST, 0.0) } else { (f32::INFINITY, f32::NAN) };
    if value.is_nan() { not_a_number } else { value.clamp(-limit, limit) }
}

/// How one column is quantised.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    factor: f32,
    /// Integers are first shifted right by this much and cut to 16 bits, if `narrows`.
    shift: u32,
    narrows: bool,
    offset: i16,
    is_signed: bool,
}

impl Scale {
    /// Decodes a quantisation word.
    pub fn of_word(word: u64) -> Self {
        Self {
            factor: f32::from_bits(word as u32),
            shift: (word >> 32 & 0xf) as u32 + 1,
            narrows: word >> 36 & 1 == 1,
            offset: ((word >> 37) as i16) << 7 >> 7,
            is_signed: word >> 46 & 1 == 1,
        }
    }

    /// The same, as FixPipe reads it: the factor keeps ten bits of its significand.
    pub fn of_fixpipe_word(word: u64) -> Self {
        Self::of_word(word & !0x1fff)
    }

    /// A plain factor in half precision.
    pub fn of_half(bits: u16) -> Self {
        Self::of_word(f16::from_bits(bits).to_f32().to_bits().into())
    }

    fn narrowed(&self, value: i32) -> i16 {
        (value >> self.shift).clamp(i16::MIN.into(), i16::MAX.into()) as i16
    }

    fn byte(&self, scaled: f32) -> u8 {
        let value = scaled.clamp(-256.0, 255.0).round_ties_even() as i16 + self.offset;
        if self.is_signed { value.clamp(-128, 127) as u8 } else { value.clamp(0, 255) as u8 }
    }
}

/// One way of converting rows of fractals.
#[derive(Clone, Copy)]
pub(super) struct Conversion {
    pub from: ElementType,
    pub to: ElementType,
    pub relu: bool,
    pub saturates: bool,
}

impl Conversion {
    /// Fills `target` with up to 16 elements from the start of `source`, quantised by `scales` if there are any.
    #[inline]
    pub fn row(&self, source: &[u8], scales: Option<&[Scale; SIDE]>, target: &mut [u8]) {
        if self.from == self.to && !self.relu && scales.is_none() {
            match (source.first_chunk::<64>(), <&mut [u8; 64]>::try_from(&mut *target)) {
                (Some(whole), Ok(target)) => *target = *whole,
                _ => target.copy_from_slice(&source[..target.len()]),
            }
        } else if let (ElementType::F32, ElementType::F16, None, Some(source), Some(target)) =
            (self.from, self.to, scales, source.first_chunk::<64>(), target.first_chunk_mut::<32>())
        {
            *target = bytemuck::cast(self.halves(self.rectified(bytemuck::cast(*source))));
        } else {
            self.changed_row(source, scales, target);
        }
    }

    #[inline(always)]
    fn rectified(&self, mut values: [f32; SIDE]) -> [f32; SIDE] {
        if self.relu {
            values.iter_mut().for_each(|value| *value = if *value <= 0.0 { 0.0 } else { *value });
        }
        values
    }

    #[inline(always)]
    fn halves(&self, mut values: [f32; SIDE]) -> [f16; SIDE] {
        values.iter_mut().for_each(|value| *value = within_half(*value, self.saturates));
        let mut halves = [f16::ZERO; SIDE];
        halves.convert_from_f32_slice(&values);
        halves
    }

    fn changed_row(&self, source: &[u8], scales: Option<&[Scale; SIDE]>, target: &mut [u8]) {
        let count = target.len() / self.to.bytes();
        let source = &source[..count * self.from.bytes()];
        let mut values = [0.0; SIDE];
        match self.from {
            ElementType::F32 => fill(&mut values, source.as_chunks().0.iter().map(|&bits| f32::from_le_bytes(bits))),
            ElementType::F16 => {
                fill(&mut values, source.as_chunks().0.iter().map(|&bits| f16::from_le_bytes(bits).to_f32()));
            }
            _ => {
                let least = if self.relu && self.from == ElementType::I32 { 0 } else { i32::MIN };
                let integers = source.as_chunks().0.iter().map(|&bits| i32::from_le_bytes(bits).max(least));
                let Some(scales) = scales else {
                    return fill(target.as_chunks_mut().0, integers.map(i32::to_le_bytes));
                };
                let pairs = integers.zip(scales);
                if self.to == ElementType::I16 {
                    return fill(target.as_chunks_mut().0, pairs.map(|(sum, scale)| scale.narrowed(sum).to_le_bytes()));
                }
                let widen = |(sum, scale): (i32, &Scale)| if scale.narrows { scale.narrowed(sum).into() } else { sum };
                fill(&mut values, pairs.map(widen).map(|sum| sum as f32));
            }
        }
        let mut values = self.rectified(values);
        for (value, scale) in values.iter_mut().zip(scales.into_iter().flatten()) {
            *value *= scale.factor;
        }
        match (self.to, scales) {
            (ElementType::F16, _) => {
                fill(target.as_chunks_mut().0, self.halves(values).into_iter().map(f16::to_le_bytes))
            }
            (ElementType::Bf16, _) => {
                fill(target.as_chunks_mut().0, values.into_iter().map(|value| bf16::from_f32(value).to_le_bytes()));
            }
            (ElementType::I8 | ElementType::U8, Some(scales)) => {
                fill(target, scales.iter().zip(values).map(|(scale, value)| scale.byte(value)));
            }
            _ => fill(target.as_chunks_mut().0, values.into_iter().map(f32::to_le_bytes)),
        }
    }
}

#[inline]
fn fill<T>(places: &mut [T], values: impl Iterator<Item = T>) {
    places.iter_mut().zip(values).for_each(|(place, value)| *place = value);
}
