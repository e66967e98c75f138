//! The matrix product.

use fastrand::Rng;
use half::{bf16, f16};
use pulp::Arch;

use super::Bench;
use super::load::{in_left, in_right};
use crate::ElementType::{self, Bf16, F16, F32, I4, I8, I32, U8};
use crate::Memory::{Bias, L0a, L0b, L0c, L1};
use crate::cube::product::{Gemm, Operand, Rounding};

/// Where element (`row`, `column`) of a result with `m` rows lies.
pub(super) fn in_result(m: usize, row: usize, column: usize) -> usize {
    (column / 16 * m.next_multiple_of(16) + row) * 16 + column % 16
}

/// The bits of a random element, and its value.
fn random(element: ElementType, rng: &mut Rng) -> (u32, f32) {
    let (real, whole) = (rng.f32() * 4.0 - 2.0, rng.i8(..));
    match element {
        F16 => (f16::from_f32(real).to_bits().into(), f16::from_f32(real).to_f32()),
        Bf16 => (bf16::from_f32(real).to_bits().into(), bf16::from_f32(real).to_f32()),
        I8 | I32 => (whole as u32, whole.into()),
        U8 => (whole as u32, (whole as u8).into()),
        I4 => ((whole >> 4) as u32, (whole >> 4).into()),
        _ => (real.to_bits(), real),
    }
}

#[test]
fn ragged_products_match_a_sum_in_the_order_of_k() {
    let mut rng = Rng::with_seed(10);
    for (left, right, sum) in
        [(F16, F16, F32), (Bf16, Bf16, F32), (F32, F32, F32), (I8, I8, I32), (U8, I8, I32), (I4, I4, I32)]
    {
        for (is_vector, from_bias, from_zero) in [(false, 0, 1), (false, 1, 0), (false, 0, 0), (true, 0, 0)] {
            let mut bench = Bench::new(&mut rng);
            let m = if is_vector { 1 } else { rng.usize(2..48) };
            let (n, k) = (rng.usize(1..48), rng.usize(1..8000 / left.bits().max(8)));
            let mut fill = |memory, element: ElementType, count, place: &dyn Fn(usize) -> usize| -> Vec<f32> {
                let mut one = |at| {
                    let (bits, value) = random(element, &mut rng);
                    bench.set(memory, element.bits(), place(at), bits);
                    value
                };
                (0..count).map(&mut one).collect()
            };
            let depth = k.div_ceil(256 / left.bits());
            let a = fill(L0a, left, m * k, &|at| if is_vector { at } else { in_left(left, depth, at / k, at % k) });
            let b = fill(L0b, right, k * n, &|at| in_right(right, n, at / n, at % n));
            let c = fill(L0c, sum, m * n, &|at| in_result(m, at / n, at % n));
            let bias = fill(Bias, sum, n, &|at| at);
            bench.run(
                "mad",
                &[0, sum as usize, 0, left as usize, 0, right as usize, m, k, n, 0, 0, from_bias, from_zero],
            );
            for (row, column) in (0..m * n).map(|at| (at / n, at % n)) {
                let start = [c[row * n + column], bias[column], 0.0][from_bias + 2 * from_zero];
                let pairs = (0..k).map(|at| (a[row * k + at], b[at * n + column]));
                let expected = match sum {
                    F32 => pairs.fold(start, |sum, (a, b)| a.mul_add(b, sum)).to_bits(),
                    _ => pairs.fold(start as i32, |sum, (a, b)| sum + a as i32 * b as i32) as u32,
                };
                assert_eq!(bench.get(L0c, 32, in_result(m, row, column)), expected, "{left:?} {m}x{n}x{k}");
            }
        }
    }
}

