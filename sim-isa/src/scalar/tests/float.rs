use super::*;

const SINGLE: u32 = 0;
const DOUBLE: u32 = 1 << 25;
const HALF: u32 = 2 << 25;
const DYNAMIC: u32 = 7 << 12;
const FRM: i32 = 2;
const SINGLE_NAN: u64 = u64::MAX << 32 | 0x7fc0_0000;

fn single(value: f32) -> u64 {
    u64::MAX << 32 | u64::from(value.to_bits())
}

fn half(bits: u16) -> u64 {
    u64::MAX << 16 | u64::from(bits)
}

/// The destination of `word`, with its sources taken from the argument registers in order.
fn evaluate(word: u32, arguments: &[u64]) -> u64 {
    let to_integer = encode(FmvToInteger, A0, [A0, 0], 0) | DOUBLE;
    let words = if shapes(&[word])[0].writes == Some(A0) { &[word][..] } else { &[word, to_integer] };
    result_of(words, arguments)
}

fn binary(opcode: Opcode, precision: u32) -> u32 {
    encode(opcode, A0, [A0, A1], 0) | precision
}

/// `other_type` is the source precision or the integer type of a conversion.
fn unary(opcode: Opcode, precision: u32, other_type: u8) -> u32 {
    encode(opcode, A0, [A0, other_type], 0) | precision
}

fn fused(opcode: Opcode, precision: u32) -> u32 {
    binary(opcode, precision) | u32::from(A2) << 27
}

/// The results to nearest even, towards zero, down, up and to nearest away.
fn in_each_mode(word: u32, arguments: &[u64]) -> [u64; 5] {
    [0, 1, 2, 3, 4].map(|mode| evaluate(word | mode << 12, arguments))
}

#[test]
fn ties_round_by_the_mode() {
    let (one, above) = (single(1.0), single(1.0f32.next_up()));
    assert_eq!(in_each_mode(binary(Fadd, SINGLE), &[one, single(f32::EPSILON / 2.0)]), [one, one, one, above, above]);
    let (one, below) = (half(0xbc00), half(0xbc01));
    assert_eq!(in_each_mode(binary(Fsub, HALF), &[one, half(0x1000)]), [one, one, below, one, below]);
    let halved = in_each_mode(binary(Fmul, DOUBLE), &[1, 0.5f64.to_bits()]);
    assert_eq!(halved, [0, 0, 0, 1, 1]);
}

#[test]
fn a_remainder_beyond_quadruple_precision_still_rounds() {
    let one = 1f64.to_bits();
    assert_eq!(in_each_mode(binary(Fadd, DOUBLE), &[one, 1]), [one, one, one, one + 1, one]);
    assert_eq!(in_each_mode(binary(Fsub, DOUBLE), &[one, 1]), [one, one - 1, one - 1, one, one]);
}

#[test]
fn quotients_and_roots_round_by_the_mode() {
    let third = single(1.0 / 3.0);
    let quotients = in_each_mode(binary(Fdiv, SINGLE), &[single(1.0), single(3.0)]);
    assert_eq!(quotients, [third, third - 1, third - 1, third, third]);
    let root = |value: f64| in_each_mode(unary(Fsqrt, DOUBLE, 0), &[value.to_bits()]);
    let (two, three) = (2f64.sqrt().to_bits(), 3f64.sqrt().to_bits());
    assert_eq!(root(2.0), [two, two - 1, two - 1, two, two]);
    assert_eq!(root(3.0), [three, three, three, three + 1, three]);
    assert_eq!(root(9.0), [3f64.to_bits(); 5]);
    assert_eq!(root(-0.0), [(-0f64).to_bits(); 5]);
    assert_eq!(root(f64::INFINITY), [f64::INFINITY.to_bits(); 5]);
}

#[test]
fn overflow_and_exact_zero_follow_the_mode() {
    let (largest, infinity) = (half(0x7bff), half(0x7c00));
    assert_eq!(in_each_mode(binary(Fadd, HALF), &[largest; 2]), [infinity, largest, largest, infinity, infinity]);
    assert_eq!(in_each_mode(binary(Fsub, SINGLE), &[single(1.0); 2]), [0.0, 0.0, -0.0, 0.0, 0.0].map(single));
}

#[test]
fn fused_forms_round_once() {
    let operands = [2.0, 3.0, 1.0].map(single);
    let results = [Fmadd, Fmsub, Fnmsub, Fnmadd].map(|opcode| evaluate(fused(opcode, SINGLE), &operands));
    assert_eq!(results, [7.0, 5.0, -5.0, -7.0].map(single));
    let operands = [1.0 + f64::EPSILON, 1.0 - f64::EPSILON, 1.0].map(f64::to_bits);
    assert_eq!(evaluate(fused(Fmsub, DOUBLE), &operands), (-f64::EPSILON * f64::EPSILON).to_bits());
}

#[test]
fn every_nan_result_is_canonical() {
    let payload = u64::MAX << 32 | 0xff80_1234;
    assert_eq!(in_each_mode(binary(Fadd, SINGLE), &[payload, single(1.0)]), [SINGLE_NAN; 5]);
    assert_eq!(in_each_mode(binary(Fdiv, DOUBLE), &[0, 0]), [0x7ff8 << 48; 5]);
    assert_eq!(in_each_mode(unary(Fsqrt, HALF, 0), &[half(0xbc00)]), [half(0x7e00); 5]);
    assert_eq!(evaluate(fused(Fmadd, SINGLE), &[0.0, f32::INFINITY, 1.0].map(single)), SINGLE_NAN);
    assert_eq!(evaluate(unary(FcvtFloat, DOUBLE, 0), &[payload]), 0x7ff8 << 48);
}

