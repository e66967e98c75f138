//! The matrix product's operands and footprint.
//!
//! L0A holds rows of fractals (Zz), L0B holds rows of transposed fractals (Zn), and L0C holds columns of fractals (Nz).
//! The cube computes whole fractals, so whatever pads M or N in the operands gives padding in the result. K is exact.

use super::control::CubeControl;
use super::ends::Endpoint;
use super::footprint::{run, touch_grid, twelve_bits, unit_flag};
use super::fractal::{BLOCK, FRACTAL, SIDE, block_elements};
use super::job::Job;
use super::load::{WEIGHTS_PER_INDEX_BYTE, sparse_indices};
use super::product::{Gemm, Operand, Rounding};
use super::table::{Mmad, MmadBias};
use crate::encoding::Address;
use crate::plan::{Plan, Usage, Work};
use crate::{ElementType, Fault, Memories, Memory};

/// From this many result fractals on, a product cannot catch up with the one before it.
const FRACTALS_THAT_NEED_NO_BARRIER: usize = 10;

/// What the sums start from.
#[derive(Clone, Copy)]
pub(super) enum Start {
    Zero,
    Bias(Address),
    Accumulator,
}

/// Any of the product instructions.
pub(super) struct Product {
    pub c: Endpoint,
    pub a: Endpoint,
    pub b: Endpoint,
    pub m: usize,
    pub k: usize,
    pub n: usize,
    pub unit_flag: u8,
    pub aligns_k: bool,
    pub start: Start,
    pub sparse: bool,
}

impl From<Mmad> for Product {
    fn from(Mmad { c, a, b, m, k, n, unit_flag, aligns_k, from_bias, from_zero }: Mmad) -> Self {
        let start = match (from_zero, from_bias) {
            (true, _) => Start::Zero,
            (false, true) => Start::Bias(Address { memory: Memory::Bias, offset: 0, ..c.address }),
            (false, false) => Start::Accumulator,
        };
        let [m, k, n] = [m, k, n].map(usize::from);
        Self { c: c.into(), a: a.into(), b: b.into(), m, k, n, unit_flag, aligns_k, start, sparse: false }
    }
}

impl From<MmadBias> for Product {
    fn from(MmadBias { c, a, b, bias, m, k, n, unit_flag, aligns_k }: MmadBias) -> Self {
        let plain = Mmad { c, a, b, m, k, n, unit_flag, aligns_k, from_bias: true, from_zero: false };
        Self { start: Start::Bias(bias.address), ..plain.into() }
    }
}

impl Product {
    fn check_types(&self) -> Result<(), Fault> {
        use ElementType::*;
        match (self.a.element, self.b.element, self.c.element) {
            (I8, I8, I32) => Ok(()),
            (a, ..) if self.sparse => Err(Fault::BadElementType(a)),
            (F16, F16, F32) | (Bf16, Bf16, F32) | (F32, F32, F32) | (I4, I4, I32) => Ok(()),
            (U8, I8 | U8, I32) | (U8, U8, U32) => Ok(()),
            (F16, F16, F16) if !matches!(self.start, Start::Bias(_)) => Ok(()),
            (a, b, c) => Err(Fault::BadElementType(if a == b { c } else { b })),
        }
    }

    fn is_empty(&self) -> bool {
        self.m * self.k * self.n == 0
    }

    /// With one row, the left operand is a plain vector.
    fn is_vector(&self) -> bool {
        self.m == 1 && !self.sparse
    }

    /// The size of the result in fractals.
    fn bands_and_strips(&self) -> (usize, usize) {
        (self.m.div_ceil(SIDE), self.n.div_ceil(SIDE))
    }

    /// How many fractals cover K in the left operand, and how many lie between its bands.
    fn left_depth_and_stride(&self) -> (usize, usize) {
        let depth = self.k.div_ceil(block_elements(self.a.element));
        (depth, if self.aligns_k && self.a.element == ElementType::F32 { depth.next_multiple_of(2) } else { depth })
    }

