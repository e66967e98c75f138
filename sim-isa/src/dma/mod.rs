//! The dma instructions.

use crate::plan::Plan;
use crate::table::instructions;
use crate::{Fault, Memories};

instructions! {
    /// Work for a pipe.
    pub enum DmaInstruction {}
}

instructions! {
    /// A change to the [`DmaControl`].
    pub enum DmaSetting {}
}

/// The control registers that dma instructions capture when they are issued.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DmaControl {}

impl DmaControl {
    pub(crate) fn apply(&mut self, setting: DmaSetting) -> Result<(), Fault> {
        match setting {}
    }
}

impl DmaInstruction {
    pub(crate) fn plan(&self, _control: &DmaControl, _plan: &mut Plan) -> Result<(), Fault> {
        match *self {}
    }

    pub(crate) fn execute(&self, _control: &DmaControl, _memories: &mut Memories) -> Result<(), Fault> {
        match *self {}
    }
}

impl DmaControl {
    /// The atomic mode for stores to GM.
    pub(crate) fn atomic(&self) -> Option<crate::plan::Atomic> {
        None
    }
}
