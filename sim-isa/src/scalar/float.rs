//! Floating-point instructions in half, single and double precision.
//!
//! Every value is exact as a double, and for the basic operations rounding to nearest through a double gives the same
//! result as rounding once. So the host does those. The rest is worked out in software, in quadruple precision.

use std::cmp::Ordering;

use half::f16;
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use super::code::MicroOp;
use super::decode::{FIRST_FLOAT, field};
use super::opcode::Opcode;

/// Where `fcsr` holds the dynamic rounding mode.
pub(super) const ROUNDING_SHIFT: u8 = 5;
/// The rounding field that defers to `fcsr`.
pub(super) const DYNAMIC_ROUNDING: u32 = 7;
/// The rounding modes, in the order of their encodings.
const MODES: [Round; 5] = [
    Round::NearestTiesToEven,
    Round::TowardZero,
    Round::TowardNegative,
    Round::TowardPositive,
    Round::NearestTiesToAway,
];

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Precision {
    Single,
    Double,
    Half,
}

impl Precision {
    #[inline(always)]
    pub fn from_field(field: u32) -> Option<Self> {
        [Self::Single, Self::Double, Self::Half].get(field as usize).copied()
    }

    #[inline(always)]
    const fn sign_bit(self) -> u64 {
        [1 << 31, 1 << 63, 1 << 15][self as usize]
    }

    /// The bits of a register above the value.
    #[inline(always)]
    const fn box_bits(self) -> u64 {
        [u64::MAX << 32, 0, u64::MAX << 16][self as usize]
    }

    #[inline(always)]
    const fn canonical_nan(self) -> u64 {
        self.boxed([0x7fc0_0000, 0x7ff8 << 48, 0x7e00][self as usize])
    }

    /// The register that holds the value with these `bits`.
    #[inline(always)]
    pub const fn boxed(self, bits: u64) -> u64 {
        bits | self.box_bits()
    }

    /// `register`, or NaN if it holds a wider value.
    #[inline(always)]
    const fn checked(self, register: u64) -> u64 {
        if self.boxed(register) == register { register } else { self.canonical_nan() }
    }

    #[inline(always)]
    fn read(self, register: u64) -> f64 {
        match self {
            Self::Single => f32::from_bits(Self::Single.checked(register) as u32).into(),
            Self::Double => f64::from_bits(register),
            Self::Half => f16::from_bits(Self::Half.checked(register) as u16).to_f64(),
        }
    }

    /// Rounds to nearest, with ties to even. A half is rounded through a single.
    #[inline(always)]
    fn nearest(self, value: f64) -> u64 {
        match self {
            _ if value.is_nan() => self.canonical_nan(),
            Self::Single => self.boxed((value as f32).to_bits().into()),
            Self::Double => value.to_bits(),
            Self::Half => self.boxed(f16::from_f32(value as f32).to_bits().into()),
        }
    }

    fn rounded(self, value: Quad, mode: Round) -> u64 {
        let loses_bits = &mut false;
        let bits = match self {
            _ if value.is_nan() => return self.canonical_nan(),
            Self::Single => Single::to_bits(value.convert_r(mode, loses_bits).value),
            Self::Double => Double::to_bits(value.convert_r(mode, loses_bits).value),
            Self::Half => Half::to_bits(value.convert_r(mode, loses_bits).value),
        };
        self.boxed(bits as u64)
    }

    /// The one-hot result of `fclass`.
    fn classify(self, register: u64) -> u64 {
        let bits = self.checked(register);
        let smallest_normal = [f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE, f16::MIN_POSITIVE.into()][self as usize];
        let steps_from_zero = match self.read(register).abs() {
            value if value.is_nan() => {
                return if bits & self.canonical_nan() == self.canonical_nan() { 1 << 9 } else { 1 << 8 };
            }
            0.0 => 0,
            value if value < smallest_normal => 1,
            value if value.is_finite() => 2,
            _ => 3,
        };
        if bits & self.sign_bit() == 0 { 1 << 4 << steps_from_zero } else { 1 << 3 >> steps_from_zero }
    }
}

