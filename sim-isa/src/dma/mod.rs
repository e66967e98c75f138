//! Copies between GM and UB or within UB, and the atomic mode of stores to GM.

mod atomic;
mod table;
#[cfg(test)]
mod tests;
mod transfer;

pub use table::*;
use transfer::Transfer;

use crate::plan::{Atomic, AtomicOperation, Plan};
use crate::{ElementType, Fault, Memories};

/// The control registers that dma instructions capture when they are issued.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DmaControl {
    atomic_operation: Option<AtomicOperation>,
    atomic_element: Option<ElementType>,
    pad_value: Option<u32>,
}

impl DmaControl {
    pub(crate) fn apply(&mut self, setting: DmaSetting) -> Result<(), Fault> {
        match setting {
            DmaSetting::AtomicNone => (self.atomic_operation, self.atomic_element) = (None, None),
            DmaSetting::AtomicAdd => self.atomic_operation = Some(AtomicOperation::Add),
            DmaSetting::AtomicMax => self.atomic_operation = Some(AtomicOperation::Max),
            DmaSetting::AtomicMin => self.atomic_operation = Some(AtomicOperation::Min),
            DmaSetting::AtomicF32 => self.atomic_element = Some(ElementType::F32),
            DmaSetting::AtomicF16 => self.atomic_element = Some(ElementType::F16),
            DmaSetting::AtomicBf16 => self.atomic_element = Some(ElementType::Bf16),
            DmaSetting::AtomicI8 => self.atomic_element = Some(ElementType::I8),
            DmaSetting::AtomicI16 => self.atomic_element = Some(ElementType::I16),
            DmaSetting::AtomicI32 => self.atomic_element = Some(ElementType::I32),
            DmaSetting::PadValue(value) => self.pad_value = Some(value.bits as u32),
        }
        Ok(())
    }

    /// The atomic mode for stores to GM.
    #[inline]
    pub(crate) fn atomic(&self) -> Option<Atomic> {
        let operation = self.atomic_operation.unwrap_or(AtomicOperation::Add);
        self.atomic_element.map(|element| Atomic { operation, element })
    }
}

impl DmaInstruction {
    pub(crate) fn plan(&self, control: &DmaControl, plan: &mut Plan) -> Result<(), Fault> {
        self.transfer(control).map(|transfer| transfer.plan(plan))
    }

    pub(crate) fn execute(&self, control: &DmaControl, memories: &mut Memories) -> Result<(), Fault> {
        self.transfer(control).map(|transfer| transfer.execute(memories))
    }

    #[inline]
    fn transfer(&self, control: &DmaControl) -> Result<Transfer, Fault> {
        match *self {
            Self::Load(Load { dst, src, bursts, length, src_gap, dst_gap, .. }) => {
                Transfer::of_blocks((dst.address, dst_gap), (src.address, src_gap), bursts, length, src.element)
            }
            Self::Store(Store { dst, src, bursts, length, src_gap, dst_gap, .. }) => {
                Transfer::of_blocks((dst.address, dst_gap), (src.address, src_gap), bursts, length, dst.element)
            }
            Self::Move(Move { dst, src, bursts, length, src_gap, dst_gap, .. }) => {
                Transfer::of_blocks((dst.address, dst_gap), (src.address, src_gap), bursts, length, dst.element)
            }
            Self::PaddedLoad8(load) => Transfer::of_padded_load(load, 1, control.pad_value),
            Self::PaddedLoad16(load) => Transfer::of_padded_load(load, 2, control.pad_value),
            Self::PaddedLoad32(load) => Transfer::of_padded_load(load, 4, control.pad_value),
            Self::ExactStore8(store) | Self::ExactStore16(store) | Self::ExactStore32(store) => {
                Transfer::of_exact_store(store)
            }
        }
    }
}
