//! Instructions that copy elements unchanged to places known in advance.

use super::control::VectorControl;
use super::job::{Job, require_word};
use super::lanes::{BLOCK_BYTES, Lanes, REPEAT_BLOCKS, REPEAT_BYTES};
use super::overlap::{self, Sharing};
use super::stream::Stream;
use super::table::{Broadcast, Fill, Unary};
use crate::plan::{Plan, Usage, VectorClass, Walk, Work};
use crate::restriction::Breach;
use crate::{ElementType, Fault, Memories, Memory};

/// `N` bytes of copies of the 16- or 32-bit element in the low bits of `scalar`.
pub(super) fn splat<const N: usize>(element: ElementType, scalar: u64) -> [u8; N] {
    let word = if element.bits() == 16 { u32::from(scalar as u16) * 0x1_0001 } else { scalar as u32 };
    let mut bytes = [0; N];
    bytes.as_chunks_mut().0.fill(word.to_le_bytes());
    bytes
}

/// `repeats` rows of `count` lanes. In counter mode some instructions work on these, and not on 256-byte repeats.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub count: u64,
    pub repeats: u64,
}

impl Rows {
    /// Far more than UB holds. Only overlaid rows could stay in bounds, and those would take hours.
    const MAX_LANES: u64 = 1 << 32;

    pub fn new(count: u64, repeats: u64) -> Result<Self, Fault> {
        if count * repeats > Self::MAX_LANES {
            let operand = "mask times repeatTime";
            return Err(Fault::BadOperand { operand, value: count * repeats, allowed: "a 32-bit count" });
        }
        Ok(Self { count, repeats: if count == 0 { 0 } else { repeats } })
    }

    pub fn work(self, class: VectorClass, element: ElementType, read: Walk, write: Option<Walk>) -> Work {
        let repeats = self.repeats * self.count.div_ceil(Lanes::width_for(element.bits()) as u64);
        let (lanes, reads) = (self.count * self.repeats, [Some(read), None]);
        if repeats == 0 { Work::None } else { Work::Vector { class, element, repeats, lanes, reads, write } }
    }
}

pub(super) struct Duplicate {
    element: ElementType,
    scalar: u64,
    lanes: Lanes,
    dst: Stream,
}

impl Duplicate {
    pub fn new(operands: &Fill, control: &VectorControl) -> Result<Self, Fault> {
        let element = require_word(operands.dst.element)?;
        let dst = Stream::new(operands.dst, element.bits(), operands.dst_block, operands.dst_repeat);
        Ok(Self { element, scalar: operands.scalar.0, lanes: control.lanes(element.bits(), operands.repeat)?, dst })
    }
}

impl Job for Duplicate {
    fn plan(&self, plan: &mut Plan) {
        let write = self.dst.plan(&self.lanes, Usage::Write, plan);
        plan.work = self.lanes.work(VectorClass::Move, self.element, [None; 2], Some(write));
    }

    fn execute(&self, memories: &mut Memories) -> Result<(), Fault> {
        let (ub, copies) = (memories.local.get_mut(Memory::Ub), splat::<REPEAT_BYTES>(self.element, self.scalar));
        self.lanes.each().for_each(|(repeat, mask)| self.dst.store(ub, repeat, mask, &copies));
        Ok(())
    }
}

enum Extent {
    Masked(Lanes),
    Counted(Rows),
}

pub(super) struct CopyLanes {
    element: ElementType,
    extent: Extent,
    dst: Stream,
    src: Stream,
}

impl CopyLanes {
    pub fn new(operands: &Unary, control: &VectorControl) -> Result<Self, Fault> {
        let element = require_word(operands.dst.element)?;
        Ok(Self {
            element,
            extent: match control.count()? {
                Some(count) => Extent::Counted(Rows::new(count, operands.repeat.into())?),
                None => Extent::Masked(control.lanes(element.bits(), operands.repeat)?),
            },
            dst: Stream::new(operands.dst, element.bits(), operands.dst_block, operands.dst_repeat),
            src: Stream::new(operands.src, element.bits(), operands.src_block, operands.src_repeat),
        })
    }

