//! The vector instructions.

use crate::plan::Plan;
use crate::table::instructions;
use crate::{Fault, Memories};

instructions! {
    /// Work for a pipe.
    pub enum VectorInstruction {}
}

instructions! {
    /// A change to the [`VectorControl`].
    pub enum VectorSetting {}
}

/// The control registers that vector instructions capture when they are issued.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct VectorControl {}

impl VectorControl {
    pub(crate) fn apply(&mut self, setting: VectorSetting) -> Result<(), Fault> {
        match setting {}
    }
}

impl VectorInstruction {
    pub(crate) fn plan(&self, _control: &VectorControl, _plan: &mut Plan) -> Result<(), Fault> {
        match *self {}
    }

    pub(crate) fn execute(&self, _control: &VectorControl, _memories: &mut Memories) -> Result<(), Fault> {
        match *self {}
    }
}
