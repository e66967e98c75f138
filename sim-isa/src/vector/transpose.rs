//! Exchanges rows and columns.

use std::ops::Range;

use super::job::{Job, require};
use super::lanes::{BLOCK_BYTES, Lanes};
use super::overlap;
use super::stream::{Dimension, touch_grid};
use super::table::{BlockLists, Matrices, Square};
use crate::encoding::Address;
use crate::plan::{Access, Plan, Usage, VectorClass};
use crate::restriction::Breach;
use crate::{ElementType, Fault, Memories, Memory};

const ROWS: usize = 16;

/// The blocks of one side. All is in bytes.
struct Side {
    origin: Address,
    blocks: [u32; ROWS],
    /// Into each block; 8-bit elements use one half of it.
    skip: u32,
    repeat_stride: u32,
}

impl Side {
    fn listed(origin: Address, words: [u64; 4], repeat: u8, stride: u16, high_half: bool) -> Self {
        let (block_bytes, stride) = (BLOCK_BYTES as u32, u32::from(stride));
        // A single repeat starts one stride in, as the documentation warns.
        let first = if repeat == 1 { stride } else { 0 };
        let block = |row: usize| (u32::from((words[row / 4] >> (row % 4 * 16)) as u16) + first) * block_bytes;
        let skip = u32::from(high_half) * block_bytes / 2;
        Self { origin, blocks: std::array::from_fn(block), skip, repeat_stride: stride * block_bytes }
    }

    fn start(&self, row: usize, repeat: usize) -> usize {
        self.origin.offset as usize + (self.blocks[row] + self.skip) as usize + repeat * self.repeat_stride as usize
    }

    fn bytes_by_repeat(&self, bytes: usize, repeats: u64) -> impl Iterator<Item = Vec<Range<u64>>> {
        let starts = move |repeat| (0..ROWS).map(move |row| self.start(row, repeat) as u64);
        (0..repeats as usize).map(move |repeat| starts(repeat).map(|start| start..start + bytes as u64).collect())
    }

    /// Evenly spaced blocks go into one grid. Each access starts at its own block, which tells the checker the buffer.
    fn plan(&self, usage: Usage, bytes: usize, repeats: u64, plan: &mut Plan) {
        let (first, stride) = (self.blocks[0], self.blocks[1].saturating_sub(self.blocks[0]));
        let is_even = self.blocks.iter().zip(0..).all(|(&block, row)| block == first + row * stride);
        let (starts, count) = if is_even { (&self.blocks[..1], ROWS as u64) } else { (&self.blocks[..], 1) };
        for &start in starts {
            let address = Address { offset: self.origin.offset + u64::from(start), ..self.origin };
            let access = Access::new(address, usage, bytes as u64).skipping(self.skip.into());
            let rows = Dimension { count, stride: stride.into() };
            touch_grid(plan, access, rows, Dimension { count: repeats, stride: self.repeat_stride.into() });
        }
    }
}

pub(super) struct Transpose {
    element: ElementType,
    repeats: u64,
    dst: Side,
    src: Side,
}

impl Transpose {
    pub fn square(operands: &Square) -> Result<Self, Fault> {
        let element = require(operands.dst.element, operands.dst.element.bits() == 16)?;
        let blocks = std::array::from_fn(|row| (row * BLOCK_BYTES) as u32);
        let side = |origin| Side { origin, blocks, skip: 0, repeat_stride: 0 };
        Ok(Self { element, repeats: 1, dst: side(operands.dst.address), src: side(operands.src.address) })
    }

    pub fn lists(lists: &BlockLists) -> Result<Self, Fault> {
        let element = require(lists.origin.element, matches!(lists.origin.element.bits(), 8 | 16 | 32))?;
        let side = |words, stride, high_half: bool| {
            Side::listed(lists.origin.address, words, lists.repeat, stride, high_half && element.bits() == 8)
        };
        Ok(Self {
            element,
            repeats: lists.repeat.into(),
            dst: side([lists.dst0, lists.dst1, lists.dst2, lists.dst3], lists.dst_repeat, lists.dst_high_half),
            src: side([lists.src0, lists.src1, lists.src2, lists.src3], lists.src_repeat, lists.src_high_half),
        })
    }

    fn row_bytes(&self) -> usize {
        (ROWS * self.element.bytes()).min(BLOCK_BYTES)
    }

    /// Elements have `N` bytes, and `ROW` bytes of each block take part. Column `c` becomes the `c`th 16 elements.
    fn run<const N: usize, const ROW: usize>(&self, ub: &mut [u8]) {
        let mut columns = [[[0; N]; ROWS]; ROWS];
        for repeat in 0..self.repeats as usize {
            for row in 0..ROWS {
                let elements = ub[self.src.start(row, repeat)..][..ROW].as_chunks().0;
                columns.iter_mut().zip(elements).for_each(|(column, &element)| column[row] = element);
            }
            let results = columns.as_flattened().as_flattened().as_chunks::<ROW>().0;
            for (row, bytes) in results[..ROWS].iter().enumerate() {
                ub[self.dst.start(row, repeat)..][..ROW].copy_from_slice(bytes);
            }
        }
    }
}

impl Job for Transpose {
    fn overlap(&self) -> Option<Breach> {
        let [writes, reads] = [&self.dst, &self.src].map(|side| side.bytes_by_repeat(self.row_bytes(), self.repeats));
        overlap::across_repeats(writes, reads)
    }

    fn plan(&self, plan: &mut Plan) {
        self.src.plan(Usage::Read, self.row_bytes(), self.repeats, plan);
        self.dst.plan(Usage::Write, self.row_bytes(), self.repeats, plan);
        let count = self.repeats * (ROWS * self.row_bytes() / self.element.bytes()) as u64;
        let lanes = Lanes::counted(Lanes::width_for(self.element.bits()), count);
        plan.work = lanes.work(VectorClass::Transpose, self.element, [None; 2], None);
    }

    fn execute(&self, memories: &mut Memories) -> Result<(), Fault> {
        let ub = memories.local.get_mut(Memory::Ub);
        match self.element.bytes() {
            1 => self.run::<1, ROWS>(ub),
            2 => self.run::<2, BLOCK_BYTES>(ub),
            _ => self.run::<4, BLOCK_BYTES>(ub),
        }
        Ok(())
    }
}

impl Job for Matrices {
    fn plan(&self, plan: &mut Plan) {
        let element = self.dst.element;
        let elements = u64::from(self.count) * u64::from(self.rows) * u64::from(self.columns);
        plan.touch(Access::new(self.src, Usage::Read, elements * element.bytes() as u64));
        plan.touch(Access::new(self.dst, Usage::Write, elements * element.bytes() as u64));
        let lanes = Lanes::counted(Lanes::width_for(element.bits()), 2 * elements);
        plan.work = lanes.work(VectorClass::Transpose, element, [None; 2], None);
    }

    fn execute(&self, memories: &mut Memories) -> Result<(), Fault> {
        let (ub, size) = (memories.local.get_mut(Memory::Ub), self.dst.element.bytes());
        let (rows, columns) = (usize::from(self.rows), usize::from(self.columns));
        for index in 0..usize::from(self.count) * rows * columns {
            let (matrix, row, column) = (index / (rows * columns), index / columns % rows, index % columns);
            let from = self.src.offset() + index * size;
            ub.copy_within(from..from + size, self.dst.offset() + ((matrix * columns + column) * rows + row) * size);
        }
        Ok(())
    }
}
