//! The arithmetic of a matrix product.
//!
//! Every element of the result is one chain of fused multiply-adds in single precision, in the order of K, so the bits
//! are the same whichever vector instructions the host has. Integers take the same way, in stretches of K that are
//! short enough to stay exact.

use std::cell::RefCell;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use half::f16;
use pulp::{Arch, Simd, WithSimd};

use super::convert::to_half;
use super::fractal::{BLOCK, FRACTAL, SIDE, block_elements, elements, nibbles, transposed};
use super::load::WEIGHTS_PER_INDEX_BYTE;
use crate::ElementType;
use crate::simd::widen_halves;

/// This many products of bytes sum to less than 2^24.
const EXACT_DEPTH: usize = 256;
/// The size of a row of single-precision sums.
const SUM_BYTES: usize = SIDE * 4;
/// The bits that HF32 drops from a float's significand, leaving eleven.
const HF32_DROPPED_BITS: u32 = 12;

/// What happens to floats before they are multiplied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    None,
    Hf32TiesToEven,
    Hf32TiesAway,
}

/// The fractals of one factor.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub bytes: &'a [u8],
    pub element: ElementType,
    pub rounding: Rounding,
}

/// One product of `bands` by `strips` fractals.
pub(super) struct Gemm<'a> {
    pub left: Operand<'a>,
    pub right: Operand<'a>,
    /// Between the bands of the left operand, in fractals.
    pub left_stride: usize,
    pub left_is_vector: bool,
    /// Present if the right operand is sparse.
    pub indices: Option<&'a [u8]>,
    pub bands: usize,
    pub strips: usize,
    pub k: usize,
    pub result: &'a mut [u8],
    pub result_element: ElementType,
    pub accumulates: bool,
    pub saturates: bool,
}

/// The elements that a band's rows, or a strip's columns, have at one place along K.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
struct Slice([f32; SIDE]);

#[derive(Default)]
struct Scratch {
    left: Vec<Slice>,
    right: Vec<Slice>,
    sums: Vec<u8>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Gemm<'_> {
    pub fn run(self, arch: Arch) {
        SCRATCH.with_borrow_mut(|scratch| arch.dispatch(SimdGemm { gemm: self, scratch }));
    }
}

struct SimdGemm<'a, 'b> {
    gemm: Gemm<'a>,
    scratch: &'b mut Scratch,
}

impl WithSimd for SimdGemm<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { gemm, scratch } = self;
        let (bands, k, element) = (gemm.bands, gemm.k, gemm.result_element);
        // A sparse fractal unfolds to twice its depth.
        let room = k.next_multiple_of(2 * block_elements(gemm.left.element));
        let left = at_least(&mut scratch.left, bands * room);
        for (band, slices) in left.chunks_exact_mut(room).enumerate() {
            gemm.unpack_band(band, slices);
        }
        let strip_bytes = bands * SIDE * SIDE * element.bytes();
        for first in (0..gemm.strips).step_by(2) {
            let strips = 2.min(gemm.strips - first);
            let right = at_least(&mut scratch.right, strips * room);
            for (strip, slices) in (first..).zip(right.chunks_exact_mut(room)) {
                gemm.unpack_strip(strip, slices);
            }
            let result = &mut gemm.result[first * strip_bytes..][..strips * strip_bytes];
            let is_direct = element == ElementType::F32;
            let stretch = if element.is_float() { k } else { EXACT_DEPTH };
            for start in (0..k).step_by(stretch) {
                let panels = Panels { left, right, room, start, depth: stretch.min(k - start) };
                let sums = match is_direct {
                    true => &mut *result,
                    false => at_least(&mut scratch.sums, strips * bands * SIDE * SUM_BYTES),
                };
                panels.multiply(simd, sums.as_chunks_mut().0, is_direct && gemm.accumulates);
                if !is_direct {
                    add_sums(result, element, &scratch.sums, gemm.accumulates || start > 0, gemm.saturates);
                }
            }
        }
    }
}

#[inline(always)]
fn at_least<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}

