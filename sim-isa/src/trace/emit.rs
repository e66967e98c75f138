//! Writes instruction words.

use crate::ElementType;
use crate::scalar::{Opcode, SP, encode};
use crate::table::{self, OPERAND_REGISTERS, Packer};

/// Holds a value for the length of one instruction sequence.
pub(super) const TEMPORARY: u8 = 5;

/// Something that can be put in a register.
#[derive(Clone, Copy)]
pub(super) enum Value {
    Constant(u64),
    Register(u8),
    /// The pointer saved at this offset from the stack pointer, plus a constant.
    Parameter(i32, u64),
}

/// An operand of a custom instruction, with its element type if it is a pointer.
pub(super) type Argument = (Value, ElementType);

/// An operand that is a plain number.
pub(super) fn number(value: impl Into<u64>) -> Argument {
    (Value::Constant(value.into()), ElementType::U8)
}

/// A growing program.
#[derive(Default)]
pub(super) struct Emitter {
    pub words: Vec<u32>,
}

impl Emitter {
    pub fn scalar(&mut self, opcode: Opcode, destination: u8, sources: [u8; 2], immediate: i32) {
        self.words.push(encode(opcode, destination, sources, immediate));
    }

    /// Goes to the word at `target`.
    pub fn jump(&mut self, target: usize) {
        self.words.push(jump(self.words.len(), target));
    }

    /// Leaves room for a jump forward, and gives its index.
    pub fn reserve(&mut self) -> usize {
        self.words.push(0);
        self.words.len() - 1
    }

    /// Makes the `reserved` word a jump to the next one written.
    pub fn jump_here_from(&mut self, reserved: usize) {
        self.words[reserved] = jump(reserved, self.words.len());
    }

    /// Puts `value` in `register`. A parameter also changes [`TEMPORARY`].
    pub fn set(&mut self, register: u8, value: Value) {
        match value {
            Value::Constant(constant) => self.constant(register, constant as i64),
            Value::Register(source) => self.scalar(Opcode::Addi, register, [source, 0], 0),
            Value::Parameter(slot, addend) => {
                self.constant(register, addend as i64);
                self.scalar(Opcode::Ld, TEMPORARY, [SP, 0], slot);
                self.scalar(Opcode::Add, register, [register, TEMPORARY], 0);
            }
        }
    }

    /// The intrinsic `name`, with its leading operands; the rest are zero.
    ///
    /// # Panics
    /// If the table has no such intrinsic.
    pub fn custom(&mut self, name: &str, arguments: &[Argument]) {
        let entry = table::entries().find(|entry| entry.name == name).unwrap_or_else(|| panic!("no intrinsic {name}"));
        let mut packer = Packer::default();
        let mut contents = Vec::new();
        for (field, &(value, element)) in entry.fields.iter().zip(arguments.iter().chain([number(0u8)].iter().cycle()))
        {
            for (width, part) in field.kind.widths().zip([value, Value::Constant(element as u64)]) {
                let slot = packer.place(width);
                match (contents.get_mut(slot.register), part) {
                    (Some(Value::Constant(packed)), Value::Constant(bits)) => *packed |= bits << slot.shift,
                    _ => contents.push(part),
                }
            }
        }
        for (register, value) in OPERAND_REGISTERS.into_iter().zip(contents) {
            self.set(register, value);
        }
        self.words.push(table::encode(entry.number));
    }

    fn constant(&mut self, register: u8, value: i64) {
        let low = value << 52 >> 52;
        let high = value.wrapping_sub(low);
        if high != 0 {
            self.constant(register, high >> high.trailing_zeros());
            self.scalar(Opcode::Slli, register, [register, 0], high.trailing_zeros() as i32);
        }
        if high == 0 || low != 0 {
            self.scalar(Opcode::Addi, register, [if high == 0 { 0 } else { register }, 0], low as i32);
        }
    }
}

fn jump(from: usize, to: usize) -> u32 {
    encode(Opcode::Jal, 0, [0, 0], (to as i32 - from as i32) * 4)
}
