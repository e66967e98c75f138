//! Runs the scalar unit on a few words at a time.

mod control;
mod encodings;
mod float;
mod fused;
mod integer;
mod memory;

use super::Opcode::*;
use super::*;
use crate::Site;
use crate::address::CODE_BASE;

const A1: u8 = A0 + 1;
const A2: u8 = A0 + 2;
const ENTRY: u32 = CODE_BASE as u32;
const RETURN: u32 = 0x0000_8067;

/// Records accesses, and answers each with `answer`.
#[derive(Default)]
struct RecordingBus {
    answer: Option<(u64, u32)>,
    /// Address, size, stored value, site and cycle.
    accesses: Vec<(u64, u8, Option<u64>, Site, u64)>,
}

impl Bus for RecordingBus {
    fn load(&mut self, address: u64, bytes: u8, site: Site, cycle: u64) -> Option<(u64, u32)> {
        self.accesses.push((address, bytes, None, site, cycle));
        self.answer
    }

    fn store(&mut self, address: u64, bytes: u8, value: u64, site: Site, cycle: u64) -> Option<u32> {
        self.accesses.push((address, bytes, Some(value), site, cycle));
        self.answer.map(|(_, stall)| stall)
    }
}

/// A program in which each word takes one cycle and a taken branch two more.
struct Machine {
    code: Code,
    hart: Hart,
    bus: RecordingBus,
}

impl Machine {
    /// Both register files start with `arguments`, and the globals are the bytes 1 to 16.
    fn new(words: &[u32], arguments: &[u64]) -> Self {
        let mut call = Call::default();
        call.registers[..arguments.len()].copy_from_slice(arguments);
        call.float_registers = call.registers;
        let hart = Hart::new(&Vec::from_iter(1..=16), ENTRY, &call);
        Self { code: Code::new(words, &vec![1; words.len()], 2), hart, bus: RecordingBus::default() }
    }

    fn run(&mut self) -> Stop {
        self.hart.run(&self.code, &mut self.bus, u64::MAX)
    }
}

/// What `words` leave in `a0`.
fn result_of(words: &[u32], arguments: &[u64]) -> u64 {
    let mut machine = Machine::new(&[words, &[RETURN]].concat(), arguments);
    assert_eq!(machine.run(), Stop::Returned);
    machine.hart.registers()[A0 as usize]
}