    fn copy_row(&self, ub: &mut [u8], row: usize, count: usize) {
        let whole_row = self.src.has_no_gaps() && self.dst.has_no_gaps();
        let piece = if whole_row { count } else { BLOCK_BYTES / self.element.bytes() };
        for lane in (0..count).step_by(piece) {
            let from = self.src.start(row) + self.src.position(lane);
            let bytes = self.src.bytes_of(piece.min(count - lane));
            ub.copy_within(from..from + bytes, self.dst.start(row) + self.dst.position(lane));
        }
    }
}

impl Job for CopyLanes {
    fn overlap(&self) -> Option<Breach> {
        match self.extent {
            Extent::Masked(lanes) => overlap::lanewise(&self.dst, &self.src, lanes, Sharing::InPlace),
            Extent::Counted(_) => None,
        }
    }

    fn plan(&self, plan: &mut Plan) {
        plan.work = match &self.extent {
            Extent::Masked(lanes) => {
                let read = self.src.plan(lanes, Usage::Read, plan);
                let write = self.dst.plan(lanes, Usage::Write, plan);
                lanes.work(VectorClass::Move, self.element, [Some(read), None], Some(write))
            }
            Extent::Counted(rows) => {
                let read = self.src.plan_rows(rows.count, rows.repeats, Usage::Read, plan);
                let write = self.dst.plan_rows(rows.count, rows.repeats, Usage::Write, plan);
                rows.work(VectorClass::Move, self.element, read, Some(write))
            }
        };
    }

    fn execute(&self, memories: &mut Memories) -> Result<(), Fault> {
        let ub = memories.local.get_mut(Memory::Ub);
        match self.extent {
            Extent::Masked(lanes) => {
                let mut packed = [0; REPEAT_BYTES];
                for (repeat, mask) in lanes.each() {
                    self.src.fetch(ub, repeat, mask, &mut packed);
                    self.dst.store(ub, repeat, mask, &packed);
                }
            }
            Extent::Counted(rows) => {
                (0..rows.repeats).for_each(|row| self.copy_row(ub, row as usize, rows.count as usize))
            }
        }
        Ok(())
    }
}

/// Fills a block with each element. The mask does not apply.
pub(super) struct FillBlocks {
    element: ElementType,
    repeats: u64,
    dst: Stream,
    src: Stream,
}

impl FillBlocks {
    pub fn new(operands: &Broadcast) -> Result<Self, Fault> {
        let element = require_word(operands.dst.element)?;
        Ok(Self {
            element,
            repeats: operands.repeat.into(),
            dst: Stream::new(operands.dst, element.bits(), operands.dst_block.max(1), operands.dst_repeat),
            src: Stream::packed(operands.src, element.bits(), REPEAT_BLOCKS * element.bytes()),
        })
    }
}

impl Job for FillBlocks {
    fn plan(&self, plan: &mut Plan) {
        let lanes = Lanes::all(Lanes::width_for(self.element.bits()), self.repeats);
        let read = self.src.plan(&Lanes::all(REPEAT_BLOCKS, self.repeats), Usage::Read, plan);
        let write = self.dst.plan(&lanes, Usage::Write, plan);
        plan.work = lanes.work(VectorClass::Move, self.element, [Some(read), None], Some(write));
    }

    fn execute(&self, memories: &mut Memories) -> Result<(), Fault> {
        let ub = memories.local.get_mut(Memory::Ub);
        // Room to read a whole word at the last element.
        let mut elements = [0; 4 * REPEAT_BLOCKS + 8];
        for (repeat, mask) in Lanes::all(REPEAT_BLOCKS, self.repeats).each() {
            self.src.fetch(ub, repeat, mask, &mut elements);
            for block in 0..REPEAT_BLOCKS {
                let scalar = u64::from_le_bytes(elements[block * self.element.bytes()..].as_chunks().0[0]);
                let start = self.dst.start(repeat) + block * self.dst.block_stride as usize;
                ub[start..][..BLOCK_BYTES].copy_from_slice(&splat::<BLOCK_BYTES>(self.element, scalar));
            }
        }
        Ok(())
    }
}
