//! The instructions that touch L1, L0A, L0B, L0C, the bias table or the FixPipe buffer.
//!
//! The cube works on *fractals*: 16 rows of 32 bytes in L1, L0A and L0B, and 16 rows of 16 elements in L0C.

mod accumulator;
mod bursts;
mod control;
mod convert;
mod ends;
mod fixpipe;
mod footprint;
mod fractal;
mod image_to_column;
mod inspect;
mod job;
mod load;
mod mmad;
mod nd_to_nz;
mod product;
mod table;
#[cfg(test)]
mod tests;

pub use control::{CubeControl, CubeSetting};
pub use table::CubeInstruction;

use self::bursts::{Fill, Runs};
use self::fixpipe::ClearUnitFlags;
use self::job::Job;
use self::mmad::Product;
use self::table::*;
use crate::effect::Effect;
use crate::plan::{Plan, Work};
use crate::{ElementType, Fault, Memories, Memory};

impl CubeInstruction {
    pub(crate) fn plan(&self, control: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        self.with_job(|job| job.plan(control, plan))?;
        // MTE1's moves never leave the core, so none can overtake another.
        if let Work::Transfer { from, to: Memory::L0a | Memory::L0b | Memory::Bias, .. } = plan.work {
            plan.follows_own_pipe = from != Memory::Gm;
        }
        Ok(())
    }

    pub(crate) fn execute(&self, control: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        self.with_job(|job| job.execute(control, memories))
    }

    pub(crate) fn effect(&self) -> Effect {
        let (from, to) = match *self {
            Self::Mmad(it) | Self::MmadSparse(it) => (it.a.element, it.c.element),
            Self::MmadBias(it) => (it.a.element, it.c.element),
            Self::L0cToGm(it) => (it.src.element, it.dst.element),
            Self::L0cToL1(it) => (it.src.element, it.dst.element),
            Self::DrainToUb(it) => (it.src.element, it.dst.element),
            Self::L0cToUb(it) => (it.src.element, it.dst.element),
            _ => return Effect::Moves(None),
        };
        let is_product = matches!(self, Self::Mmad(_) | Self::MmadSparse(_) | Self::MmadBias(_));
        // Products of halves are too small to overflow a float.
        let can_overflow = to.is_float() && (from, to) != (ElementType::F16, ElementType::F32);
        if is_product || from != to {
            Effect::Computes { from, to, scalar: 0, can_overflow }
        } else {
            Effect::Moves(None)
        }
    }

    /// Calls `work` with what this instruction does.
    fn with_job<R>(&self, work: impl FnOnce(&dyn Job) -> R) -> R {
        macro_rules! fill {
            ($fill:ident) => {
                Fill::new($fill.dst.into(), $fill.repeats, $fill.length, $fill.gap, $fill.value.0)
            };
        }
        let job: &dyn Job = match *self {
            Self::GmToL1(path) => &Runs::from(CopyBlocks::from(path)),
            Self::L1ToGm(path) => &Runs::from(CopyBlocks::from(path)),
            Self::UbToL1(path) => &Runs::from(CopyBlocks::from(path)),
            Self::L1ToUb(path) => &Runs::from(CopyBlocks::from(path)),
            Self::L1ToBias(path) => &Runs::from(CopyBias::from(path)),
            Self::L1ToFixpipe(path) => &Runs::from(CopyParameters::from(path)),
            Self::NdToL1(path) => &NdToNz::from(path),
            Self::NdToUb(path) => &NdToNz::from(path),
            Self::FillL1(operands) => &fill!(operands),
            Self::FillL0a(operands) => &fill!(operands),
            Self::FillL0b(operands) => &fill!(operands),
            Self::L1ToL0a(path) => &Load::from(path),
            Self::L1ToL0b(path) => &Load::from(path),
            Self::GmToL0a(path) => &Load::from(path),
            Self::GmToL0b(path) => &Load::from(path),
            Self::FractalsToL1(path) => &Load::from(path),
            Self::SquaresToL0a(path) => &LoadSquares::from(path),
            Self::SquaresToL0b(path) => &LoadSquares::from(path),
            Self::SparseToL0b(ref operands) => operands,
            Self::PatchesToL0a(path) => &LoadPatches::from(path),
            Self::PatchesToL0b(path) => &LoadPatches::from(path),
            Self::PatchStripToL0a(path) => &LoadPatchStrip::from(path),
            Self::PatchStripToL0b(path) => &LoadPatchStrip::from(path),
            Self::Mmad(operands) => &Product::from(operands),
            Self::MmadBias(operands) => &Product::from(operands),
            Self::MmadSparse(operands) => &Product { sparse: true, ..operands.into() },
            Self::L0cToGm(path) => &Drain::from(path),
            Self::L0cToL1(path) => &Drain::from(path),
            Self::DrainToUb(path) => &Drain::from(path),
            Self::Inspect(ref operands) => operands,
            Self::ClearUnitFlags => &ClearUnitFlags,
            Self::L0cToUb(path) => &MoveAccumulator::from(path),
            Self::UbToL0c(path) => &MoveAccumulator::from(path),
            Self::RowsToL0c(path) => &BroadcastRows::from(path),
        };
        work(job)
    }
}
