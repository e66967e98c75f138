//! Arithmetic, conversions, comparisons and selections.

use fastrand::Rng;

use super::reference::{decode, encode, integer, interesting, is_unsigned, round, saturate, whole};
use super::{DST, Extent, LEFT, Operand, RIGHT, Unit};
use crate::ElementType::{self, *};
use crate::Fault;
use crate::vector::Rounding;

const ROUNDS: usize = 24;

/// What follows the pointers among an instruction's operands.
#[derive(Clone, Copy)]
enum Form<'a> {
    Binary,
    /// With these last operands.
    Unary(&'a [u64]),
    /// With a scalar from this function and these last operands.
    Scalar(fn(&mut Rng, ElementType) -> u64, &'a [u64]),
}

/// Checks an instruction against `lane`, which is given the bits of left, right and old, and whether to saturate.
fn check(name: &str, form: Form, (from, to): (ElementType, ElementType), lane: impl Fn([u64; 3], bool) -> u64) {
    let rng = &mut Rng::with_seed(name.len() as u64 + from as u64);
    let width = (2048 / from.bits().max(to.bits())).min(128);
    for _ in 0..ROUNDS {
        let mut unit = Unit::new(rng);
        let saturates = rng.bool();
        unit.run("aicsim_saturate_arithmetic", &[saturates.into()]);
        unit.run("set_deqscale", &[encode(F16, 0.375)]);
        let Extent { repeat, enabled } =
            Extent::random(rng, &mut unit, width, if from == I4 || to == I4 { 2 } else { 1 });
        let [dst, left, right] = [(DST, to), (LEFT, from), (RIGHT, from)].map(|(offset, element)| {
            let operand = Operand::random(rng, offset, element.bits(), width);
            enabled.iter().for_each(|&lane| unit.set(operand.at(lane), operand.bits, interesting(rng, element)));
            operand
        });
        let scalar = if let Form::Scalar(scalar, _) = form { Some(scalar(rng, from)) } else { None };
        let mut expected = unit.clone();
        for repeat in enabled.chunk_by(|a, b| a.0 == b.0) {
            let before = expected.clone();
            for &place in repeat {
                let [a, b, old] = [left, right, dst].map(|operand| before.get(operand.at(place), operand.bits));
                expected.set(dst.at(place), dst.bits, lane([a, scalar.unwrap_or(b), old], saturates));
            }
        }
        let mut slots = vec![DST, to as u64, LEFT, from as u64];
        match form {
            Form::Binary => {
                slots.extend([
                    RIGHT,
                    repeat,
                    dst.block,
                    left.block,
                    right.block,
                    dst.repeat,
                    left.repeat,
                    right.repeat,
                ]);
            }
            Form::Unary(last) | Form::Scalar(_, last) => {
                slots
                    .extend(scalar.iter().chain(&[repeat, dst.block, left.block, dst.repeat, left.repeat]).chain(last));
            }
        }
        unit.run(name, &slots);
        unit.assert_same_ub(&expected, &format!("{name} {from:?} to {to:?} {slots:?}, saturating: {saturates}"));
    }
}

/// `function` also gets a way to round an intermediate result.
fn check_floats(
    name: &str,
    form: Form,
    types: (ElementType, ElementType),
    function: impl Fn([f64; 3], &dyn Fn(f64) -> f64) -> f64,
) {
    let (from, to) = types;
    check(name, form, types, |[a, b, old], saturates| {
        let rounded = |value| round(to, value, Rounding::Default, saturates);
        encode(to, rounded(function([decode(from, a), decode(from, b), decode(to, old)], &rounded)))
    });
}

fn check_integers(name: &str, form: Form, element: ElementType, function: impl Fn(i128, i128) -> i128) {
    check(name, form, (element, element), |[a, b, _], saturates| {
        let exact = function(integer(element, a), integer(element, b));
        (if saturates { saturate(element, exact) } else { exact }) as u64
    });
}

fn larger(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::max_by(a, b, f64::total_cmp) }
}

