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
mod load;
mod mmad;
mod nd_to_nz;
mod product;
mod table;
#[cfg(test)]
mod tests;

pub use control::{CubeControl, CubeSetting};
pub use table::CubeInstruction;

use crate::plan::{Plan, Work};
use crate::{Fault, Memories, Memory};

/// What a group of instructions does, whichever memories they connect.
trait Job {
    /// Checks the operands and describes the work.
    fn plan(&self, control: &CubeControl, plan: &mut Plan) -> Result<(), Fault>;

    /// Moves the bytes, given that the plan is in bounds.
    fn execute(&self, control: &CubeControl, memories: &mut Memories) -> Result<(), Fault>;
}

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
}
