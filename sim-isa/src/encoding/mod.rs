//! How a custom instruction and its operands are encoded, and the macros that declare one.
//!
//! An instruction word holds only a permanent number. Operands travel in [`OPERAND_REGISTERS`], in the order of their
//! declaration: an address or a 64-bit value takes the next free register, and smaller fields are packed together.

mod macros;
mod operand;

pub(crate) use macros::{instructions, operand_enum, operands};
pub use operand::{Address, Field, Kind, OPERAND_REGISTERS, Operand, Packer, Pointer, Reader, Slot, Value, space};

use crate::Pipe;

/// The major opcode of every custom instruction, RISC-V's custom-0.
pub const OPCODE: u32 = 0x0b;

/// The instruction word for `number`.
pub const fn encode(number: u32) -> u32 {
    number << 7 | OPCODE
}

/// The number in `word`, if it is a custom instruction.
pub const fn number_of(word: u32) -> Option<u32> {
    if word & 0x7f == OPCODE { Some(word >> 7) } else { None }
}

/// What an instruction is to the core that meets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Work that is issued to a pipe.
    Work(Pipe),
    /// Changes a control register, which later work captures when it is issued.
    Setting,
    /// Orders or touches memory, so the compiler must not move loads and stores across it.
    Sync,
    /// As `Sync`, and returns a value.
    Fetch,
    /// Returns a value that never changes during a block.
    Query,
    /// Tells the checker something and costs nothing.
    Note,
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Its permanent number.
    pub number: u32,
    /// The intrinsic's name, which is also its mnemonic.
    pub name: &'static str,
    /// What it is to a core.
    pub role: Role,
    /// Its operands, in the order of the intrinsic's parameters.
    pub fields: &'static [Field],
}