/// The result of a floating-point instruction, or `None` if its rounding mode does not exist.
pub(super) fn execute(op: &MicroOp, registers: &[u64; 256], float_control: u8) -> Option<u64> {
    use Opcode::*;
    let precision = Precision::from_field(field(op.word, 25, 2))?;
    // Where this field is no rounding mode it is 0 to 2, and so valid as one.
    let mode = match field(op.word, 12, 3) {
        DYNAMIC_ROUNDING => *MODES.get(usize::from(float_control >> ROUNDING_SHIFT))?,
        fixed => *MODES.get(fixed as usize)?,
    };
    let to_nearest = mode == Round::NearestTiesToEven;
    let (first, second) = (registers[op.first as usize], registers[op.second as usize]);
    let (a, b) = (precision.read(first), precision.read(second));
    let other_type = field(op.word, 20, 2);
    let with_sign = |sign: u64| precision.checked(first) & !precision.sign_bit() | sign & precision.sign_bit();
    Some(match op.opcode {
        Fadd if to_nearest => precision.nearest(a + b),
        Fsub if to_nearest => precision.nearest(a - b),
        Fmul if to_nearest => precision.nearest(a * b),
        Fdiv if to_nearest => precision.nearest(a / b),
        Fsqrt if to_nearest => precision.nearest(a.sqrt()),
        Fsqrt => precision.rounded(square_root(a), mode),
        Fsgnj => with_sign(precision.checked(second)),
        Fsgnjn => with_sign(!precision.checked(second)),
        Fsgnjx => with_sign(precision.checked(first) ^ precision.checked(second)),
        Fmin => precision.nearest(extreme(a, b, Ordering::Less)),
        Fmax => precision.nearest(extreme(a, b, Ordering::Greater)),
        Fle => u64::from(a <= b),
        Flt => u64::from(a < b),
        Feq => u64::from(a == b),
        Fclass => precision.classify(first),
        FmvToInteger if first & precision.sign_bit() == 0 => first & !precision.box_bits(),
        FmvToInteger | FmvFromInteger => precision.boxed(first),
        FcvtFloat => {
            let source = Precision::from_field(other_type)?;
            let rounds_twice = (source, precision) == (Precision::Double, Precision::Half);
            let value = source.read(first);
            if to_nearest && !rounds_twice { precision.nearest(value) } else { precision.rounded(quad(value), mode) }
        }
        FcvtToInteger => to_integer(a, other_type, mode),
        FcvtFromInteger => {
            let value: i128 = [(first as i32).into(), (first as u32).into(), (first as i64).into(), first.into()]
                [other_type as usize];
            if to_nearest && value.unsigned_abs() < 1 << f64::MANTISSA_DIGITS {
                precision.nearest(value as i64 as f64)
            } else {
                precision.rounded(Quad::from_i128(value).value, mode)
            }
        }
        opcode => {
            let c = precision.read(registers[usize::from(FIRST_FLOAT) + field(op.word, 27, 5) as usize]);
            precision.rounded(arithmetic(opcode, [a, b, c], mode), mode)
        }
    })
}

/// Whether `op` has made an infinity or a NaN from finite operands.
#[inline(always)]
pub(super) fn overflows(op: &MicroOp, registers: &[u64; 256], result: u64) -> bool {
    use Opcode::*;
    let is_finite = |low, register: u64| {
        let exponent = [0x7f80_0000, 0x7ff << 52, 0x7c00, 1 << 63][field(op.word, low, 2) as usize];
        register & exponent != exponent
    };
    let operands = || [op.first, op.second].map(|register| registers[register as usize]);
    !is_finite(25, result)
        && match op.opcode {
            Fadd | Fsub | Fmul | Fdiv => operands().into_iter().all(|operand| is_finite(25, operand)),
            Fsqrt => is_finite(25, operands()[0]),
            FcvtFloat => is_finite(20, operands()[0]),
            FcvtFromInteger => true,
            _ => false,
        }
}

fn quad(value: f64) -> Quad {
    Double::from_bits(value.to_bits().into()).convert(&mut false).value
}

/// A value that rounds in `mode` to any narrower format as the exact result would.
#[cold]
fn arithmetic(opcode: Opcode, operands: [f64; 3], mode: Round) -> Quad {
    let [a, b, c] = operands.map(quad);
    let compute = |mode| -> StatusAnd<Quad> {
        match opcode {
            Opcode::Fadd => a.add_r(b, mode),
            Opcode::Fsub => a.sub_r(b, mode),
            Opcode::Fmul => a.mul_r(b, mode),
            Opcode::Fdiv => a.div_r(b, mode),
            // The product of two doubles is exact here.
            Opcode::Fmadd => (a * b).value.add_r(c, mode),
            Opcode::Fmsub => (a * b).value.sub_r(c, mode),
            Opcode::Fnmsub => (-a * b).value.add_r(c, mode),
            Opcode::Fnmadd => (-a * b).value.sub_r(c, mode),
            _ => unreachable!("{opcode:?} is not floating-point arithmetic"),
        }
    };
    let truncated = compute(Round::TowardZero);
    if truncated.status.contains(Status::INEXACT) {
        // Rounding to odd keeps the result off every boundary of the narrower formats.
        Quad::from_bits(truncated.value.to_bits() | 1)
    } else {
        // The mode decides the sign of an exact zero.
        compute(mode).value
    }
}

/// As [`arithmetic`], for a square root: the nearest double, nudged towards the exact root.
#[cold]
fn square_root(value: f64) -> Quad {
    let root = quad(value.sqrt());
    match (root * root).value.partial_cmp(&quad(value)) {
        Some(Ordering::Less) => root.next_up().value,
        Some(Ordering::Greater) => root.next_down().value,
        _ => root,
    }
}

/// The one of two values that is further in the `wanted` direction. A NaN loses, and -0 is below +0.
fn extreme(a: f64, b: f64, wanted: Ordering) -> f64 {
    if b.is_nan() || !a.is_nan() && a.total_cmp(&b) == wanted { a } else { b }
}

/// Converts with saturation to `i32`, `u32`, `i64` or `u64`, in that order. A NaN counts as too large.
fn to_integer(value: f64, integer_type: u32, mode: Round) -> u64 {
    let whole = match mode {
        _ if value.is_nan() => f64::INFINITY,
        Round::NearestTiesToEven => value.round_ties_even(),
        Round::TowardZero => value,
        Round::TowardNegative => value.floor(),
        Round::TowardPositive => value.ceil(),
        Round::NearestTiesToAway => value.round(),
    };
    match integer_type {
        0 => whole as i32 as u64,
        1 => whole as u32 as i32 as u64,
        2 => whole as i64 as u64,
        _ => whole as u64,
    }
}
