//! The control registers of the cube's pipes.

use crate::Fault;
use crate::encoding::{instructions, operands};

operands! {
    /// The new contents of a register.
    pub struct Register { config: u64 }

    /// The new state of a switch.
    pub struct Switch { enabled: bool }
}

instructions! {
    /// A change to the [`CubeControl`].
    pub enum CubeSetting {
        /// The feature map: width and height in 16 bits each, then left, right, top and bottom padding in 8 bits each.
        280 set_fmatrix: Setting => FeatureMap(Register),
        /// The second feature map, likewise.
        281 set_fmatrix_b: Setting => SecondFeatureMap(Register),
        /// The 32 bits that pad a feature map.
        282 set_padding: Setting => Padding(Register),
        /// How image-to-column repeats: the stride in 16 bits, the count in 8, then whether it goes along K.
        283 set_l3d_rpt: Setting => Repeat(Register),
        /// The offset in L1 at which image-to-column wraps around, in blocks for the older form; 0 for none.
        284 set_l1_3d_size: Setting => Boundary(Register),
        /// NZ-to-ND: the number of matrices, their source stride and their destination stride, in 16 bits each.
        285 set_nd_para: Setting => Matrices(Register),
        /// The word that quantises every column.
        286 set_quant_pre: Setting => Quantisation(Register),
        /// Bits 8 to 15 locate the words that quantise each column, in 128 bytes of the FixPipe buffer.
        287 set_fpc: Setting => QuantisationTable(Register),
        /// Whether products round floats to HF32 first.
        288 aicsim_set_hf32: Setting => Hf32(Switch),
        /// Whether that rounding breaks ties away from zero, and not to even.
        289 aicsim_set_hf32_ties_away: Setting => Hf32TiesAway(Switch),
    }
}

/// The control registers that cube instructions capture when they are issued.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CubeControl {
    pub(super) feature_maps: [u64; 2],
    pub(super) padding: u32,
    pub(super) boundary: u32,
    pub(super) repeat_stride: u16,
    pub(super) repeats: u8,
    pub(super) repeats_along_k: bool,
    pub(super) matrices: u16,
    pub(super) source_matrix_stride: u16,
    pub(super) destination_matrix_stride: u16,
    pub(super) quantisation: u64,
    pub(super) quantisation_table: u16,
    pub(super) hf32: bool,
    pub(super) hf32_ties_away: bool,
}

impl Default for CubeControl {
    fn default() -> Self {
        Self {
            feature_maps: [0; 2],
            padding: 0,
            boundary: 0,
            repeat_stride: 0,
            repeats: 1,
            repeats_along_k: false,
            matrices: 1,
            source_matrix_stride: 0,
            destination_matrix_stride: 0,
            quantisation: 0,
            quantisation_table: 0,
            hf32: false,
            hf32_ties_away: false,
        }
    }
}

impl CubeControl {
    pub(crate) fn apply(&mut self, setting: CubeSetting) -> Result<(), Fault> {
        match setting {
            CubeSetting::FeatureMap(Register { config }) => self.feature_maps[0] = config,
            CubeSetting::SecondFeatureMap(Register { config }) => self.feature_maps[1] = config,
            CubeSetting::Padding(Register { config }) => self.padding = config as u32,
            CubeSetting::Repeat(Register { config }) => {
                self.repeat_stride = config as u16;
                self.repeats = (config >> 16) as u8;
                self.repeats_along_k = config >> 24 & 1 == 1;
            }
            CubeSetting::Boundary(Register { config }) => self.boundary = config as u32,
            CubeSetting::Matrices(Register { config }) => {
                self.matrices = config as u16;
                self.source_matrix_stride = (config >> 16) as u16;
                self.destination_matrix_stride = (config >> 32) as u16;
            }
            CubeSetting::Quantisation(Register { config }) => self.quantisation = config,
            CubeSetting::QuantisationTable(Register { config }) => {
                self.quantisation_table = (config >> 8 & 0xff) as u16 * 128;
            }
            CubeSetting::Hf32(Switch { enabled }) => self.hf32 = enabled,
            CubeSetting::Hf32TiesAway(Switch { enabled }) => self.hf32_ties_away = enabled,
        }
        Ok(())
    }
}
