//! The moves out of L0C.

use fastrand::Rng;
use half::f16;

use super::Bench;
use super::product::in_result;
use crate::ElementType::{self, Bf16, F16, F32, I8, I32, U8};
use crate::Memory::{Fixpipe, Gm, L0c, L1, Ub};
use crate::cube::table::{DeqMode, QuantMode};

const SIGNED: u64 = 1 << 46;

fn word(factor: f32, offset: i64) -> u64 {
    u64::from(factor.to_bits()) | (offset as u64 & 0x1ff) << 37
}

#[test]
fn ragged_matrices_leave_as_rows() {
    let mut bench = Bench::new(&mut Rng::with_seed(16));
    let (m, n, code) = (19, 37, I32 as usize);
    bench.run("set_nd_para", &[2 | 6 << 16 | 1000 << 32]);
    bench.run("copy_matrix_cc_to_gm", &[0, code, 0, code, 0, n, m, 41, 32, 0, 0, 0, 0, 1]);
    for (matrix, row, column) in (0..2 * m * n).map(|at| (at / (m * n), at / n % m, at % n)) {
        let expected = bench.get(L0c, 32, matrix * 6 * 256 + in_result(m, row, column));
        assert_eq!(bench.get(Gm, 32, matrix * 1000 + row * 41 + column), expected);
    }
}

#[test]
fn fractal_output_splits_floats_and_merges_bytes() {
    let mut bench = Bench::new(&mut Rng::with_seed(17));
    let (m, n) = (5, 48);
    let value = |row: usize, column: usize| (row * n + column) as f32;
    (0..m * n).for_each(|at| bench.set(L0c, 32, in_result(m, at / n, at % n), value(at / n, at % n).to_bits()));
    bench.run("set_quant_pre", &[word(1.0, 0) as usize]);
    bench.run("copy_matrix_cc_to_gm", &[0, F32 as usize, 0, F32 as usize, 0, n, m, 7, 16, 0, 0, 0, 1, 0]);
    let to_bytes = QuantMode::FloatToByte as usize;
    bench.run("copy_matrix_cc_to_cbuf", &[0, U8 as usize, 0, F32 as usize, 0, n, m, 7, 16, 0, to_bytes, 0, 0, 0]);
    for (row, column) in (0..m * n).map(|at| (at / n, at % n)) {
        assert_eq!(bench.get(Gm, 32, (column / 8 * 7 + row) * 8 + column % 8), value(row, column).to_bits());
        let place = if column < 32 { row * 32 + column } else { 7 * 32 + row * 16 + column - 32 };
        assert_eq!(bench.get(L1, 8, place), value(row, column) as u32);
    }
}

#[test]
fn each_mode_converts_as_documented() {
    use QuantMode::*;
    let mut bench = Bench::new(&mut Rng::with_seed(18));
    let (float, int) = (|value: f32| (F32, value.to_bits()), |value: i32| (I32, value as u32));
    let half = |value| (F16, u32::from(f16::from_f32(value).to_bits()));
    type Element = (ElementType, u32);
    let cases: [(QuantMode, u64, usize, Element, Element); 12] = [
        (None, 0, 1, float(-3.0), float(0.0)),
        (None, 0, 1, int(-3), int(0)),
        (FloatToHalf, 0, 0, float(2049.0), half(2048.0)),
        (FloatToHalf, 0, 0, float(1e6), half(f32::INFINITY)),
        (FloatToBfloat, 0, 0, float(259.0), (Bf16, 260f32.to_bits() >> 16)),
        (IntToHalf, word(0.5 + 1.0 / 4096.0, 0), 0, int(-4001), half(-2000.5)),
        (TableIntToHalf, word(0.25, 0) | 1 << 36 | 1 << 32, 0, int(1 << 20), half(32767.0 / 4.0)),
        (IntToByte, word(0.5, -3) | SIGNED, 0, int(5), (I8, 0xff)),
        (IntToByte, word(1.0, 0) | SIGNED, 0, int(-900), (I8, 0x80)),
        (TableIntToByte, word(2.0, 10), 1, int(-5), (U8, 10)),
        (FloatToByte, word(2.0, 0), 0, float(500.0), (U8, 255)),
        (TableFloatToByte, word(2.0, 1) | SIGNED, 0, float(1.75), (I8, 5)),
    ];
    for (mode, word, relu, (from, input), (to, expected)) in cases {
        let is_table = matches!(mode, TableIntToHalf | TableIntToByte | TableFloatToByte);
        bench.run("set_quant_pre", &[if is_table { 0 } else { word as usize }]);
        bench.run("set_fpc", &[1 << 8]);
        bench.bytes(Fixpipe)[128 + 17 * 8..][..8].copy_from_slice(&word.to_le_bytes());
        bench.set(L0c, 32, in_result(1, 0, 17), input);
        bench.run(
            "copy_matrix_cc_to_gm",
            &[0, to as usize, 0, from as usize, 0, 18, 1, 18, 16, 0, mode as usize, relu, 0, 1],
        );
        assert_eq!(bench.get(Gm, to.bits(), 17), expected, "{mode:?} of {input:#x}");
    }
}

#[test]
fn a_cast_needs_its_mode() {
    let operands = [0, F16 as usize, 0, F32 as usize, 0, 16, 16, 16, 16, 0, 0, 0, 0, 1];
    assert!(Bench::new(&mut Rng::with_seed(19)).issue("copy_matrix_cc_to_gm", &operands).is_err());
}

#[test]
fn the_vector_unit_broadcasts_into_l0c_and_scales_out_of_it() {
    let mut bench = Bench::new(&mut Rng::with_seed(20));
    (0..32).for_each(|column| bench.set(Ub, 32, column, (column as i32 - 4) as u32));
    bench.run("broadcast_ub_to_cc", &[0, I32 as usize, 0, I32 as usize, 2, 1, 0, 1]);
    let (mode, factor) = (DeqMode::ByHalf as usize, usize::from(f16::from_f32(0.5).to_bits()));
    bench.run("copy_matrix_cc_to_ubuf", &[1024, F16 as usize, 0, I32 as usize, 0, 2, 1, 1, 0, 0, mode, factor, 1, 0]);
    for (row, column) in (0..16 * 32).map(|at| (at / 32, at % 32)) {
        let expected = f16::from_f32((column as f32 - 4.0).max(0.0) / 2.0);
        assert_eq!(bench.get(Ub, 16, 512 + in_result(16, row, column)), u32::from(expected.to_bits()));
    }
}
