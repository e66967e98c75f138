//! The table of custom instructions, from which decoding, disassembly, pipes and the C++ stubs all derive.
//!
//! An instruction word holds only a permanent number. Operands travel in [`OPERAND_REGISTERS`], in the order of their
//! declaration: an address or a 64-bit value takes the next free register, and smaller fields are packed together.
//!
//! | Numbers | Family |
//! |---|---|
//! | 1 to 99 | [`system`](crate::system) |
//! | 100 to 199 | [`dma`](crate::dma) |
//! | 200 to 299 | [`cube`](crate::cube) |
//! | 300 to 999 | [`vector`](crate::vector) |

mod macros;
mod operand;
mod stubs;

pub(crate) use macros::{instructions, operand_enum, operands};
pub use operand::{Address, Field, Kind, Operand, Packer, Pointer, Reader, Slot, Value, space};
pub use stubs::intrinsics_header;

use crate::Pipe;

/// The integer registers that carry operands: a0 to a7, then t3 to t6. A result comes back in the first.
pub const OPERAND_REGISTERS: [u8; 12] = [10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31];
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

/// Every instruction.
pub fn entries() -> impl Iterator<Item = &'static Entry> {
    crate::Instruction::TABLES.iter().copied().flatten()
}

/// The instruction with this number.
#[inline]
pub fn entry(number: u32) -> Option<&'static Entry> {
    static BY_NUMBER: std::sync::LazyLock<Vec<Option<&'static Entry>>> = std::sync::LazyLock::new(|| {
        let mut index = vec![None; entries().map(|entry| entry.number as usize + 1).max().unwrap_or(0)];
        entries().for_each(|entry| index[entry.number as usize] = Some(entry));
        index
    });
    BY_NUMBER.get(number as usize).copied().flatten()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn numbers_and_names_are_unique() {
        let (mut numbers, mut names) = (HashSet::new(), HashSet::new());
        for entry in entries() {
            assert!(numbers.insert(entry.number), "{} reuses {}", entry.name, entry.number);
            assert!(names.insert(entry.name), "{} is declared twice", entry.name);
        }
    }

    #[test]
    fn operands_fit_their_registers() {
        for entry in entries() {
            let mut packer = Packer::default();
            for width in entry.fields.iter().flat_map(|field| field.kind.widths()) {
                assert!(packer.place(width).register < OPERAND_REGISTERS.len(), "{}", entry.name);
            }
        }
    }
}