impl Gemm<'_> {
    #[inline(always)]
    fn unpack_band(&self, band: usize, slices: &mut [Slice]) {
        let group = block_elements(self.left.element);
        let mut first_row = [0; FRACTAL];
        for (index, slices) in slices.chunks_exact_mut(group).take(self.k.div_ceil(group)).enumerate() {
            let fractal = if self.left_is_vector {
                first_row[..BLOCK].copy_from_slice(&self.left.bytes[index * BLOCK..][..BLOCK]);
                &first_row
            } else {
                &self.left.bytes[(band * self.left_stride + index) * FRACTAL..][..FRACTAL]
            };
            self.left.unpack(fractal, slices);
        }
    }

    #[inline(always)]
    fn unpack_strip(&self, strip: usize, slices: &mut [Slice]) {
        let group = block_elements(self.right.element) << usize::from(self.indices.is_some());
        for (index, slices) in slices.chunks_exact_mut(group).take(self.k.div_ceil(group)).enumerate() {
            let offset = (index * self.strips + strip) * FRACTAL;
            let fractal = &self.right.bytes[offset..][..FRACTAL];
            match self.indices {
                None => self.right.unpack(fractal, slices),
                Some(indices) => unfold(fractal, &indices[offset / WEIGHTS_PER_INDEX_BYTE..], slices),
            }
        }
    }
}

impl Operand<'_> {
    /// Widens a fractal and turns it so that K runs from slice to slice.
    #[inline(always)]
    fn unpack(&self, fractal: &[u8], slices: &mut [Slice]) {
        macro_rules! widen {
            ($elements:expr, $value:ident => $widened:expr) => {
                let turned = transposed($elements, SIDE);
                for (slice, values) in slices.iter_mut().zip(turned.as_chunks::<SIDE>().0) {
                    for (wide, &$value) in slice.0.iter_mut().zip(values) {
                        *wide = $widened;
                    }
                }
            };
        }
        match self.element {
            ElementType::F16 => {
                let turned = transposed(elements::<u16, 256>(fractal), SIDE);
                widen_halves(bytemuck::cast_slice(&turned), bytemuck::cast_slice_mut(&mut slices[..SIDE]));
            }
            ElementType::Bf16 => {
                widen!(elements::<u16, 256>(fractal), bits => f32::from_bits(u32::from(bits) << 16));
            }
            ElementType::F32 => {
                widen!(elements::<u32, 128>(fractal), bits => self.rounding.apply(bits));
            }
            ElementType::I4 => {
                widen!(nibbles::<1024>(fractal), value => f32::from(value));
            }
            bytes => {
                let bias = if bytes == ElementType::I8 { 0x80 } else { 0 };
                widen!(elements::<u8, 512>(fractal), bits => f32::from(bits ^ bias) - f32::from(bias));
            }
        }
    }
}

impl Rounding {
    #[inline(always)]
    fn apply(self, bits: u32) -> f32 {
        const HALF: u32 = 1 << (HF32_DROPPED_BITS - 1);
        let nudge = if self == Self::Hf32TiesAway { HALF } else { HALF - 1 + (bits >> HF32_DROPPED_BITS & 1) };
        let rounded = bits.wrapping_add(nudge) >> HF32_DROPPED_BITS << HF32_DROPPED_BITS;
        f32::from_bits(if self == Self::None || f32::from_bits(bits).is_nan() { bits } else { rounded })
    }
}

/// Puts each pair of sparse weights back among its four places along K.
fn unfold(weights: &[u8], indices: &[u8], slices: &mut [Slice]) {
    slices.fill(Slice::default());
    for (pair, weights) in weights.chunks_exact(2).enumerate() {
        let (column, four) = (pair / (BLOCK / 2), pair % (BLOCK / 2) * 4);
        let places = usize::from(indices[pair / 2] >> (pair % 2 * 4));
        for (place, &weight) in [places & 3, (places >> 2 & 3) + 1].into_iter().zip(weights) {
            slices[four + place.min(3)].0[column] += f32::from(weight as i8);
        }
    }
}

/// Adds single-precision sums to a result of another type. Integers saturate.
#[inline(always)]
fn add_sums(result: &mut [u8], element: ElementType, sums: &[u8], accumulates: bool, saturates: bool) {
    if !accumulates {
        result.fill(0);
    }
    let sums = sums.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    match element {
        ElementType::F16 => {
            for (total, sum) in result.as_chunks_mut().0.iter_mut().zip(sums) {
                *total = to_half(f16::from_le_bytes(*total).to_f32() + sum, saturates).to_le_bytes();
            }
        }
        ElementType::U32 => {
            for (total, sum) in result.as_chunks_mut().0.iter_mut().zip(sums) {
                *total = u32::from_le_bytes(*total).saturating_add(sum as u32).to_le_bytes();
            }
        }
        _ => {
            for (total, sum) in result.as_chunks_mut().0.iter_mut().zip(sums) {
                *total = i32::from_le_bytes(*total).saturating_add(sum as i32).to_le_bytes();
            }
        }
    }
}

