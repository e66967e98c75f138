//! Copies row-major matrices into columns of fractals.

use super::control::CubeControl;
use super::footprint::{at_most, plausible_size, run, touch_grid, twelve_bits};
use super::fractal::BLOCK;
use super::job::Job;
use super::table::NdToNz;
use crate::plan::{Plan, Usage};
use crate::simd::prefetch;
use crate::{Fault, Memories};

/// The rows of a tile lie too far apart for the host to foresee them.
const ROWS_AHEAD: usize = 12;

/// A count, with the distances in bytes that it steps by in the source and in the destination.
struct Axis {
    count: usize,
    src: usize,
    dst: usize,
}

impl NdToNz {
    /// Four-bit elements are counted in pairs.
    fn size(&self, elements: u16) -> usize {
        usize::from(elements) * self.src.element.bytes()
    }

    /// The matrices, their rows, and the blocks of a row.
    fn axes(&self) -> [Axis; 3] {
        let blocks = |count| usize::from(count) * BLOCK;
        [
            Axis {
                count: self.matrices.into(),
                src: self.size(self.src_matrix_stride),
                dst: self.size(self.dst_matrix_stride),
            },
            Axis { count: self.rows.into(), src: self.size(self.src_row_stride), dst: blocks(self.dst_row_stride) },
            Axis { count: self.size(self.columns).div_ceil(BLOCK), src: BLOCK, dst: blocks(self.dst_column_stride) },
        ]
    }
}

impl Job for NdToNz {
    fn plan(&self, _: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        twelve_bits("ndNum", self.matrices)?;
        at_most("nValue", self.rows.into(), 16384, "0 to 16384")?;
        let [matrices, rows, blocks] = self.axes();
        let (row_bytes, all_rows) = (self.size(self.columns), matrices.count * rows.count);
        plausible_size(all_rows * blocks.count * BLOCK)?;
        for matrix in 0..matrices.count {
            touch_grid(plan, run(self.src, Usage::Read, matrix * matrices.src, row_bytes), [(rows.count, rows.src)]);
        }
        let axes = [matrices, rows, blocks].map(|axis| (axis.count, axis.dst));
        touch_grid(plan, run(self.dst, Usage::Write, 0, BLOCK), axes);
        plan.work = self.src.transfer(self.dst, all_rows * row_bytes, all_rows, true);
        Ok(())
    }

    fn execute(&self, _: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        let [matrices, rows, blocks] = self.axes();
        let row_bytes = self.size(self.columns);
        if rows.count == 0 || row_bytes == 0 {
            return Ok(());
        }
        let target = memories.local.get_mut(self.dst.memory());
        for matrix in 0..matrices.count {
            let address = self.src.address.offset + (matrix * matrices.src) as u64;
            let source = memories.global.read(address, (rows.count - 1) * rows.src + row_bytes);
            for row in 0..rows.count {
                prefetch(source, (row + ROWS_AHEAD) * rows.src, row_bytes);
                let (whole, tail) = source[row * rows.src..][..row_bytes].as_chunks::<BLOCK>();
                let mut place = self.dst.offset() + matrix * matrices.dst + row * rows.dst;
                for block in whole {
                    target[place..][..BLOCK].copy_from_slice(block);
                    place += blocks.dst;
                }
                if !tail.is_empty() {
                    let (data, padding) = target[place..][..BLOCK].split_at_mut(tail.len());
                    data.copy_from_slice(tail);
                    padding.fill(0);
                }
            }
        }
        Ok(())
    }
}