#[test]
fn float_arithmetic_is_correctly_rounded() {
    let scalar = Form::Scalar(interesting, &[]);
    for types in [(F16, F16), (F32, F32)] {
        for (suffix, form) in [("", Form::Binary), ("s", scalar)] {
            check_floats(&format!("vadd{suffix}"), form, types, |[a, b, _], _| a + b);
            check_floats(&format!("vmul{suffix}"), form, types, |[a, b, _], _| a * b);
            check_floats(&format!("vmax{suffix}"), form, types, |[a, b, _], _| larger(a, b));
            check_floats(&format!("vmin{suffix}"), form, types, |[a, b, _], _| -larger(-a, -b));
        }
        check_floats("vsub", Form::Binary, types, |[a, b, _], _| a - b);
        check_floats("vdiv", Form::Binary, types, |[a, b, _], _| a / b);
        check_floats("vaddrelu", Form::Binary, types, |[a, b, _], _| larger(a + b, 0.0));
        check_floats("vsubrelu", Form::Binary, types, |[a, b, _], _| larger(a - b, 0.0));
        check_floats("vlrelu", scalar, types, |[a, b, _], _| if a.is_sign_negative() { a * b } else { a });
        check_floats("vabs", Form::Unary(&[]), types, |[a, ..], _| a.abs());
        check_floats("vrelu", Form::Unary(&[]), types, |[a, ..], _| larger(a, 0.0));
        check_floats("vsqrt", Form::Unary(&[]), types, |[a, ..], _| a.sqrt());
        check_floats("vrec", Form::Unary(&[]), types, |[a, ..], _| 1.0 / a);
        check_floats("vrsqrt", Form::Unary(&[]), types, |[a, ..], _| f64::from(1.0 / a.sqrt() as f32));
    }
}

#[test]
fn products_are_rounded_before_they_are_added() {
    for types in [(F16, F16), (F32, F32), (F16, F32)] {
        check_floats("vmla", Form::Binary, types, |[a, b, old], round| round(a * b) + old);
        check_floats("vaxpy", Form::Scalar(interesting, &[]), types, |[a, b, old], round| round(a * b) + old);
    }
    for types in [(F16, F16), (F32, F32)] {
        check_floats("vmadd", Form::Binary, types, |[a, b, old], round| round(a * old) + b);
        check_floats("vmaddrelu", Form::Binary, types, |[a, b, old], round| larger(round(a * old) + b, 0.0));
    }
}

#[test]
fn exp_and_ln_are_within_a_hair_of_correctly_rounded() {
    use crate::vector::elementary::{exp, ln};
    let edges = [0.0, -0.0, 1.0, f32::MAX, f32::MIN, f32::INFINITY, f32::NEG_INFINITY, 88.72283, 88.72284, -103.9];
    for x in (0..=u32::MAX).step_by(4099).map(f32::from_bits).chain(edges) {
        for (got, exact) in [(exp(x), f64::from(x).exp()), (ln(x), f64::from(x).ln())] {
            let near = [1.0 - 1e-10, 1.0 + 1e-10].map(|factor| (exact * factor) as f32);
            assert!(near.contains(&got) || (got.is_nan() && exact.is_nan()), "{x}: {got}, not {exact}");
        }
    }
    for types in [(F16, F16), (F32, F32)] {
        check_floats("vexp", Form::Unary(&[]), types, |[a, ..], _| exp(a as f32).into());
        check_floats("vln", Form::Unary(&[]), types, |[a, ..], _| ln(a as f32).into());
    }
}

#[test]
fn integer_arithmetic_wraps_unless_told_to_saturate() {
    for element in [I16, I32] {
        for (suffix, form) in [("", Form::Binary), ("s", Form::Scalar(interesting, &[]))] {
            check_integers(&format!("vadd{suffix}"), form, element, |a, b| a + b);
            check_integers(&format!("vmul{suffix}"), form, element, |a, b| a * b);
            check_integers(&format!("vmax{suffix}"), form, element, i128::max);
            check_integers(&format!("vmin{suffix}"), form, element, i128::min);
        }
        check_integers("vsub", Form::Binary, element, |a, b| a - b);
        check_integers("vaddrelu", Form::Binary, element, |a, b| (a + b).max(0));
        check_integers("vsubrelu", Form::Binary, element, |a, b| (a - b).max(0));
        check_integers("vrelu", Form::Unary(&[]), element, |a, _| a.max(0));
        check_integers("vabs", Form::Unary(&[]), element, |a, _| a.abs());
    }
}

