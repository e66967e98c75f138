//! The vector unit's way to and from L0C, on products that have no FixPipe.

use super::control::CubeControl;
use super::convert::{Conversion, Scale};
use super::ends::{Endpoint, open};
use super::footprint::{at_most, plausible_size, run, touch_grid, twelve_bits};
use super::fractal::{BLOCK, SIDE, elements};
use super::job::Job;
use super::table::{BroadcastRows, DeqMode, MoveAccumulator};
use crate::encoding::Address;
use crate::plan::{Plan, Usage};
use crate::{ElementType, Fault, Memories, Memory};

/// Where the rows of 16 elements lie at one end, in bytes.
struct Rows {
    bytes: usize,
    skip: usize,
    stride: usize,
    run_stride: usize,
}

impl Rows {
    fn offset(&self, run: usize, row: usize) -> usize {
        self.skip + run * self.run_stride + row * self.stride
    }
}

impl MoveAccumulator {
    fn check_types(&self) -> Result<(), Fault> {
        use ElementType::*;
        match (self.mode, self.src.element, self.dst.element) {
            (DeqMode::None, F16 | F32, F16) | (DeqMode::None, F16 | F32, F32) => Ok(()),
            (DeqMode::None, I32, I32) | (DeqMode::None, U32, U32) => Ok(()),
            (_, from, _) if self.src.memory() == Memory::Ub => Err(Fault::BadElementType(from)),
            (DeqMode::ByHalf | DeqMode::TableByHalf, I32 | F16, F16) => Ok(()),
            (DeqMode::ByWord | DeqMode::TableByWord, I32, F16 | I16 | I8 | U8) => Ok(()),
            (.., to) => Err(Fault::BadElementType(to)),
        }
    }

    fn rows_per_run(&self) -> usize {
        usize::from(self.length) * if self.first_rows { 1 } else { SIDE }
    }

    fn rows(&self, end: Endpoint, gap: u16) -> Rows {
        let (bytes, gap) = (SIDE * end.element.bytes(), usize::from(gap));
        if end.memory() == Memory::L0c {
            let stride = if self.first_rows { SIDE * bytes } else { bytes };
            return Rows { bytes, skip: 0, stride, run_stride: (usize::from(self.length) + gap) * SIDE * bytes };
        }
        let takes_half = bytes < BLOCK && self.byte_half < 2;
        let (skip, stride) = if takes_half { (usize::from(self.byte_half) * bytes, BLOCK) } else { (0, bytes) };
        Rows { bytes, skip, stride, run_stride: (self.rows_per_run() * stride).next_multiple_of(BLOCK) + gap * BLOCK }
    }

    /// The table of factors in UB, the size of one run's share of it, and the distance between shares.
    fn table(&self) -> Result<Option<(Address, usize, usize)>, Fault> {
        Ok(match self.mode {
            DeqMode::TableByHalf => Some((Address::decode(Memory::Ub, self.factor)?, SIDE * 2, 0)),
            DeqMode::TableByWord => Some((Address::decode(Memory::Ub, self.factor)?, SIDE * 8, SIDE * 8)),
            _ => None,
        })
    }

    fn scales(&self, ub: &[u8], run: usize) -> Result<Option<[Scale; SIDE]>, Fault> {
        let share = self.table()?.map(|(table, bytes, stride)| &ub[table.offset as usize + run * stride..][..bytes]);
        Ok(match (self.mode, share) {
            (DeqMode::None, _) => None,
            (DeqMode::ByHalf, _) => Some([Scale::of_half(self.factor as u16); SIDE]),
            (DeqMode::TableByHalf, Some(share)) => Some(elements(share).map(Scale::of_half)),
            (_, Some(share)) => Some(elements(share).map(Scale::of_word)),
            (_, None) => Some([Scale::of_word(self.factor); SIDE]),
        })
    }
}

impl Job for MoveAccumulator {
    fn plan(&self, _: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        self.check_types()?;
        twelve_bits("blockCount", self.count)?;
        at_most("sidStoreMode", self.byte_half.into(), 2, "0 to 2")?;
        let (runs, per_run) = (usize::from(self.count), self.rows_per_run());
        let bytes = runs * per_run * SIDE * self.src.element.bytes();
        plausible_size(bytes)?;
        for (end, gap, usage) in [(self.src, self.src_gap, Usage::ReadPadded), (self.dst, self.dst_gap, Usage::Write)] {
            let rows = self.rows(end, gap);
            touch_grid(plan, run(end, usage, rows.skip, rows.bytes), [(per_run, rows.stride), (runs, rows.run_stride)]);
        }
        if let Some((table, share, stride)) = self.table()?.filter(|_| bytes > 0) {
            touch_grid(plan, run(table, Usage::Read, 0, share), [(runs, stride)]);
        }
        plan.work = self.src.transfer(self.dst, bytes, runs, false);
        Ok(())
    }

    fn execute(&self, _: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        let word_asks_relu = self.mode == DeqMode::ByWord && self.factor >> 47 & 1 == 1;
        let relu = self.relu || word_asks_relu;
        let conversion =
            Conversion { from: self.src.element, to: self.dst.element, relu, saturates: memories.saturates };
        let (from, to) = (self.rows(self.src, self.src_gap), self.rows(self.dst, self.dst_gap));
        for run in (0..usize::from(self.count)).filter(|_| self.length > 0) {
            let scales = self.scales(memories.local.get(Memory::Ub), run)?;
            let (source, mut sink) = open(memories, self.src, self.dst);
            for row in 0..self.rows_per_run() {
                let source = source.bytes(from.offset(run, row), from.bytes);
                conversion.row(source, scales.as_ref(), sink.bytes(to.offset(run, row), to.bytes));
            }
        }
        Ok(())
    }
}

impl BroadcastRows {
    /// The size of a row, and the distances between runs in the source and in the destination.
    fn sizes(&self) -> (usize, usize, usize) {
        let (row, length) = (SIDE * self.src.element.bytes(), usize::from(self.length));
        (row, length * row + usize::from(self.src_gap) * BLOCK, (length + usize::from(self.dst_gap)) * SIDE * row)
    }
}

impl Job for BroadcastRows {
    fn plan(&self, _: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        if !matches!(self.src.element.bits(), 16 | 32) {
            return Err(Fault::BadElementType(self.src.element));
        }
        let (row, src_stride, dst_stride) = self.sizes();
        let (runs, bytes) = (usize::from(self.count), usize::from(self.length) * row);
        touch_grid(plan, run(self.src, Usage::ReadPadded, 0, bytes), [(runs, src_stride)]);
        let target = run(self.dst, Usage::Write, 0, SIDE * bytes).aligned_to((SIDE * row) as u16);
        touch_grid(plan, target, [(runs, dst_stride)]);
        plan.work = self.src.transfer(self.dst, runs * SIDE * bytes, runs, false);
        Ok(())
    }

    fn execute(&self, _: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        let (row, src_stride, dst_stride) = self.sizes();
        let (source, mut sink) = open(memories, self.src, self.dst);
        for run in 0..usize::from(self.count) {
            for index in 0..usize::from(self.length) {
                let values = source.bytes(run * src_stride + index * row, row);
                let fractal = sink.bytes(run * dst_stride + index * SIDE * row, SIDE * row);
                fractal.chunks_exact_mut(row).for_each(|target| target.copy_from_slice(values));
            }
        }
        Ok(())
    }
}
