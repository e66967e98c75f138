//! The RISC-V LP64D calling convention.

use serde::{Deserialize, Serialize};

use super::{Layout, Member};
use crate::ElementType;
use crate::address::DATA_BASE;
use crate::scalar::Call;

const REGISTERS: usize = 8;
const STACK_ALIGNMENT: usize = 16;
const MAX_ALIGNMENT: usize = 4096;

/// What the convention needs to know about a parameter's type beyond its layout.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Passing {
    pub alignment: usize,
    /// The type has a copy constructor or destructor of its own, so it never travels in registers.
    pub by_reference: bool,
    /// Its one or two scalars, if it may use the floating-point registers.
    pub scalars: Vec<Scalar>,
}

/// A number inside a parameter.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Scalar {
    pub offset: usize,
    pub bytes: usize,
    pub is_float: bool,
}

#[derive(Default)]
struct Arguments {
    integers: Vec<u64>,
    floats: Vec<u64>,
    /// What did not fit in registers, at the bottom of the stack.
    spilled: Vec<u8>,
    /// The values that are passed by reference, at its top.
    copies: Vec<u8>,
}

/// The caller has checked that `block` holds every parameter.
pub(super) fn call<'a>(parameters: impl Iterator<Item = (&'a Member, &'a Passing)>, block: &[u8]) -> Call {
    let mut arguments = Arguments::default();
    for (parameter, passing) in parameters {
        arguments.pass(&block[parameter.offset..][..parameter.layout.bytes()], &parameter.layout, passing);
    }
    let Arguments { integers, floats, mut spilled, copies } = arguments;
    spilled.resize((spilled.len() + copies.len()).next_multiple_of(STACK_ALIGNMENT) - copies.len(), 0);
    let file = |values: Vec<u64>| std::array::from_fn(|index| values.get(index).copied().unwrap_or(0));
    Call { registers: file(integers), float_registers: file(floats), stack: [spilled, copies].concat() }
}

impl Arguments {
    fn pass(&mut self, value: &[u8], layout: &Layout, passing: &Passing) {
        if !passing.by_reference && self.scalars_fit(&passing.scalars) {
            for scalar in &passing.scalars {
                let rest = value.get(scalar.offset..).unwrap_or_default();
                let bytes = &rest[..scalar.bytes.min(rest.len())];
                // A float that is narrower than its register is boxed in a NaN.
                if scalar.is_float { self.floats.push(word(bytes, 0xff)) } else { self.integers.push(word(bytes, 0)) }
            }
        } else if passing.by_reference || value.len() > 16 {
            let depth = (self.copies.len() + value.len()).next_multiple_of(passing.alignment.clamp(8, MAX_ALIGNMENT));
            self.copies = [value, &vec![0; depth - self.copies.len() - value.len()], &self.copies].concat();
            self.pass_word(DATA_BASE.wrapping_sub(depth as u64));
        } else {
            if self.integers.len() == REGISTERS && passing.alignment >= STACK_ALIGNMENT {
                self.spilled.resize(self.spilled.len().next_multiple_of(STACK_ALIGNMENT), 0);
            }
            // Unsigned 32-bit numbers are sign-extended too.
            use ElementType::{I8, I16, I32, U32};
            let negative = matches!(layout, Layout::Number(I8 | I16 | I32 | U32)) && value[value.len() - 1] >= 0x80;
            value.chunks(8).for_each(|bytes| self.pass_word(word(bytes, if negative { 0xff } else { 0 })));
        }
    }

    fn scalars_fit(&self, scalars: &[Scalar]) -> bool {
        let floats = scalars.iter().filter(|scalar| scalar.is_float).count();
        floats > 0
            && self.floats.len() + floats <= REGISTERS
            && self.integers.len() + scalars.len() - floats <= REGISTERS
    }

    fn pass_word(&mut self, value: u64) {
        if self.integers.len() < REGISTERS {
            self.integers.push(value);
        } else {
            self.spilled.extend(value.to_le_bytes());
        }
    }
}

fn word(bytes: &[u8], filler: u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(filler)))
}