#[test]
fn bit_operations_never_saturate() {
    let distance = |rng: &mut Rng, element: ElementType| rng.u64(0..=element.bits() as u64);
    for element in [I16, U16, I32, U32] {
        let (types, sign) = ((element, element), if is_unsigned(element) { 0 } else { 1 << (element.bits() - 1) });
        check("vand", Form::Binary, types, |[a, b, _], _| a & b);
        check("vor", Form::Binary, types, |[a, b, _], _| a | b);
        check("vnot", Form::Unary(&[]), types, |[a, ..], _| !a);
        check("vshl", Form::Scalar(distance, &[]), types, |[a, by, _], _| a & sign | a << by & !sign);
        check_integers("vshr", Form::Scalar(distance, &[0]), element, |a, by| a >> by);
        let last_out = |a: i128, by| if by > 0 && sign != 0 { a >> (by - 1) & 1 } else { 0 };
        check_integers("vshr", Form::Scalar(distance, &[1]), element, |a, by| (a >> by) + last_out(a, by));
    }
}

#[test]
fn every_conversion_rounds_as_its_mode_says() {
    use Rounding::*;
    let targets: [(_, &[_]); 9] = [
        (I4, &[F16]),
        (I8, &[F16]),
        (U8, &[F16]),
        (I16, &[F16, F32]),
        (F16, &[I4, I8, U8, I16, I32, F32]),
        (Bf16, &[I32, F32]),
        (I32, &[I16, F32, I64]),
        (F32, &[I16, F16, Bf16, I32, F32, I64]),
        (I64, &[I32, F32]),
    ];
    for (from, to) in targets.iter().flat_map(|&(from, targets)| targets.iter().map(move |&to| (from, to))) {
        let odd = ((from, to) == (F32, F16)).then_some(Odd);
        for mode in [Default, NearestEven, Down, Up, NearestAway, TowardZero].into_iter().chain(odd) {
            check("vconv", Form::Unary(&[mode as u64]), (from, to), |[bits, ..], saturates| {
                let value = decode(from, bits);
                match to {
                    F32 if from == F32 && mode != Default => encode(to, whole(value, mode) + 0.0),
                    F32 if bits == i64::MAX as u64 && matches!(mode, Down | TowardZero) => 0x5eff_ffff,
                    F16 | Bf16 | F32 => encode(to, round(to, value, mode, saturates)),
                    _ => saturate(to, whole(value, mode) as i128) as u64,
                }
            });
        }
    }
}

#[test]
fn fused_conversions_round_in_the_source_type_first() {
    let in_half = |value, saturates| round(F16, value, Rounding::Default, saturates);
    let byte = |to, value: f64| saturate(to, value.round_ties_even() as i128) as u64;
    for to in [I8, U8] {
        check("vmul", Form::Binary, (F16, to), |[a, b, _], on| byte(to, in_half(decode(F16, a) * decode(F16, b), on)));
    }
    check("vaddrelu", Form::Binary, (F16, I8), |[a, b, _], on| {
        byte(I8, larger(in_half(decode(F16, a) + decode(F16, b), on), 0.0))
    });
    check("vsubrelu", Form::Binary, (I16, I8), |[a, b, _], _| (integer(I16, a) - integer(I16, b)).clamp(0, 127) as u64);
    check_floats("vaddrelu", Form::Binary, (F32, F16), |[a, b, _], _| larger(f64::from((a + b) as f32), 0.0));
    check_floats("vconv", Form::Unary(&[0]), (I32, F16), |[a, ..], _| f64::from(a as f32 * 0.375));
    check_floats("vadddeqrelu", Form::Binary, (I32, F16), |[a, b, _], _| {
        larger(f64::from((a + b) as f32 * 0.375), 0.0)
    });
}

