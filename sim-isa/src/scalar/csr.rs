//! The control and status registers.

use super::code::MicroOp;
use super::decode::field;
use super::float;
use super::hart::Hart;
use super::opcode::Opcode;

impl Hart {
    /// Executes a Zicsr instruction and gives the register's old value, or `None` if that is not allowed.
    #[cold]
    pub(super) fn exchange_csr(&mut self, op: &MicroOp, cycle: u64, retired: u64) -> Option<u64> {
        use Opcode::*;
        const FFLAGS: i32 = 0x001;
        const FRM: i32 = 0x002;
        const FCSR: i32 = 0x003;
        const CYCLE: i32 = 0xc00;
        const TIME: i32 = 0xc01;
        const INSTRET: i32 = 0xc02;

        let source = field(op.word, 15, 5);
        let only_reads = source == 0 && !matches!(op.opcode, Csrrw | Csrrwi);
        let (shift, mask) = match op.immediate {
            FFLAGS => (0, 0x1f),
            FRM => (float::ROUNDING_SHIFT, 0x07),
            FCSR => (0, 0xff),
            CYCLE | TIME => return only_reads.then_some(cycle),
            INSTRET => return only_reads.then_some(retired),
            _ => return None,
        };
        let operand = match op.opcode {
            Csrrw | Csrrs | Csrrc => self.registers[op.first as usize] as u8,
            _ => source as u8,
        };
        let old = self.float_control >> shift & mask;
        let new = match op.opcode {
            Csrrs | Csrrsi => old | operand,
            Csrrc | Csrrci => old & !operand,
            _ => operand,
        };
        self.float_control = self.float_control & !(mask << shift) | (new & mask) << shift;
        Some(old.into())
    }
}
