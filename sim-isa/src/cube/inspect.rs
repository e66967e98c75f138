//! A window on the cube's memories for debug output, since the scalar unit cannot load from them.

use super::control::CubeControl;
use super::footprint::{at_most, run};
use super::job::Job;
use super::table::Inspect;
use crate::address::unmarked;
use crate::encoding::Address;
use crate::plan::{Plan, Usage};
use crate::{Fault, Memories, Memory};

/// The result register that takes the bytes. `aicsim/vector/results.h` reads it at the same offset.
const REGISTER: usize = 48;
const REGISTER_BYTES: usize = 8;

impl Inspect {
    fn source(&self) -> Result<Address, Fault> {
        match Memory::of_local(unmarked(self.address)) {
            Some((memory, _)) if !matches!(memory, Memory::Ub | Memory::Results) => {
                Address::decode(memory, self.address)
            }
            _ => Err(Fault::BadOperand {
                operand: "address",
                value: self.address,
                allowed: "one in the cube's memories",
            }),
        }
    }
}

impl Job for Inspect {
    fn plan(&self, _: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        at_most("bytes", self.bytes.into(), REGISTER_BYTES, "0 to 8")?;
        let source = self.source()?;
        plan.touch(run(source, Usage::ReadPadded, 0, self.bytes.into()).aligned_to(1));
        let register = Address { memory: Memory::Results, offset: REGISTER as u64, ..source };
        plan.touch(run(register, Usage::Write, 0, REGISTER_BYTES).aligned_to(1));
        Ok(())
    }

    fn execute(&self, _: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        let (source, bytes) = (self.source()?, usize::from(self.bytes));
        let mut value = [0; REGISTER_BYTES];
        if bytes > 0 {
            value[..bytes].copy_from_slice(&memories.local.get(source.memory)[source.offset as usize..][..bytes]);
        }
        memories.local.get_mut(Memory::Results)[REGISTER..][..REGISTER_BYTES].copy_from_slice(&value);
        Ok(())
    }
}
