//! What the next instruction reads and writes, for those who follow a hart one step at a time.

use super::code::{Code, DISCARD};
use super::decode::decode;
use super::hart::Hart;
use super::private::may_be_private;
use super::shadow::access_of;
use crate::address::unmarked;

/// Where an instruction's values come from and go to. Registers 0 to 31 are integer and 32 to 63 float.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flow {
    /// The registers that it reads. A store has its value in the second.
    pub sources: [Option<u8>; 3],
    /// The register that it writes.
    pub destination: Option<u8>,
    /// Its load or store.
    pub access: Option<FlowAccess>,
}

/// A load or a store.
#[derive(Clone, Copy, Debug)]
pub struct FlowAccess {
    /// Without marks.
    pub address: u64,
    /// Its width.
    pub bytes: u8,
    /// Whether it is a store.
    pub writes: bool,
    /// Whether it goes to the stack or a global.
    pub is_private: bool,
}

impl Hart {
    /// The flow of the next instruction. That of a custom one is empty.
    pub fn next_flow(&self, code: &Code) -> Flow {
        let Some((op, decoded)) = code.op(self.index).and_then(|op| Some((op, decode(op.word)?))) else {
            return Flow::default();
        };
        let address = self.registers[op.first as usize].wrapping_add(op.immediate as u64);
        let is_private = may_be_private(address);
        let access = |(bytes, writes)| FlowAccess { address: unmarked(address), bytes, writes, is_private };
        let destination = Some(op.destination).filter(|&it| it != DISCARD);
        Flow { sources: decoded.sources, destination, access: access_of(op.opcode).map(access) }
    }
}
