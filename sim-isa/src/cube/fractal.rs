//! The sizes of fractals, and their transposition.

use bytemuck::Pod;

use crate::ElementType;

/// The rows of a fractal, and the columns of one in L0C.
pub(super) const SIDE: usize = 16;
/// The size of one row of a fractal outside L0C.
pub(super) const BLOCK: usize = 32;
/// The size of a fractal outside L0C.
pub(super) const FRACTAL: usize = SIDE * BLOCK;

/// The bytes of a fractal outside L0C.
pub(super) type Fractal = [u8; FRACTAL];

/// How many elements a block holds, which the vendor calls C0.
pub(super) const fn block_elements(element: ElementType) -> usize {
    BLOCK * 8 / element.bits()
}

/// Transposes a row-major matrix with `rows` rows, a power of two.
///
/// Interleaving its two halves rotates each element's index by one bit. Compilers turn that into vector shuffles.
#[inline(always)]
pub(super) fn transposed<T: Pod, const N: usize>(mut matrix: [T; N], rows: usize) -> [T; N] {
    for _ in 0..rows.ilog2() {
        let source = matrix;
        for index in 0..N / 2 {
            matrix[2 * index] = source[index];
            matrix[2 * index + 1] = source[N / 2 + index];
        }
    }
    matrix
}

/// The elements in `bytes`, which hold exactly `N` of them.
#[inline(always)]
pub(super) fn elements<T: Pod, const N: usize>(bytes: &[u8]) -> [T; N] {
    let mut elements = [T::zeroed(); N];
    bytemuck::cast_slice_mut(&mut elements).copy_from_slice(bytes);
    elements
}

/// The `N` signed four-bit elements in `bytes`, the low half of each byte first.
#[inline(always)]
pub(super) fn nibbles<const N: usize>(bytes: &[u8]) -> [i8; N] {
    let mut nibbles = [0; N];
    for (pair, &byte) in nibbles.as_chunks_mut().0.iter_mut().zip(bytes) {
        *pair = [(byte << 4) as i8 >> 4, byte as i8 >> 4];
    }
    nibbles
}

/// How many fractals make a square matrix of `element`.
pub(super) const fn square_fractals(element: ElementType) -> usize {
    match element.bits() {
        4 => 4,
        16 => 1,
        _ => 2,
    }
}

/// Transposes the square matrix in `source` into as many fractals of `result`.
///
/// The fractals of a square lie one below the other, or side by side if their elements are 32 bits wide.
pub(super) fn transpose_square(element: ElementType, source: &[u8], result: &mut [Fractal]) {
    let result = &mut result.as_flattened_mut()[..source.len()];
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || transpose_bytes(element, source, result),
    );
}

#[inline(always)]
fn transpose_bytes(element: ElementType, source: &[u8], result: &mut [u8]) {
    match element.bits() {
        4 => {
            let square = transposed(nibbles::<4096>(source), 64);
            for (byte, [low, high]) in result.iter_mut().zip(square.as_chunks().0) {
                *byte = (low & 0xf | high << 4) as u8;
            }
        }
        8 => result.copy_from_slice(&transposed(elements::<u8, 1024>(source), 32)),
        16 => result.copy_from_slice(bytemuck::cast_slice(&transposed(elements::<u16, 256>(source), SIDE))),
        _ => {
            const QUARTER: usize = FRACTAL / 2;
            for (quarter, place) in source.chunks_exact(QUARTER).zip([0, 2, 1, 3]) {
                let quarter = transposed(elements::<u32, 64>(quarter), 8);
                result[place * QUARTER..][..QUARTER].copy_from_slice(bytemuck::cast_slice(&quarter));
            }
        }
    }
}
