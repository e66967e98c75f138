//! Scales and offsets 16-bit integers to 8 bits.

use super::control::VectorControl;
use super::job::Job;
use super::lanes::{BLOCK_BYTES, Lanes, MAX_LANES, REPEAT_BYTES};
use super::stream::Stream;
use super::table::Requantisation;
use crate::encoding::Address;
use crate::plan::{Access, Plan, Usage, VectorClass};
use crate::{ElementType, Fault, Memories, Memory};

/// A table has one 64-bit entry for each lane of a block.
const TABLE_ENTRIES: usize = 16;

pub(super) struct Requantise {
    lanes: Lanes,
    dst: Stream,
    src: Stream,
    register: u64,
    table: Option<Address>,
}

impl Requantise {
    pub fn new(operands: &Requantisation, control: &VectorControl) -> Result<Self, Fault> {
        let half_block = BLOCK_BYTES as u32 / 2;
        let whole = Stream::new(operands.dst, 8, operands.dst_block, operands.dst_repeat);
        let table = Address { offset: control.scale % (1 << 14) * BLOCK_BYTES as u64, ..operands.src.address };
        Ok(Self {
            lanes: control.lanes(16, operands.repeat)?,
            dst: Stream { skip: u32::from(operands.high_half) * half_block, block_bytes: half_block, ..whole },
            src: Stream::new(operands.src, 16, operands.src_block, operands.src_repeat),
            register: control.scale,
            table: operands.per_lane.then_some(table),
        })
    }
}

/// An entry holds a float with ten fraction bits, a 9-bit offset from bit 37, and in bit 46 whether to give a sign.
fn requantise(value: i16, entry: u64) -> u8 {
    let scale = f32::from_bits(entry as u32 & !0x1fff);
    let offset = (entry as i64) << 18 >> 55;
    let result = (f32::from(value) * scale).round_ties_even() + offset as f32;
    if entry >> 46 & 1 == 1 { result as i8 as u8 } else { result as u8 }
}

impl Job for Requantise {
    fn plan(&self, plan: &mut Plan) {
        if let Some(table) = self.table.filter(|_| self.lanes.repeats > 0) {
            plan.touch(Access::new(table, Usage::Read, 8 * TABLE_ENTRIES as u64));
        }
        let read = self.src.plan(&self.lanes, Usage::Read, plan);
        let write = self.dst.plan(&self.lanes, Usage::Write, plan);
        plan.work = self.lanes.work(VectorClass::Cast, ElementType::I16, [Some(read), None], Some(write));
    }

    fn execute(&self, memories: &mut Memories) -> Result<(), Fault> {
        let ub = memories.local.get_mut(Memory::Ub);
        let mut entries = [self.register; TABLE_ENTRIES];
        if let Some(table) = self.table.filter(|_| self.lanes.repeats > 0) {
            let stored = ub[table.offset as usize..].as_chunks().0;
            entries = std::array::from_fn(|lane| u64::from_le_bytes(stored[lane]));
        }
        let mut packed = [0; REPEAT_BYTES];
        for (repeat, mask) in self.lanes.each() {
            self.src.fetch(ub, repeat, mask, &mut packed);
            let value = |lane: usize| i16::from_le_bytes(packed.as_chunks().0[lane]);
            let results: [u8; MAX_LANES] =
                std::array::from_fn(|lane| requantise(value(lane), entries[lane % TABLE_ENTRIES]));
            self.dst.store(ub, repeat, mask, &results);
        }
        Ok(())
    }
}
