//! The moves into L1, L0A and L0B.

use fastrand::Rng;

use super::Bench;
use crate::ElementType::{self, F16, F32, I4, I8};
use crate::Memory::{Bias, Gm, L0a, L0b, L1};

/// Where element (`row`, `k`) of a left operand lies, if `depth` fractals cover K.
pub(super) fn in_left(element: ElementType, depth: usize, row: usize, k: usize) -> usize {
    let group = 256 / element.bits();
    ((row / 16 * depth + k / group) * 16 + row % 16) * group + k % group
}

/// Where element (`k`, `column`) of a right operand with `n` columns lies.
pub(super) fn in_right(element: ElementType, n: usize, k: usize, column: usize) -> usize {
    let group = 256 / element.bits();
    (k / group * n.next_multiple_of(16) + column) * group + k % group
}

#[test]
fn nd_to_nz_cuts_ragged_rows_into_zero_padded_blocks() {
    let mut rng = Rng::with_seed(4);
    for element in [I8, F16, F32] {
        let mut bench = Bench::new(&mut rng);
        let (bits, code, group) = (element.bits(), element as usize, 256 / element.bits());
        let (rows, columns) = (rng.usize(1..30), rng.usize(33..70));
        bench.run("copy_gm_to_cbuf_multi_nd2nz", &[0, code, 0, code, 0, 2, rows, columns, 2500, 75, 32, 1, 4096]);
        for (matrix, row) in (0..2).flat_map(|matrix| (0..rows).map(move |row| (matrix, row))) {
            for column in 0..columns.next_multiple_of(group) {
                let expected =
                    if column < columns { bench.get(Gm, bits, matrix * 2500 + row * 75 + column) } else { 0 };
                let place = matrix * 4096 + (column / group * 32 + row) * group + column % group;
                assert_eq!(bench.get(L1, bits, place), expected);
            }
        }
    }
}

#[test]
fn fractal_loads_can_descend_and_transpose() {
    let mut bench = Bench::new(&mut Rng::with_seed(5));
    bench.run("load_cbuf_to_cb", &[0, 0, 0, 0, 6, 3, 2, 1, 0, 1, 1]);
    for (to, from) in [(0, 6), (2, 4), (4, 2)] {
        for at in 0..256 {
            assert_eq!(bench.get(L0b, 16, to * 256 + at), bench.get(L1, 16, from * 256 + at % 16 * 16 + at / 16));
        }
    }
}

#[test]
fn squares_are_transposed_at_every_width() {
    let mut bench = Bench::new(&mut Rng::with_seed(6));
    for (element, side) in [(I4, 64), (I8, 32), (F16, 16), (F32, 16)] {
        let (bits, code) = (element.bits(), element as usize);
        bench.run("load_cbuf_to_ca_transpose", &[0, code, 0, code, 1, 1, 0, 0, 0, 0]);
        let place = |row, column| in_left(element, side * bits / 256, row, column);
        for (row, column) in (0..side * side).map(|at| (at / side, at % side)) {
            assert_eq!(bench.get(L0a, bits, place(row, column)), bench.get(L1, bits, side * side + place(column, row)));
        }
    }
}