#[test]
fn a_value_that_is_not_boxed_is_nan_except_to_moves() {
    let bare = u64::from(1f32.to_bits());
    assert_eq!(evaluate(binary(Fmul, SINGLE), &[bare, single(1.0)]), SINGLE_NAN);
    assert_eq!(evaluate(binary(Fsgnj, SINGLE), &[bare, single(1.0)]), SINGLE_NAN);
    assert_eq!(evaluate(unary(FmvToInteger, SINGLE, 0), &[1 << 40 | bare]), bare);
    assert_eq!(evaluate(unary(FmvToInteger, HALF, 0), &[0x8001]), half(0x8001));
    assert_eq!(evaluate(unary(FmvFromInteger, HALF, 0), &[0x1234_7c01]), half(0x7c01));
}

#[test]
fn signs_are_injected_without_touching_the_rest() {
    let results = [Fsgnj, Fsgnjn, Fsgnjx].map(|opcode| evaluate(binary(opcode, HALF), &[half(0xfc01), half(0x8000)]));
    assert_eq!(results, [0xfc01, 0x7c01, 0x7c01].map(half));
}

#[test]
fn extremes_skip_nans_and_order_zeros() {
    let both = |a, b| [Fmin, Fmax].map(|opcode| evaluate(binary(opcode, SINGLE), &[single(a), single(b)]));
    assert_eq!(both(0.0, -0.0), [-0.0, 0.0].map(single));
    assert_eq!(both(-0.0, 0.0), [-0.0, 0.0].map(single));
    assert_eq!(both(f32::NAN, 2.0), [single(2.0); 2]);
    assert_eq!(both(2.0, -f32::NAN), [single(2.0); 2]);
    assert_eq!(both(-f32::NAN, -f32::NAN), [SINGLE_NAN; 2]);
}

#[test]
fn comparisons_are_false_on_nan() {
    let all =
        |a: f64, b: f64| [Flt, Fle, Feq].map(|opcode| evaluate(binary(opcode, DOUBLE), &[a, b].map(f64::to_bits)));
    assert_eq!([all(1.0, 2.0), all(-0.0, 0.0), all(f64::NAN, f64::NAN)], [[1, 1, 0], [0, 1, 1], [0, 0, 0]]);
}

#[test]
fn each_class_has_its_bit() {
    let halves = [0xfc00, 0x8400, 0x83ff, 0x8000, 0, 1, 0x7bff, 0x7c00, 0x7c01, 0xfe00];
    for (class, bits) in halves.into_iter().enumerate() {
        assert_eq!(evaluate(unary(Fclass, HALF, 0), &[half(bits)]), 1 << class, "{bits:#x}");
    }
}

#[test]
fn conversions_to_integers_round_and_saturate() {
    let rounded = |value| in_each_mode(unary(FcvtToInteger, SINGLE, 2), &[single(value)]).map(u64::cast_signed);
    assert_eq!([rounded(2.5), rounded(-2.5)], [[2, 2, 2, 3, 3], [-2, -2, -3, -2, -3]]);
    let each_type = |value| [0, 1, 2, 3].map(|to| evaluate(unary(FcvtToInteger, SINGLE, to), &[single(value)]) as i64);
    assert_eq!(each_type(1e30), [i32::MAX.into(), -1, i64::MAX, -1]);
    assert_eq!(each_type(-f32::NAN), each_type(1e30));
    assert_eq!(each_type(-1e30), [i32::MIN.into(), 0, i64::MIN, 0]);
}

#[test]
fn conversions_to_floats_round_once() {
    let each_type = [0, 1, 2, 3].map(|from| evaluate(unary(FcvtFromInteger, DOUBLE, from), &[u64::MAX]));
    assert_eq!(each_type, [-1.0, u32::MAX.into(), -1.0, u64::MAX as f64].map(f64::to_bits));
    let (low, high) = (single((1u64 << 60) as f32), single((1u64 << 60) as f32) + 1);
    let just_above_a_tie = 1 << 60 | 1 << 36 | 1;
    assert_eq!(in_each_mode(unary(FcvtFromInteger, SINGLE, 2), &[just_above_a_tie]), [high, low, low, high, high]);
    let just_above_a_tie = (1.0 + 1.0 / 2048f64).next_up().to_bits();
    let expected = [0x3c01, 0x3c00, 0x3c00, 0x3c01, 0x3c01].map(half);
    assert_eq!(in_each_mode(unary(FcvtFloat, HALF, 1), &[just_above_a_tie]), expected);
}

#[test]
fn the_dynamic_mode_comes_from_the_control_register() {
    let convert = unary(FcvtToInteger, SINGLE, 0) | DYNAMIC;
    let results = [0, 3].map(|mode| result_of(&[encode(Csrrwi, 0, [mode, 0], FRM), convert], &[single(2.25)]));
    assert_eq!(results, [2, 3]);
    assert_eq!(Machine::new(&[encode(Csrrwi, 0, [5, 0], FRM), convert], &[]).run(), Stop::Illegal(Some(convert)));
}

#[test]
fn the_control_register_is_also_its_two_fields() {
    let set_up = [encode(Csrrw, 0, [A0, 0], 3), encode(Csrrci, 0, [4, 0], FRM), encode(Csrrs, 0, [A1, 0], 1)];
    let read = |csr| result_of(&[&set_up[..], &[encode(Csrrs, A0, [0, 0], csr)]].concat(), &[0x1e1, 0x22]);
    assert_eq!([1, 2, 3].map(read), [3, 3, 0x63]);
}
