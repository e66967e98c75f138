//! Lets DMA read the tables that a program declares `__gm__`. They are linked with its private globals, so the device
//! keeps a copy of those in GM.

use std::ops::Range;

use sim_isa::address::{DATA_BASE, unmarked};
use sim_isa::scalar::Hart;
use sim_isa::table::{self, Kind, OPERAND_REGISTERS, Packer, Role};
use sim_isa::{Memory, Pipe};

/// The first contents of a program's globals, and where GM holds them.
#[derive(Debug)]
pub(crate) struct Tables {
    pub address: u64,
    pub contents: Vec<u8>,
    /// Where each global lies in `contents`.
    pub globals: Vec<Range<usize>>,
}

impl Tables {
    /// The registers for instruction `number`, if it loads from a global and so must load from the copy instead.
    pub(super) fn redirect(&self, number: u32, hart: &Hart) -> Option<[u64; 32]> {
        let load = table::entry(number).filter(|entry| entry.role == Role::Work(Pipe::Mte2))?;
        let (mut registers, mut packer) = (*hart.registers(), Packer::default());
        for field in load.fields {
            for width in field.kind.widths() {
                let register = &mut registers[usize::from(OPERAND_REGISTERS[packer.place(width).register])];
                let is_pointer =
                    width == 64 && matches!(field.kind, Kind::Untyped(Memory::Gm) | Kind::Typed(Memory::Gm, _));
                if is_pointer && self.mirrors(unmarked(*register), hart) {
                    *register += self.address - DATA_BASE;
                }
            }
        }
        Some(registers)
    }

    /// Whether `address` is in a global that the block has not changed. A load from any other is a finding.
    fn mirrors(&self, address: u64, hart: &Hart) -> bool {
        let offset = address.wrapping_sub(DATA_BASE) as usize;
        let is_unchanged = |global: &Range<usize>| {
            let now = hart.private_bytes(DATA_BASE + global.start as u64).unwrap_or_default();
            now.starts_with(&self.contents[global.clone()])
        };
        offset < self.contents.len() && self.globals.iter().find(|it| it.contains(&offset)).is_some_and(is_unchanged)
    }
}