    /// How much of K the right operand stores.
    fn stored_k(&self) -> usize {
        if self.sparse { self.k.div_ceil(2) } else { self.k }
    }

    fn right_bytes(&self) -> usize {
        self.stored_k().div_ceil(block_elements(self.b.element)) * self.n.div_ceil(SIDE) * FRACTAL
    }

    fn result_row_bytes(&self) -> usize {
        SIDE * self.c.element.bytes()
    }

    fn rounding(&self, control: &CubeControl) -> Rounding {
        match (control.hf32 && self.a.element == ElementType::F32, control.hf32_ties_away) {
            (false, _) => Rounding::None,
            (true, false) => Rounding::Hf32TiesToEven,
            (true, true) => Rounding::Hf32TiesAway,
        }
    }
}

impl Job for Product {
    fn plan(&self, control: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        self.check_types()?;
        for (operand, value) in [("m", self.m), ("k", self.k), ("n", self.n)] {
            twelve_bits(operand, value)?;
        }
        let flag = unit_flag(self.unit_flag)?;
        if self.is_empty() {
            return Ok(());
        }
        let ((bands, strips), (depth, stride)) = (self.bands_and_strips(), self.left_depth_and_stride());
        let left_bytes = depth * if self.is_vector() { BLOCK } else { FRACTAL };
        touch_grid(plan, run(self.a, Usage::ReadPadded, 0, left_bytes), [(bands, stride * FRACTAL)]);
        plan.touch(run(self.b, Usage::ReadPadded, 0, self.right_bytes()));
        if let Start::Bias(bias) = self.start {
            plan.touch(run(bias, Usage::ReadPadded, 0, strips * self.result_row_bytes()));
        }
        let usage = if matches!(self.start, Start::Accumulator) { Usage::Update } else { Usage::Write };
        let fractal_bytes = SIDE * self.result_row_bytes();
        plan.touch(run(self.c, usage, 0, bands * strips * fractal_bytes).aligned_to(fractal_bytes as u16));
        let hf32 = self.rounding(control) != Rounding::None;
        let [m, n, k] = [self.m, self.n, self.stored_k()].map(|size| size as u32);
        plan.work = Work::Cube { element: self.a.element, hf32, m, n, k };
        plan.follows_own_pipe = bands * strips >= FRACTALS_THAT_NEED_NO_BARRIER;
        plan.unit_flag = flag;
        Ok(())
    }

    fn execute(&self, control: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        if self.is_empty() {
            return Ok(());
        }
        let (bands, strips) = self.bands_and_strips();
        let index_bytes = if self.sparse { self.right_bytes() } else { 0 };
        let (hidden, index_start) = match self.sparse {
            true => sparse_indices(memories.local, self.b.offset(), index_bytes),
            false => (Memory::Results, 0),
        };
        let [l0a, l0b, l0c, table, indices] =
            memories.local.several([Memory::L0a, Memory::L0b, Memory::L0c, Memory::Bias, hidden]);
        let result = &mut l0c[self.c.offset()..][..bands * strips * SIDE * self.result_row_bytes()];
        if let Start::Bias(bias) = self.start {
            let biases = table[bias.offset as usize..].as_chunks::<64>().0;
            for (strip, bias) in result.as_chunks_mut().0.chunks_exact_mut(bands * SIDE).zip(biases) {
                strip.fill(*bias);
            }
        }
        let rounding = self.rounding(control);
        let task = Gemm {
            left: Operand { bytes: &l0a[self.a.offset()..], element: self.a.element, rounding },
            right: Operand { bytes: &l0b[self.b.offset()..], element: self.b.element, rounding },
            left_stride: self.left_depth_and_stride().1,
            left_is_vector: self.is_vector(),
            indices: self.sparse.then(|| &indices[index_start..][..index_bytes / WEIGHTS_PER_INDEX_BYTE]),
            bands,
            strips,
            k: self.k,
            result,
            result_element: self.c.element,
            accumulates: !matches!(self.start, Start::Zero),
            saturates: memories.saturates,
        };
        task.run(pulp::Arch::new());
        Ok(())
    }
}
