//! The interface behind which each group of cube instructions is written.

use super::control::CubeControl;
use crate::plan::Plan;
use crate::{Fault, Memories};

/// What a group of instructions does, whichever memories they connect.
pub(super) trait Job {
    /// Checks the operands and describes the work.
    fn plan(&self, control: &CubeControl, plan: &mut Plan) -> Result<(), Fault>;

    /// Moves the bytes, given that the plan is in bounds.
    fn execute(&self, control: &CubeControl, memories: &mut Memories) -> Result<(), Fault>;
}