#[test]
fn conversions_keep_the_low_bits_when_saturation_is_off() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.put(LEFT, F16, [300.0, -129.0]);
    unit.run("aicsim_saturate_casts", &[0]);
    unit.run("vconv", &[DST, I8 as u64, LEFT, F16 as u64, 1, 1, 1, 4, 8, 0]);
    assert_eq!(unit.values(DST, I8, 2), [44.0, 127.0]);
}

#[test]
fn a_saturating_product_clamps_halves_but_not_integers() {
    let mut unit = Unit { saturates: true, ..Unit::new(&mut Rng::with_seed(1)) };
    for (element, largest, doubled) in [(F16, 65504.0, 65504.0), (I16, 32767.0, -2.0)] {
        unit.put(LEFT, element, [largest]);
        unit.run("vadd", &[DST, element as u64, LEFT, element as u64, LEFT, 1, 1, 1, 1, 8, 8, 8]);
        assert_eq!(unit.values(DST, element, 1), [doubled]);
    }
}

#[test]
fn requantising_fills_half_of_each_block() {
    let entry = |scale: f32, offset: i64, signed: u64| {
        u64::from(scale.to_bits()) | (offset as u64 & 0x1ff) << 37 | signed << 46
    };
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.put(LEFT, I16, (0..32).map(|lane| f64::from(lane * 50 - 400)));
    unit.run("aicsim_count_mask", &[32]);
    unit.run("set_deqscale", &[entry(0.5, -3, 1)]);
    unit.run("vdeq", &[DST, LEFT, 1, 1, 1, 8, 8, 0, 0]);
    (0..16).for_each(|lane| unit.set((RIGHT as usize + lane * 8) * 8, 64, entry(0.25, lane as i64, 0)));
    unit.run("set_deqscale", &[RIGHT / 32]);
    unit.run("vdeq", &[DST, LEFT, 1, 1, 1, 8, 8, 1, 1]);
    assert_eq!(unit.values(DST + 2, I8, 8), [-128.0, -128.0, -103.0, -78.0, -53.0, -28.0, -3.0, 22.0]);
    assert_eq!(unit.values(DST + 16 + 7, U8, 4), [0.0, 8.0, 21.0, 35.0]);
    assert_eq!(unit.values(DST + 48 + 10, U8, 3), [235.0, 249.0, 255.0]);
}

#[test]
fn a_repeat_sees_what_earlier_repeats_wrote() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.put(LEFT, F32, (0..256).map(f64::from));
    unit.put(DST, F32, [0.0; 64]);
    unit.run("vadd", &[DST, F32 as u64, LEFT, F32 as u64, DST, 4, 1, 1, 1, 0, 8, 0]);
    assert_eq!(unit.values(DST, F32, 2), [384.0, 388.0]);
    unit.run("vadds", &[LEFT + 256, F32 as u64, LEFT, F32 as u64, encode(F32, 0.5), 3, 1, 1, 8, 8]);
    assert_eq!(unit.values(LEFT + 768, F32, 2), [1.5, 2.5]);
}

#[test]
fn comparisons_with_a_nan_are_false() {
    let relations: [fn(&f64, &f64) -> bool; 6] =
        [f64::lt, f64::gt, f64::eq, f64::le, f64::ge, |a, b| a.partial_cmp(b).is_some_and(|order| order.is_ne())];
    let rng = &mut Rng::with_seed(2);
    for round in 0..6 * 3 * ROUNDS {
        let (relation, element) = (round % 6, [F16, F32, I32][round / 6 % 3]);
        let (bits, mut unit) = (element.bits(), Unit::new(rng));
        let (width, scalar) = (2048 / bits, rng.bool().then(|| interesting(rng, element)));
        let Extent { repeat, enabled } = Extent::random(rng, &mut unit, width, 1);
        let [left, right] = [LEFT, RIGHT].map(|offset| Operand::random(rng, offset, bits, width));
        for operand in [left, right] {
            enabled.iter().for_each(|&lane| unit.set(operand.at(lane), bits, interesting(rng, element)));
        }
        let mut expected = unit.clone();
        (0..enabled.last().map_or(0, |last| last.0 + 1) * width).for_each(|bit| expected.set(bit, 1, 0));
        for &lane in &enabled {
            let [a, b] = [unit.get(left.at(lane), bits), scalar.unwrap_or(unit.get(right.at(lane), bits))];
            let holds = relations[relation](&decode(element, a), &decode(element, b));
            expected.set(lane.0 * width + lane.1, 1, holds.into());
        }
        let (element, relation) = (element as u64, relation as u64);
        match scalar {
            Some(scalar) => {
                unit.run("vcmpvs", &[DST, LEFT, element, scalar, repeat, left.block, left.repeat, relation, 1])
            }
            None => unit.run(
                "vcmpv",
                &[DST, LEFT, element, RIGHT, repeat, left.block, right.block, left.repeat, right.repeat, relation, 1],
            ),
        }
        unit.assert_same_ub(&expected, &format!("round {round}"));
    }
}

