//! The cube instructions.

use crate::plan::Plan;
use crate::table::instructions;
use crate::{Fault, Memories};

instructions! {
    /// Work for a pipe.
    pub enum CubeInstruction {}
}

instructions! {
    /// A change to the [`CubeControl`].
    pub enum CubeSetting {}
}

/// The control registers that cube instructions capture when they are issued.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CubeControl {}

impl CubeControl {
    pub(crate) fn apply(&mut self, setting: CubeSetting) -> Result<(), Fault> {
        match setting {}
    }
}

impl CubeInstruction {
    pub(crate) fn plan(&self, _control: &CubeControl, _plan: &mut Plan) -> Result<(), Fault> {
        match *self {}
    }

    pub(crate) fn execute(&self, _control: &CubeControl, _memories: &mut Memories) -> Result<(), Fault> {
        match *self {}
    }
}
