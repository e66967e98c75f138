//! Runs vector instructions from their registers and compares them with plain lane-by-lane references.

mod elementwise;
mod footprint;
mod movement;
mod reduce;
mod reference;
mod sort;

use fastrand::Rng;

use crate::instruction::issue_by_name;
use crate::plan::Plan;
use crate::{Control, ElementType, Fault, GlobalPort, LocalMemories, Memories, Memory, Operation};

const UB_BYTES: usize = 16 * 1024;
/// Three operands fit at these offsets with the strides that `Operand::random` gives.
const DST: u64 = 0;
const LEFT: u64 = 4096;
const RIGHT: u64 = 8192;

struct NoGlobalMemory;

impl GlobalPort for NoGlobalMemory {
    fn read(&self, _: u64, _: usize) -> &[u8] {
        unreachable!("the vector unit does not read GM")
    }

    fn write(&mut self, _: u64, _: usize) -> &mut [u8] {
        unreachable!("the vector unit does not write GM")
    }
}

/// A vector unit with its UB.
#[derive(Clone)]
struct Unit {
    control: Control,
    local: LocalMemories,
    saturates: bool,
}

impl Unit {
    fn new(rng: &mut Rng) -> Self {
        let mut local = LocalMemories::default();
        for (memory, bytes) in [(Memory::Ub, UB_BYTES), (Memory::Results, Memory::RESULT_BYTES)] {
            local.reach(memory, bytes);
            rng.fill(local.get_mut(memory));
        }
        Self { control: Control::default(), local, saturates: false }
    }

    fn ub(&self) -> &[u8] {
        self.local.get(Memory::Ub)
    }

    /// The bits of the element at bit `position` of UB.
    fn get(&self, position: usize, bits: usize) -> u64 {
        (0..bits).map(|bit| u64::from(self.ub()[(position + bit) / 8] >> ((position + bit) % 8) & 1) << bit).sum()
    }

    fn set(&mut self, position: usize, bits: usize, value: u64) {
        for bit in 0..bits {
            let (byte, shift) = (&mut self.local.get_mut(Memory::Ub)[(position + bit) / 8], (position + bit) % 8);
            *byte = *byte & !(1 << shift) | ((value >> bit & 1) as u8) << shift;
        }
    }

    /// Stores `values` side by side from byte `offset`.
    fn put(&mut self, offset: u64, element: ElementType, values: impl IntoIterator<Item = f64>) {
        for (index, value) in values.into_iter().enumerate() {
            self.set(offset as usize * 8 + index * element.bits(), element.bits(), reference::encode(element, value));
        }
    }

    fn values(&self, offset: u64, element: ElementType, count: usize) -> Vec<f64> {
        let bits = |index| self.get(offset as usize * 8 + index * element.bits(), element.bits());
        (0..count).map(|index| reference::decode(element, bits(index))).collect()
    }

    fn result(&self, offset: usize) -> u64 {
        u64::from_le_bytes(self.local.get(Memory::Results)[offset..].as_chunks().0[0])
    }

    fn issue(&mut self, name: &str, slots: &[u64]) -> Result<Option<Operation>, Fault> {
        issue_by_name(name, slots, &mut self.control)
    }

    fn plan(&mut self, name: &str, slots: &[u64]) -> Result<Plan, Fault> {
        let mut plan = Plan::default();
        self.issue(name, slots)?.expect("work").plan(&mut plan)?;
        Ok(plan)
    }

    fn execute(&mut self, operation: &Operation) -> Result<(), Fault> {
        let (local, global) = (&mut self.local, &mut NoGlobalMemory);
        operation.execute(&mut Memories { local, global, ub_bytes: UB_BYTES, saturates: self.saturates })
    }

    fn try_run(&mut self, name: &str, slots: &[u64]) -> Result<(), Fault> {
        self.issue(name, slots)?.map_or(Ok(()), |operation| self.execute(&operation))
    }

    fn run(&mut self, name: &str, slots: &[u64]) {
        self.try_run(name, slots).unwrap_or_else(|fault| panic!("{name} {slots:?}: {fault:?}"));
    }

    #[track_caller]
    fn assert_same_ub(&self, expected: &Self, case: &str) {
        if let Some(offset) = self.ub().iter().zip(expected.ub()).position(|(got, expected)| got != expected) {
            let around = |unit: &Self| unit.get(offset / 4 * 32, 32);
            panic!("{case}: the word around byte {offset} is {:#010x}, not {:#010x}", around(self), around(expected));
        }
    }
}

/// A mask and a repeat count, with the lanes that they enable worked out the plain way.
struct Extent {
    repeat: u64,
    /// Repeat and lane, in order.
    enabled: Vec<(usize, usize)>,
}

impl Extent {
    /// Sets a mask of any kind for repeats of `width` lanes. Lanes are enabled `granule` at a time.
    fn random(rng: &mut Rng, unit: &mut Unit, width: usize, granule: usize) -> Self {
        let repeat = rng.usize(0..=4);
        let leading = rng.usize(0..=width / granule) * granule;
        let mask: Vec<bool> = match rng.u8(0..6) {
            0 | 1 => {
                let count = rng.usize(0..=4 * width / granule) * granule;
                unit.run("aicsim_count_mask", &[count as u64]);
                return Self { repeat: repeat as u64, enabled: (0..count).map(|n| (n / width, n % width)).collect() };
            }
            2 => vec![true; 128],
            3 => (0..128).map(|lane| lane < leading).collect(),
            4 => (0..128).map(|lane| lane / granule % 3 == 1).collect(),
            _ => (0..128 / granule).flat_map(|_| vec![rng.bool(); granule]).collect(),
        };
        let word = |lanes: &[bool]| lanes.iter().rfold(0, |word, &enabled| word << 1 | u64::from(enabled));
        unit.run("set_mask_norm", &[]);
        unit.run("set_vector_mask", &[word(&mask[64..]), word(&mask[..64])]);
        let all = (0..repeat).flat_map(|repeat| (0..width).map(move |lane| (repeat, lane)));
        Self { repeat: repeat as u64, enabled: all.filter(|&(_, lane)| mask[lane]).collect() }
    }
}

/// An operand with its strides in blocks.
#[derive(Clone, Copy, Debug)]
struct Operand {
    offset: u64,
    bits: usize,
    block: u64,
    repeat: u64,
}

impl Operand {
    /// Half of the time it has no gaps.
    fn random(rng: &mut Rng, offset: u64, bits: usize, width: usize) -> Self {
        let dense = Self { offset, bits, block: 1, repeat: (width * bits / 256) as u64 };
        if rng.bool() { dense } else { Self { block: rng.u64(0..=3), repeat: rng.u64(0..=24), ..dense } }
    }

    /// The position in UB, in bits, of a lane of a repeat.
    fn at(&self, (repeat, lane): (usize, usize)) -> usize {
        let block = repeat * self.repeat as usize + lane * self.bits / 256 * self.block as usize;
        self.offset as usize * 8 + block * 256 + lane * self.bits % 256
    }
}
