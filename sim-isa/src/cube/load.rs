//! Loads of whole fractals: plain, transposed and sparse.

use super::control::CubeControl;
use super::ends::{Endpoint, open};
use super::footprint::{at_most, run, touch_grid};
use super::fractal::{FRACTAL, square_fractals, transpose_square};
use super::job::Job;
use super::table::{Load, LoadSparse, LoadSquares};
use crate::plan::{Plan, Usage};
use crate::{Fault, LocalMemories, Memories, Memory};

/// Groups of fractals that are neighbours in the source.
struct Groups {
    dst: Endpoint,
    src: Endpoint,
    fractals: usize,
    /// The first group, in groups.
    start: usize,
    count: usize,
    src_stride: usize,
    descends: bool,
    /// Between groups, and between the fractals of a group, in bytes.
    dst_strides: [usize; 2],
    transposes: bool,
}

impl Groups {
    fn bytes(&self) -> usize {
        self.fractals * FRACTAL
    }

    fn plan(&self, plan: &mut Plan) -> Result<(), Fault> {
        let span = self.count.saturating_sub(1) * self.src_stride;
        let below = if self.descends { span } else { 0 };
        at_most("srcStride * (repeatTimes - 1)", below, self.start, "up to startIndex when addresses descend")?;
        let source = run(self.src, Usage::ReadPadded, (self.start - below) * self.bytes(), self.bytes());
        touch_grid(plan, source, [(self.count, self.src_stride * self.bytes())]);
        let axes = [(self.count, self.dst_strides[0]), (self.fractals, self.dst_strides[1])];
        touch_grid(plan, run(self.dst, Usage::Write, 0, FRACTAL), axes);
        plan.work = self.src.transfer(self.dst, self.count * self.bytes(), self.count, false);
        Ok(())
    }

    fn execute(&self, memories: &mut Memories) {
        let (source, mut sink) = open(memories, self.src, self.dst);
        for index in 0..self.count {
            let step = index * self.src_stride;
            let group = if self.descends { self.start - step } else { self.start + step };
            let from = source.bytes(group * self.bytes(), self.bytes());
            let place = index * self.dst_strides[0];
            if !self.transposes {
                sink.bytes(place, FRACTAL).copy_from_slice(from);
            } else if self.fractals == 1 {
                transpose_square(self.src.element, from, sink.bytes(place, FRACTAL).as_chunks_mut().0);
            } else {
                let mut square = [[0; FRACTAL]; 4];
                transpose_square(self.src.element, from, &mut square);
                for (part, fractal) in square[..self.fractals].iter().enumerate() {
                    sink.bytes(place + part * self.dst_strides[1], FRACTAL).copy_from_slice(fractal);
                }
            }
        }
    }
}

fn past_gap(gap: u16) -> usize {
    (usize::from(gap) + 1) * FRACTAL
}

impl Load {
    fn groups(&self) -> Groups {
        Groups {
            dst: self.dst,
            src: self.src,
            fractals: 1,
            start: self.start.into(),
            count: self.repeats.into(),
            src_stride: self.src_stride.into(),
            descends: self.descends,
            dst_strides: [past_gap(self.dst_gap), 0],
            transposes: self.transposes && self.src.memory() == Memory::L1,
        }
    }
}

impl Job for Load {
    fn plan(&self, _: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        let groups = self.groups();
        if groups.transposes && self.src.element.bits() != 16 {
            return Err(Fault::BadOperand {
                operand: "ifTranspose",
                value: 1,
                allowed: "true only for 16-bit elements",
            });
        }
        groups.plan(plan)
    }

    fn execute(&self, _: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        self.groups().execute(memories);
        Ok(())
    }
}

impl LoadSquares {
    fn groups(&self) -> Groups {
        Groups {
            dst: self.dst,
            src: self.src,
            fractals: square_fractals(self.src.element),
            start: self.start.into(),
            count: self.repeats.into(),
            src_stride: self.src_stride.into(),
            descends: self.descends,
            dst_strides: [past_gap(self.dst_gap), past_gap(self.dst_fractal_gap)],
            transposes: true,
        }
    }
}

impl Job for LoadSquares {
    fn plan(&self, _: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        if self.src.element.bits() > 32 {
            return Err(Fault::BadElementType(self.src.element));
        }
        self.groups().plan(plan)
    }

    fn execute(&self, _: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        self.groups().execute(memories);
        Ok(())
    }
}

/// How many weights share a byte of sparse indices.
pub(super) const WEIGHTS_PER_INDEX_BYTE: usize = 4;

/// Makes room for the indices of `bytes` bytes of sparse weights at `offset` in L0B, and says where they are.
///
/// The chip keeps them in a buffer that no operand can name. Here they lie behind the result registers, and plans leave
/// them out: they are written and read exactly when their weights are.
pub(super) fn sparse_indices(local: &mut LocalMemories, offset: usize, bytes: usize) -> (Memory, usize) {
    let start = Memory::RESULT_BYTES + offset / WEIGHTS_PER_INDEX_BYTE;
    local.reach(Memory::Results, start + bytes / WEIGHTS_PER_INDEX_BYTE);
    (Memory::Results, start)
}

impl LoadSparse {
    /// Where the weights start in the source, and their size.
    fn skip_and_bytes(&self) -> (usize, usize) {
        (usize::from(self.start) * FRACTAL, usize::from(self.repeats) * FRACTAL)
    }
}

impl Job for LoadSparse {
    fn plan(&self, _: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        let (skip, bytes) = self.skip_and_bytes();
        plan.touch(run(self.src, Usage::ReadPadded, skip, bytes));
        plan.touch(run(self.indices, Usage::ReadPadded, skip / WEIGHTS_PER_INDEX_BYTE, bytes / WEIGHTS_PER_INDEX_BYTE));
        plan.touch(run(self.dst, Usage::Write, 0, bytes));
        plan.work = Endpoint::from(self.src).transfer(self.dst.into(), bytes, self.repeats.into(), false);
        Ok(())
    }

    fn execute(&self, _: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        let (skip, bytes) = self.skip_and_bytes();
        if bytes > 0 {
            let (hidden, start) = sparse_indices(memories.local, self.dst.offset(), bytes);
            let [l1, l0b, indices] = memories.local.several([Memory::L1, Memory::L0b, hidden]);
            l0b[self.dst.offset()..][..bytes].copy_from_slice(&l1[self.src.offset() + skip..][..bytes]);
            let (skip, bytes) = (skip / WEIGHTS_PER_INDEX_BYTE, bytes / WEIGHTS_PER_INDEX_BYTE);
            indices[start..][..bytes].copy_from_slice(&l1[self.indices.offset() + skip..][..bytes]);
        }
        Ok(())
    }
}