/// One stretch of K, for every band and for one or two strips. Each band or strip has `room` slices.
struct Panels<'a> {
    left: &'a [Slice],
    right: &'a [Slice],
    room: usize,
    start: usize,
    depth: usize,
}

impl Panels<'_> {
    /// Picks the tile that fills the host's vector registers.
    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, sums: &mut [[u8; SUM_BYTES]], accumulates: bool) {
        // Ten or more independent sums hide the latency of two multiply-add units.
        match const { SUM_BYTES / size_of::<S::f32s>() } {
            1 if self.right.len() == 2 * self.room => self.tiles::<S, 8, 2, 1>(simd, sums, 0..SIDE, accumulates),
            1 => self.tiles::<S, 16, 1, 1>(simd, sums, 0..SIDE, accumulates),
            2 => {
                self.tiles::<S, 6, 1, 2>(simd, sums, 0..6, accumulates);
                self.tiles::<S, 5, 1, 2>(simd, sums, 6..SIDE, accumulates);
            }
            4 => self.tiles::<S, 4, 1, 4>(simd, sums, 0..SIDE, accumulates),
            _ => self.tiles::<S, 1, 1, 16>(simd, sums, 0..SIDE, accumulates),
        }
    }

    /// Covers rows `lanes` of each band with tiles of `ROWS` rows by `STRIPS` strips. A strip's row is `PARTS` vectors.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "constant bounds keep the tile in registers")]
    fn tiles<S: Simd, const ROWS: usize, const STRIPS: usize, const PARTS: usize>(
        &self,
        simd: S,
        sums: &mut [[u8; SUM_BYTES]],
        lanes: Range<usize>,
        accumulates: bool,
    ) {
        let part_bytes = size_of::<S::f32s>();
        let load = |row: &[u8], part: usize| bytemuck::pod_read_unaligned(&row[part * part_bytes..][..part_bytes]);
        let (bands, per_band) = (self.left.len() / self.room, lanes.len() / ROWS);
        let rows = bands * SIDE;
        for (strip, sums) in sums.chunks_exact_mut(STRIPS * rows).enumerate() {
            let right: [_; STRIPS] =
                std::array::from_fn(|at| &self.right[(strip * STRIPS + at) * self.room + self.start..][..self.depth]);
            for index in 0..bands * per_band {
                let (band, lane) = (index / per_band, lanes.start + index % per_band * ROWS);
                let (left, top) = (&self.left[band * self.room + self.start..][..self.depth], band * SIDE + lane);
                let mut tile = [[[simd.splat_f32s(0.0); PARTS]; ROWS]; STRIPS];
                if accumulates {
                    for at in 0..STRIPS {
                        let sums = &sums[at * rows + top..][..ROWS];
                        for row in 0..ROWS {
                            for part in 0..PARTS {
                                tile[at][row][part] = load(&sums[row], part);
                            }
                        }
                    }
                }
                for k in 0..self.depth {
                    for row in 0..ROWS {
                        let factor = simd.splat_f32s(left[k].0[lane + row]);
                        for at in 0..STRIPS {
                            for part in 0..PARTS {
                                let other = load(bytemuck::bytes_of(&right[at][k].0), part);
                                tile[at][row][part] = simd.mul_add_f32s(factor, other, tile[at][row][part]);
                            }
                        }
                    }
                }
                for at in 0..STRIPS {
                    let sums = &mut sums[at * rows + top..][..ROWS];
                    for row in 0..ROWS {
                        for part in 0..PARTS {
                            // Hosts differ in which NaN they produce.
                            let sum = tile[at][row][part];
                            let sum = simd.select_f32s(simd.equal_f32s(sum, sum), sum, simd.splat_f32s(f32::NAN));
                            sums[row][part * part_bytes..][..part_bytes].copy_from_slice(bytemuck::bytes_of(&sum));
                        }
                    }
                }
            }
        }
    }
}
