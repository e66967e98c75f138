//! Single numbers, and their bytes in each type.

use std::fmt;

use half::{bf16, f16};
use sim_core::input::parse_integer;
use sim_isa::ElementType;

/// A number of any type, held exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A whole number or a truth value.
    Integer(i128),
    /// A floating-point number.
    Float(f64),
}

impl Number {
    /// Parses `12`, `0x1f`, `0.5`, `1e-3`, `inf`, `nan`, `true` or `false`.
    pub fn parse(text: &str) -> Option<Self> {
        match text {
            "true" => Some(Self::Integer(1)),
            "false" => Some(Self::Integer(0)),
            _ => parse_integer(text).map(Self::Integer).or_else(|| {
                let value: f64 = text.parse().ok()?;
                let overflowed = value.is_infinite() && text.contains(|letter: char| letter.is_ascii_digit());
                (!overflowed).then_some(Self::Float(value))
            }),
        }
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// The same value as an integer, if it is whole.
    pub fn whole(self) -> Option<i128> {
        match self {
            Self::Integer(value) => Some(value),
            Self::Float(value) => (value.fract() == 0.0).then_some(value as i128),
        }
    }
}

impl fmt::Display for Number {
    /// Gives a value that came from a narrow type no more digits than an `f32` needs.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let text = match *self {
            Self::Integer(value) => value.to_string(),
            Self::Float(value) if f64::from(value as f32) == value => format!("{:?}", value as f32),
            Self::Float(value) => format!("{value:?}"),
        };
        formatter.pad(text.strip_suffix(".0").unwrap_or(&text))
    }
}

/// A type of number that parameters, buffers and files can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// A type that instructions take.
    Element(ElementType),
    /// A `double`.
    Double,
}

impl From<ElementType> for Scalar {
    fn from(element: ElementType) -> Self {
        Self::Element(element)
    }
}

impl Scalar {
    /// The types that a buffer can have.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        ElementType::ALL.into_iter().filter(|element| element.bits() >= 8).map(Self::Element).chain([Self::Double])
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        self.range().is_none()
    }

    /// Its size.
    pub fn bytes(self) -> usize {
        match self {
            Self::Element(element) => element.bytes(),
            Self::Double => 8,
        }
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Element(element) => element.name(),
            Self::Double => "f64",
        }
    }

    /// The least and the greatest value of an integer type.
    fn range(self) -> Option<(i128, i128)> {
        use ElementType::*;
        match self {
            Self::Element(Bool) => Some((0, 1)),
            Self::Element(unsigned @ (U8 | U16 | U32 | U64)) => Some((0, (1 << unsigned.bits()) - 1)),
            Self::Element(signed @ (I4 | I8 | I16 | I32 | I64)) => {
                Some((-1 << (signed.bits() - 1), (1 << (signed.bits() - 1)) - 1))
            }
            Self::Element(F16 | Bf16 | F32) | Self::Double => None,
        }
    }

    /// Stores `number` in `bytes`. A float is rounded, but a value that does not fit is refused.
    pub fn write(self, number: Number, bytes: &mut [u8]) -> anyhow::Result<()> {
        let value = number.to_f64();
        let bits = match (self, self.range()) {
            (_, Some((least, most))) => {
                let fitting = number.whole().filter(|whole| (least..=most).contains(whole));
                let name = self.name();
                fitting.ok_or_else(|| {
                    anyhow::anyhow!("{number} does not fit {name}, which holds whole numbers from {least} to {most}")
                })? as u64
            }
            (Self::Element(ElementType::F16), _) => f16::from_f64(value).to_bits().into(),
            (Self::Element(ElementType::Bf16), _) => bf16::from_f64(value).to_bits().into(),
            (Self::Element(_), _) => (value as f32).to_bits().into(),
            (Self::Double, _) => value.to_bits(),
        };
        bytes.copy_from_slice(&bits.to_le_bytes()[..self.bytes()]);
        let overflowed = value.is_finite() && self.read(bytes).to_f64().is_infinite();
        anyhow::ensure!(!overflowed, "{number} is too large for {}", self.name());
        Ok(())
    }

    /// The number in `bytes`.
    pub fn read(self, bytes: &[u8]) -> Number {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * bytes.len();
        match (self, self.range()) {
            (_, Some((0, _))) => Number::Integer(bits.into()),
            (_, Some(_)) => Number::Integer(((bits << unused) as i64 >> unused).into()),
            (Self::Element(ElementType::F16), _) => Number::Float(f16::from_bits(bits as u16).into()),
            (Self::Element(ElementType::Bf16), _) => Number::Float(bf16::from_bits(bits as u16).into()),
            (Self::Element(_), _) => Number::Float(f32::from_bits(bits as u32).into()),
            (Self::Double, _) => Number::Float(f64::from_bits(bits)),
        }
    }

    /// The numbers in `bytes`.
    pub fn read_all(self, bytes: &[u8]) -> impl ExactSizeIterator<Item = Number> {
        bytes.chunks_exact(self.bytes()).map(move |element| self.read(element))
    }
}

/// A Rust type that a buffer can hold: the integers, `f32`, `f64`, and `f16` and `bf16` from the `half` crate.
pub trait Element: bytemuck::Pod {
    #[doc(hidden)]
    const SCALAR: Scalar;
}

macro_rules! elements {
    ($($type:ty: $element:ident),*) => {$(
        impl Element for $type {
            const SCALAR: Scalar = Scalar::Element(ElementType::$element);
        }
    )*};
}
elements!(f16: F16, bf16: Bf16, f32: F32, i8: I8, u8: U8, i16: I16, u16: U16, i32: I32, u32: U32, i64: I64, u64: U64);

impl Element for f64 {
    const SCALAR: Scalar = Scalar::Double;
}

#[cfg(test)]
mod tests {
    use ElementType::*;

    use super::*;

    fn stored(element: ElementType, text: &str) -> Option<String> {
        let (scalar, mut bytes) = (Scalar::Element(element), vec![0; element.bytes()]);
        scalar.write(Number::parse(text)?, &mut bytes).ok()?;
        Some(scalar.read(&bytes).to_string())
    }

    #[test]
    fn values_that_fit_are_kept_or_rounded() {
        for (element, text, expected) in [
            (I8, "-128", "-128"),
            (U64, "0xffffffffffffffff", "18446744073709551615"),
            (I64, "-9223372036854775807", "-9223372036854775807"),
            (U32, "1e6", "1000000"),
            (Bool, "true", "1"),
            (F16, "2049", "2048"),
            (Bf16, "257", "256"),
            (F32, "0.1", "0.1"),
            (F16, "-inf", "-inf"),
        ] {
            assert_eq!(stored(element, text).as_deref(), Some(expected));
        }
    }

    #[test]
    fn values_that_do_not_fit_are_refused() {
        for (element, text) in
            [(I8, "128"), (U32, "-1"), (I32, "0.5"), (I32, "nan"), (Bool, "2"), (F16, "7e4"), (F32, "1e999")]
        {
            assert_eq!(stored(element, text), None, "{text}");
        }
    }
}
