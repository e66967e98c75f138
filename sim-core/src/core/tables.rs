//! Lets DMA read the tables that a program declares `__gm__`. They are linked with its private globals, so the device
//! keeps a copy of those in GM.

use sim_isa::address::{DATA_BASE, unmarked};
use sim_isa::table::{self, Kind, OPERAND_REGISTERS, Packer, Role};
use sim_isa::{Memory, Pipe};

/// Where GM holds the first contents of a program's globals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tables {
    pub address: u64,
    pub bytes: u64,
}

impl Tables {
    /// The `registers` of instruction `number`, with a load from a global turned into one from its copy.
    #[cold]
    pub(super) fn redirect(self, number: u32, registers: &[u64; 32]) -> [u64; 32] {
        let (mut registers, mut packer) = (*registers, Packer::default());
        let load = table::entry(number).filter(|entry| entry.role == Role::Work(Pipe::Mte2));
        for field in load.iter().flat_map(|entry| entry.fields) {
            for width in field.kind.widths() {
                let register = &mut registers[usize::from(OPERAND_REGISTERS[packer.place(width).register])];
                let is_pointer =
                    width == 64 && matches!(field.kind, Kind::Untyped(Memory::Gm) | Kind::Typed(Memory::Gm, _));
                if is_pointer && unmarked(*register).wrapping_sub(DATA_BASE) < self.bytes {
                    *register += self.address - DATA_BASE;
                }
            }
        }
        registers
    }
}
