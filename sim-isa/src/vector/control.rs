//! The control registers of the vector unit.

use super::lanes::{Lanes, first_lanes};
use super::number::Overflow;
use super::table::VectorSetting;
use crate::{Fault, Memories};

/// The control registers that vector instructions capture when they are issued.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VectorControl {
    /// The low word first. Not a `u128`, whose alignment would pad every queued operation.
    mask: [u64; 2],
    pub(super) scale: u64,
    pub(crate) counter_mode: bool,
    /// Until a kernel sets the mask, the chip has what an earlier one left there.
    pub(crate) is_mask_set: bool,
    /// `None` leaves it to the product.
    saturates_arithmetic: Option<bool>,
    saturates_casts: bool,
}

impl Default for VectorControl {
    fn default() -> Self {
        Self {
            mask: [u64::MAX; 2],
            scale: 0,
            counter_mode: false,
            is_mask_set: false,
            saturates_arithmetic: None,
            saturates_casts: true,
        }
    }
}

impl VectorControl {
    #[inline]
    pub(crate) fn apply(&mut self, setting: VectorSetting) -> Result<(), Fault> {
        use VectorSetting::{CountLanes, LeadingLanes, Mask, ResetMask};
        self.is_mask_set |= matches!(setting, Mask(_) | CountLanes(_) | ResetMask | LeadingLanes(_));
        match setting {
            VectorSetting::Mask(mask) => self.mask = [mask.low, mask.high],
            VectorSetting::CounterMode => self.counter_mode = true,
            VectorSetting::NormalMode => self.counter_mode = false,
            VectorSetting::CountLanes(count) => (self.counter_mode, self.mask) = (true, [count.lanes.into(), 0]),
            VectorSetting::ResetMask => (self.counter_mode, self.mask) = (false, [u64::MAX; 2]),
            VectorSetting::LeadingLanes(leading) if self.counter_mode => self.mask = [leading.lanes, 0],
            VectorSetting::LeadingLanes(leading) => {
                let mask = first_lanes(leading.lanes as usize);
                self.mask = [mask as u64, (mask >> 64) as u64];
            }
            VectorSetting::Scale(scale) => self.scale = scale.bits,
            VectorSetting::SaturateArithmetic(switch) => self.saturates_arithmetic = Some(switch.on),
            VectorSetting::SaturateCasts(switch) => self.saturates_casts = switch.on,
        }
        Ok(())
    }

    /// The count in the mask, in counter mode.
    #[inline]
    pub(super) fn count(&self) -> Result<Option<u64>, Fault> {
        let value = self.mask[0];
        if self.counter_mode && value > u32::MAX.into() {
            return Err(Fault::BadOperand { operand: "the mask in counter mode", value, allowed: "a 32-bit count" });
        }
        Ok(self.counter_mode.then_some(value))
    }

    /// What the mask enables for `repeat` passes over elements of `bits` bits. Counter mode ignores `repeat`.
    #[inline]
    pub(super) fn lanes(&self, bits: usize, repeat: u8) -> Result<Lanes, Fault> {
        let width = Lanes::width_for(bits);
        Ok(match self.count()? {
            Some(count) => Lanes::counted(width, count),
            None => {
                let mask = u128::from(self.mask[1]) << 64 | u128::from(self.mask[0]);
                Lanes::masked(width, mask & first_lanes(width), repeat.into())
            }
        })
    }

    /// What becomes of results out of range. `casts` says that the results are integers of a new type.
    #[inline]
    pub(super) fn overflow(&self, memories: &Memories, casts: bool) -> Overflow {
        Overflow {
            saturates_floats: self.saturates_arithmetic.unwrap_or(memories.saturates),
            saturates_integers: if casts { self.saturates_casts } else { self.saturates_arithmetic == Some(true) },
        }
    }
}