#[test]
fn patches_match_a_plain_convolution_window() {
    let mut rng = Rng::with_seed(7);
    for case in 0..40 {
        let mut bench = Bench::new(&mut rng);
        let element = [F16, F32, I8][case % 3];
        let (bits, code, group) = (element.bits(), element as usize, 256 / element.bits());
        let [height, width] = [0; 2].map(|_| rng.usize(5..9));
        let [filter_h, filter_w] = [0; 2].map(|_| rng.usize(1..4));
        let [stride_h, stride_w, dilation_h, dilation_w] = [0; 4].map(|_| rng.usize(1..3));
        let [left, right, top, bottom] = [0; 4].map(|_| rng.usize(..3));
        let (groups, short) = (rng.usize(1..3), 4 * rng.usize(..2));
        let across = (width + left + right - (filter_w - 1) * dilation_w - 1) / stride_w + 1;
        let m = across * ((height + top + bottom - (filter_h - 1) * dilation_h - 1) / stride_h + 1);
        let (taps, channels) = (filter_h * filter_w, groups * group + short);
        let k = taps * channels;
        let (memory, transposes) = if bits == 8 { (L0a, 0) } else { [(L0a, 0), (L0a, 1), (L0b, 0)][case / 3 % 3] };
        if m.next_multiple_of(16) * k.next_multiple_of(32) * bits / 8 > super::BYTES {
            continue;
        }
        bench.run("set_fmatrix", &[width | height << 16 | left << 32 | right << 40 | top << 48 | bottom << 56]);
        bench.run("set_padding", &[0x0707_0707]);
        let name = if memory == L0a { "img2colv2_cbuf_to_ca" } else { "img2colv2_cbuf_to_cb" };
        let slides = [stride_w, stride_h, filter_w, filter_h, dilation_w, dilation_h];
        bench.run(name, &[&[0, code, 0, code, k, m, 0, 0], &slides[..], &[0, 0, transposes, 0, channels]].concat());
        for (row, column) in (0..m * k).map(|at| (at / k, at % k)) {
            let (plane, within) = (column / (taps * group), column % (taps * group));
            let pixel = if plane < groups { group } else { short };
            let y = (row / across * stride_h + within / pixel / filter_w * dilation_h).wrapping_sub(top);
            let x = (row % across * stride_w + within / pixel % filter_w * dilation_w).wrapping_sub(left);
            let expected = match y < height && x < width {
                true => bench.get(L1, bits, plane * height * width * group + (y * width + x) * pixel + within % pixel),
                false => 0x0707_0707 >> (32 - bits),
            };
            let place = match (memory, transposes) {
                (L0b, _) => in_right(element, k, row, column),
                (_, 0) => in_left(element, k.div_ceil(group), row, column),
                _ => in_left(element, m.next_multiple_of(16) / group, column, row),
            };
            assert_eq!(bench.get(memory, bits, place), expected, "case {case} at {row}, {column}");
        }
    }
}

#[test]
fn strips_of_patches_agree_with_windows() {
    let mut bench = Bench::new(&mut Rng::with_seed(8));
    bench.run("set_fmatrix", &[8 | 8 << 16 | 0x0101_0101 << 32]);
    bench.run("img2colv2_cbuf_to_ca", &[0, 0, 0, 0, 18 * 16, 64, 0, 0, 1, 1, 3, 3, 1, 1, 0, 0, 0, 0, 32]);
    let window = bench.bytes(L0a)[..4 * 18 * 512].to_vec();
    bench.bytes(L0a).fill(0);
    for column in 0..18 {
        let start = [column * 512, 0, 0, 0, column % 3, column / 3 % 3, 0xffff, 0xffff, column / 9];
        bench.run("img2col_cbuf_to_ca", &[&start[..], &[1, 1, 3, 3, 1, 1, 18, 1, 4, 0]].concat());
    }
    assert!(bench.bytes(L0a)[..window.len()] == window);
}

#[test]
fn patches_wrap_around_at_the_boundary() {
    let mut bench = Bench::new(&mut Rng::with_seed(21));
    bench.run("set_fmatrix", &[32 | 1 << 16]);
    bench.run("set_l1_3d_size", &[1024]);
    bench.run("img2colv2_cbuf_to_ca", &[0, 0, 256, 0, 16, 32, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 16]);
    let expected = [&bench.local.get(L1)[256..1024], &bench.local.get(L1)[..256]].concat();
    assert!(bench.bytes(L0a)[..1024] == expected);
}

#[test]
fn half_biases_widen_and_fills_leave_gaps() {
    let mut bench = Bench::new(&mut Rng::with_seed(9));
    bench.run("create_cbuf_matrix", &[0, F16 as usize, 2, 3, 0, 0]);
    bench.run("create_cbuf_matrix", &[0, F16 as usize, 2, 1, 1, 0x3e00]);
    bench.run("copy_cbuf_to_bt", &[0, 0, 1, 1, 2, 0, 0]);
    let biases = [0, 15, 16, 32, 63].map(|index| f32::from_bits(bench.get(Bias, 32, index)));
    assert_eq!(biases, [1.5, 1.5, 0.0, 1.5, 0.0]);
}