#[test]
fn an_unmasked_comparison_covers_whole_repeats() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.put(LEFT, F32, [1.0; 64]);
    unit.run("set_vector_mask", &[0, 1]);
    unit.run("vcmpvs", &[DST, LEFT, F32 as u64, 0, 1, 1, 8, 1, 0]);
    assert_eq!(unit.get(0, 64), u64::MAX);
}

#[test]
fn selections_take_their_bits_from_a_tensor_or_the_compare_mask() {
    const BITS: u64 = 12288;
    const SPARE: u64 = BITS + 1024;
    let rng = &mut Rng::with_seed(3);
    for round in 0..3 * 2 * ROUNDS {
        let (mode, element) = (round as u64 % 3, [F16, F32][round / 3 % 2]);
        let (bits, mut unit) = (element.bits(), Unit::new(rng));
        let (width, scalar) = (2048 / bits, interesting(rng, element));
        let Extent { repeat, enabled } = Extent::random(rng, &mut unit, width, 1);
        let [dst, left, right] = [DST, LEFT, RIGHT].map(|offset| Operand::random(rng, offset, bits, width));
        unit.set(SPARE as usize * 8, 64, if mode == 1 { scalar } else { BITS });
        let mut expected = unit.clone();
        for &lane in &enabled {
            let chosen = unit.get(BITS as usize * 8 + lane.0 * width * usize::from(mode > 0) + lane.1, 1) == 1;
            let second = if mode == 1 { scalar } else { unit.get(right.at(lane), bits) };
            expected.set(dst.at(lane), bits, if chosen { unit.get(left.at(lane), bits) } else { second });
        }
        let rest = [repeat, dst.block, left.block, right.block, dst.repeat, left.repeat, right.repeat, mode];
        let mut by_register = unit.clone();
        unit.run("aicsim_select", &[&[DST, element as u64, BITS, LEFT, RIGHT, scalar], &rest[..]].concat());
        unit.assert_same_ub(&expected, &format!("round {round}"));
        by_register.run("set_cmpmask", &[if mode == 0 { BITS } else { SPARE }]);
        by_register
            .run("vsel", &[&[DST, element as u64, LEFT, if mode == 1 { BITS } else { RIGHT }], &rest[..]].concat());
        by_register.assert_same_ub(&expected, &format!("round {round}, by register"));
    }
}

#[test]
fn the_compare_mask_keeps_a_comparison() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.put(LEFT, F16, (0..128).map(f64::from));
    unit.put(RIGHT, F16, [70.0; 128]);
    unit.run("set_vector_mask", &[u64::MAX, !1]);
    unit.run("vcmp", &[LEFT, F16 as u64, RIGHT, 1, 1, 0]);
    unit.run("get_cmpmask", &[DST]);
    assert_eq!([unit.get(0, 64), unit.get(64, 64)], [!1, 0x3f]);
}

#[test]
fn types_that_an_instruction_lacks_are_refused() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    for (name, element) in [("vadd", Bf16), ("vadd", I8), ("vdiv", I32), ("vand", F32)] {
        let slots = [DST, element as u64, LEFT, element as u64, RIGHT, 1, 1, 1, 1, 8, 8, 8];
        assert_eq!(unit.plan(name, &slots).err(), Some(Fault::BadElementType(element)));
    }
}