#[test]
fn every_instruction_set_gives_the_same_bits_even_for_noise() {
    let mut arches = vec![Arch::Scalar, Arch::new()];
    #[cfg(target_arch = "x86_64")]
    arches.extend(pulp::x86::V3::try_new().map(Arch::V3));
    let mut bench = Bench::new(&mut Rng::with_seed(11));
    let [left, right, start] = bench.local.several([L0a, L0b, L0c]);
    for element in [F16, Bf16, F32] {
        let results = arches.iter().map(|&arch| {
            let mut result = start[..6 * 1024].to_vec();
            let operand = |bytes| Operand { bytes, element, rounding: Rounding::None };
            let task = Gemm {
                left: operand(left),
                right: operand(right),
                left_stride: 2,
                left_is_vector: false,
                indices: None,
                bands: 2,
                strips: 3,
                k: 11,
                result: &mut result,
                result_element: F32,
                accumulates: true,
                saturates: false,
            };
            task.run(arch);
            result
        });
        assert!(results.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]), "{element:?}");
    }
}

/// Multiplies one element by one.
fn times_one(bench: &mut Bench, element: ElementType, bits: u32, one: u32) -> f32 {
    bench.set(L0a, element.bits(), 0, bits);
    bench.set(L0b, element.bits(), 0, one);
    bench.run("mad", &[0, F32 as usize, 0, element as usize, 0, element as usize, 1, 1, 1, 0, 0, 0, 1]);
    f32::from_bits(bench.get(L0c, 32, 0))
}

#[test]
fn halves_of_every_class_widen_exactly() {
    let mut bench = Bench::new(&mut Rng::with_seed(12));
    for bits in [0x0001, 0x83ff, 0x0400, 0x3555, 0xfbff, 0x7c00, 0xfc00] {
        assert_eq!(times_one(&mut bench, F16, bits.into(), 0x3c00), f16::from_bits(bits).to_f32());
    }
    assert!(times_one(&mut bench, F16, 0x7c01, 0x3c00).is_nan());
}

#[test]
fn hf32_keeps_eleven_bits_and_breaks_ties_as_set() {
    let mut bench = Bench::new(&mut Rng::with_seed(13));
    let (one, tie) = (1f32.to_bits(), 1.0 + 0.5 / 2048.0f32);
    assert_eq!(times_one(&mut bench, F32, tie.to_bits(), one), tie);
    bench.run("aicsim_set_hf32", &[1]);
    assert_eq!(times_one(&mut bench, F32, tie.to_bits(), one), 1.0);
    bench.run("aicsim_set_hf32_ties_away", &[1]);
    assert_eq!(times_one(&mut bench, F32, tie.to_bits(), one), 1.0 + 1.0 / 2048.0);
}

#[test]
fn sparse_weights_meet_the_columns_that_their_indices_name() {
    let mut rng = Rng::with_seed(14);
    let mut bench = Bench::new(&mut rng);
    let (n, k) = (32, 128);
    let mut columns = vec![0; n * k / 2];
    for (column, four) in (0..n * k / 4).map(|at| (at % n, at / n)) {
        let first = rng.usize(..3);
        let second = rng.usize(first + 1..4);
        let place = in_right(I8, n, 2 * four, column);
        bench.set(L1, 4, 2 * 8192 + place / 2, (first | (second - 1) << 2) as u32);
        columns[place..][..2].copy_from_slice(&[4 * four + first, 4 * four + second]);
    }
    bench.run("load_cbuf_to_cb_sp", &[1024, 0, 8192, 0, 4]);
    bench.run("mad_sp", &[0, I32 as usize, 0, I8 as usize, 1024, I8 as usize, 16, k, n, 0, 0, 0, 1]);
    for (row, column) in (0..16 * n).map(|at| (at / n, at % n)) {
        let mut term = |place| {
            i32::from(bench.get(L1, 8, place) as i8)
                * i32::from(bench.get(L0a, 8, in_left(I8, 4, row, columns[place])) as i8)
        };
        let expected: i32 = (0..k / 2).map(|at| term(in_right(I8, n, at, column))).sum();
        assert_eq!(bench.get(L0c, 32, in_result(16, row, column)) as i32, expected);
    }
}

#[test]
fn only_products_of_ten_fractals_or_more_need_no_barrier() {
    let mut bench = Bench::new(&mut Rng::with_seed(15));
    let mut follows = |m, n| bench.run("mad", &[0, F32 as usize, 0, 0, 0, 0, m, 16, n, 0, 0, 0, 0]).follows_own_pipe;
    assert_eq!([follows(48, 48), follows(32, 80)], [false, true]);
}
