//! Generated buffer contents.

use anyhow::{Result, ensure};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use rayon::prelude::*;
use sim_isa::ElementType;

use super::{Number, Scalar};

/// Elements generated at a time: few enough to stay in the host's cache.
const BATCH: usize = 4096;

/// A rule that gives each element of a buffer a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    /// Zeros.
    Zeros,
    /// Nothing: the bytes are undefined.
    Undefined,
    /// One value everywhere.
    Constant(Number),
    /// 0, 1, 2 and so on. Integers wrap around.
    Iota,
    /// Uniform values from the first bound up to the second; by default -1 to 1 for floats and 0 to 100 for integers.
    Random(Option<(Number, Number)>),
    /// One value for each element.
    Listed(Vec<Number>),
}

impl Fill {
    /// Fills the zeroed `bytes`. Random values depend only on the buffer's `name` and their index.
    pub fn apply(&self, scalar: Scalar, name: &str, bytes: &mut [u8]) -> Result<()> {
        let size = scalar.bytes();
        match self {
            Self::Zeros | Self::Undefined => {}
            Self::Constant(number) => {
                let mut one = vec![0; size];
                scalar.write(*number, &mut one)?;
                let batch = one.repeat(BATCH);
                bytes.par_chunks_mut(batch.len()).for_each(|chunk| chunk.copy_from_slice(&batch[..chunk.len()]));
            }
            Self::Iota if scalar == Scalar::Double => integers(size, bytes, |index| (index as f64).to_bits()),
            Self::Iota if scalar.is_float() => floats(scalar, bytes, |index| index as f32),
            Self::Iota if scalar == ElementType::Bool.into() => integers(size, bytes, |index| index & 1),
            Self::Iota => integers(size, bytes, |index| index),
            Self::Random(bounds) => random(scalar, *bounds, name, bytes)?,
            Self::Listed(numbers) => {
                let length = bytes.len() / size;
                ensure!(numbers.len() == length, "the list has {} values for {length} elements", numbers.len());
                numbers.iter().zip(bytes.chunks_mut(size)).try_for_each(|(number, to)| scalar.write(*number, to))?;
            }
        }
        Ok(())
    }
}

fn random(element: Scalar, bounds: Option<(Number, Number)>, name: &str, bytes: &mut [u8]) -> Result<()> {
    let (low, high) = bounds.unwrap_or(match element {
        Scalar::Element(ElementType::Bool) => (Number::Integer(0), Number::Integer(2)),
        float if float.is_float() => (Number::Integer(-1), Number::Integer(1)),
        _ => (Number::Integer(0), Number::Integer(100)),
    });
    let fits = |number| element.write(number, &mut vec![0; element.bytes()]);
    let seed = name.bytes().fold(0, |seed, byte| scramble(seed ^ u64::from(byte)));
    let draw = move |index: u64| scramble(seed.wrapping_add(index));
    let span = high.to_f64() - low.to_f64();
    ensure!(span > 0.0 && span.is_finite(), "`random` needs finite bounds, the lower one first");
    fits(low)?;
    if element.is_float() {
        fits(high)?;
        let (low, step) = (low.to_f64(), span / f64::from(1 << 24));
        floats(element, bytes, |index| (low + step * f64::from((draw(index) >> 40) as u32)) as f32);
    } else {
        let (Some(low), Some(high)) = (low.whole(), high.whole()) else {
            anyhow::bail!("{high} is not a whole number")
        };
        fits(Number::Integer(high - 1))?;
        let span = (high - low) as u128;
        integers(element.bytes(), bytes, |index| (low + ((u128::from(draw(index)) * span) >> 64) as i128) as u64);
    }
    Ok(())
}

/// The SplitMix64 output for step `index`.
fn scramble(index: u64) -> u64 {
    let mixed = index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

fn floats(element: Scalar, bytes: &mut [u8], value: impl Fn(u64) -> f32 + Sync) {
    bytes.par_chunks_mut(BATCH * element.bytes()).enumerate().for_each(|(batch, chunk)| {
        let values: [f32; BATCH] = std::array::from_fn(|index| value((batch * BATCH + index) as u64));
        let mut store = |converted: &[u8]| chunk.copy_from_slice(&converted[..chunk.len()]);
        match element {
            Scalar::Element(ElementType::F16) => {
                let mut halves = [f16::ZERO; BATCH];
                halves.convert_from_f32_slice(&values);
                store(bytemuck::cast_slice(&halves));
            }
            Scalar::Double => store(bytemuck::cast_slice(&values.map(f64::from))),
            Scalar::Element(ElementType::Bf16) => store(bytemuck::cast_slice(&values.map(bf16::from_f32))),
            _ => store(bytemuck::cast_slice(&values)),
        }
    });
}

fn integers(size: usize, bytes: &mut [u8], value: impl Fn(u64) -> u64 + Sync) {
    bytes.par_chunks_mut(BATCH * size).enumerate().for_each(|(batch, chunk)| {
        for (element, index) in chunk.chunks_exact_mut(size).zip((batch * BATCH) as u64..) {
            element.iter_mut().zip(value(index).to_le_bytes()).for_each(|(to, byte)| *to = byte);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(fill: &Fill, element: ElementType, name: &str) -> Vec<f64> {
        let mut bytes = vec![0; (BATCH + 3) * element.bytes()];
        fill.apply(element.into(), name, &mut bytes).unwrap();
        Scalar::Element(element).read_all(&bytes).map(Number::to_f64).collect()
    }

    #[test]
    fn iota_and_constants_reach_the_ragged_last_batch() {
        assert_eq!(values(&Fill::Iota, ElementType::F32, "x")[BATCH + 2], (BATCH + 2) as f64);
        assert_eq!(values(&Fill::Iota, ElementType::I8, "x")[127..130], [127.0, -128.0, -127.0]);
        assert_eq!(values(&Fill::Constant(Number::Float(1.5)), ElementType::Bf16, "x"), [1.5; BATCH + 3]);
    }

    #[test]
    fn random_values_repeat_for_a_name_and_cover_their_range() {
        let fill = Fill::Random(Some((Number::Integer(-2), Number::Integer(3))));
        let drawn = values(&fill, ElementType::I16, "x");
        assert_eq!(drawn, values(&fill, ElementType::I16, "x"));
        assert_ne!(drawn, values(&fill, ElementType::I16, "y"));
        let distinct: std::collections::BTreeSet<i32> = drawn.iter().map(|&value| value as i32).collect();
        assert_eq!(Vec::from_iter(distinct), [-2, -1, 0, 1, 2]);
        let halves = values(&Fill::Random(None), ElementType::F16, "x");
        assert!(halves.iter().all(|value| value.abs() <= 1.0) && halves.iter().any(|&value| value < -0.99));
    }
}
