//! Plain copies to and from L1, and constant fills.

use half::f16;

use super::control::CubeControl;
use super::ends::{Endpoint, open};
use super::footprint::{at_most, run, touch_grid, twelve_bits};
use super::fractal::{BLOCK, FRACTAL};
use super::job::Job;
use super::table::{CopyBias, CopyBlocks, CopyParameters};
use crate::plan::{Plan, Usage};
use crate::{Fault, Memories, Memory};

/// `count` runs of `bytes` source bytes, with gaps in bytes.
pub(super) struct Runs {
    dst: Endpoint,
    src: Endpoint,
    count: usize,
    bytes: usize,
    src_gap: usize,
    dst_gap: usize,
    widens: bool,
}

impl Runs {
    /// The length and the destination's gap count `unit` bytes.
    fn new(dst: Endpoint, src: Endpoint, [count, length, src_gap, dst_gap]: [u16; 4], unit: usize) -> Self {
        let [count, length, src_gap, dst_gap] = [count, length, src_gap, dst_gap].map(usize::from);
        Self { dst, src, count, bytes: length * unit, src_gap: src_gap * BLOCK, dst_gap: dst_gap * unit, widens: false }
    }

    fn written_bytes(&self) -> usize {
        self.bytes << usize::from(self.widens)
    }
}

impl From<CopyBlocks> for Runs {
    fn from(CopyBlocks { dst, src, count, length, src_gap, dst_gap, .. }: CopyBlocks) -> Self {
        Self::new(dst, src, [count, length, src_gap, dst_gap], BLOCK)
    }
}

impl From<CopyParameters> for Runs {
    fn from(CopyParameters { dst, src, count, length, src_gap, dst_gap }: CopyParameters) -> Self {
        Self::new(dst, src, [count, length, src_gap, dst_gap], 128)
    }
}

impl From<CopyBias> for Runs {
    fn from(CopyBias { dst, src, widens, count, length, src_gap, dst_gap }: CopyBias) -> Self {
        Self { widens, ..Self::new(dst, src, [count, length, src_gap, dst_gap], 64) }
    }
}

impl Job for Runs {
    fn plan(&self, _: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        twelve_bits("blockCount", self.count)?;
        let written = self.written_bytes();
        // The two tables take longer units than L1 does, so a short list of parameters brings padding with it.
        let is_table = matches!(self.dst.memory(), Memory::Bias | Memory::Fixpipe);
        let usage = if is_table { Usage::ReadPadded } else { Usage::Read };
        let mut target = run(self.dst, Usage::Write, 0, written);
        if self.dst.memory() == Memory::Fixpipe {
            target = target.aligned_to(128);
        }
        touch_grid(plan, run(self.src, usage, 0, self.bytes), [(self.count, self.bytes + self.src_gap)]);
        touch_grid(plan, target, [(self.count, written + self.dst_gap)]);
        plan.work = self.src.transfer(self.dst, self.count * self.bytes, self.count, false);
        Ok(())
    }

    fn execute(&self, _: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        let written = self.written_bytes();
        let (source, mut sink) = open(memories, self.src, self.dst);
        for index in (0..self.count).filter(|_| written > 0) {
            let from = source.bytes(index * (self.bytes + self.src_gap), self.bytes);
            let to = sink.bytes(index * (written + self.dst_gap), written);
            if self.widens {
                for (float, &half) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
                    *float = f16::from_le_bytes(half).to_f32().to_le_bytes();
                }
            } else {
                to.copy_from_slice(from);
            }
        }
        Ok(())
    }
}

/// Runs of one value.
pub(super) struct Fill {
    dst: Endpoint,
    count: usize,
    length: usize,
    gap: usize,
    value: u64,
}

impl Fill {
    pub fn new(dst: Endpoint, count: u16, length: u16, gap: u16, value: u64) -> Self {
        Self { dst, count: count.into(), length: length.into(), gap: gap.into(), value }
    }

    /// The size of a run and the distance between two.
    fn bytes_and_stride(&self) -> (usize, usize) {
        let unit = if self.dst.memory() == Memory::L1 { BLOCK } else { FRACTAL };
        (self.length * unit, (self.length + self.gap) * unit)
    }
}

impl Job for Fill {
    fn plan(&self, _: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        for (operand, value) in [("repeatTimes", self.count), ("blockNum", self.length), ("dstGap", self.gap)] {
            at_most(operand, value, 32767, "0 to 32767")?;
        }
        let (bytes, stride) = self.bytes_and_stride();
        touch_grid(plan, run(self.dst, Usage::Write, 0, bytes), [(self.count, stride)]);
        plan.work = self.dst.transfer(self.dst, self.count * bytes, self.count, false);
        Ok(())
    }

    fn execute(&self, _: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        let (bytes, stride) = self.bytes_and_stride();
        let value = self.value.to_le_bytes();
        let block: [u8; BLOCK] = std::array::from_fn(|index| value[index % self.dst.element.bytes()]);
        let memory = memories.local.get_mut(self.dst.memory());
        for index in (0..self.count).filter(|_| bytes > 0) {
            memory[self.dst.offset() + index * stride..][..bytes].as_chunks_mut().0.fill(block);
        }
        Ok(())
    }
}
