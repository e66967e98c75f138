//! Checks the cube's instructions against plain references, and their plans against what they do.

mod drain;
mod footprint;
mod load;
mod product;

use fastrand::Rng;

use crate::instruction::issue_by_name;
use crate::plan::Plan;
use crate::{Control, Fault, GlobalPort, LocalMemories, Memories, Memory, Operation};

/// The size of every memory in these tests, GM included.
const BYTES: usize = 1 << 16;

impl GlobalPort for Vec<u8> {
    fn read(&self, address: u64, bytes: usize) -> &[u8] {
        &self[address as usize..][..bytes]
    }

    fn write(&mut self, address: u64, bytes: usize) -> &mut [u8] {
        &mut self[address as usize..][..bytes]
    }
}

/// A core whose memories start out as noise.
#[derive(Clone)]
struct Bench {
    local: LocalMemories,
    global: Vec<u8>,
    control: Control,
}

impl Bench {
    const MEMORIES: [Memory; 8] =
        [Memory::Ub, Memory::L1, Memory::L0a, Memory::L0b, Memory::L0c, Memory::Bias, Memory::Fixpipe, Memory::Gm];

    fn new(rng: &mut Rng) -> Self {
        let mut bench = Self { local: LocalMemories::default(), global: vec![0; BYTES], control: Control::default() };
        Memory::LOCAL.into_iter().for_each(|memory| bench.local.reach(memory, BYTES));
        Self::MEMORIES.into_iter().for_each(|memory| rng.fill(bench.bytes(memory)));
        bench
    }

    fn bytes(&mut self, memory: Memory) -> &mut [u8] {
        if memory == Memory::Gm { &mut self.global } else { self.local.get_mut(memory) }
    }

    /// Element `index` of a memory that holds elements of `bits` bits.
    fn get(&mut self, memory: Memory, bits: usize, index: usize) -> u32 {
        let bytes = &self.bytes(memory)[index * bits / 8..][..bits.div_ceil(8)];
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        if bits == 4 { word >> (index % 2 * 4) & 0xf } else { word }
    }

    fn set(&mut self, memory: Memory, bits: usize, index: usize, value: u32) {
        let bytes = &mut self.bytes(memory)[index * bits / 8..][..bits.div_ceil(8)];
        if bits == 4 {
            let shift = index % 2 * 4;
            bytes[0] = bytes[0] & !(0xf << shift) | (value as u8 & 0xf) << shift;
        } else {
            bytes.copy_from_slice(&value.to_le_bytes()[..bits / 8]);
        }
    }

    /// Issues an instruction. A typed pointer takes two of `operands`: its offset and its element type.
    fn issue(&mut self, name: &str, operands: &[usize]) -> Result<Option<(Operation, Plan)>, Fault> {
        let slots = Vec::from_iter(operands.iter().map(|&operand| operand as u64));
        let Some(operation) = issue_by_name(name, &slots, &mut self.control)? else { return Ok(None) };
        let mut plan = Plan::default();
        operation.plan(&mut plan)?;
        Ok(Some((operation, plan)))
    }

    fn execute(&mut self, operation: &Operation) {
        let mut memories =
            Memories { local: &mut self.local, global: &mut self.global, ub_bytes: BYTES, saturates: false };
        operation.execute(&mut memories).expect("an operation with a plan executes");
    }

    fn run(&mut self, name: &str, operands: &[usize]) -> Plan {
        let Some((operation, plan)) = self.issue(name, operands).expect("valid operands") else {
            return Plan::default();
        };
        self.execute(&operation);
        plan
    }
}
