//! The parts of the API and the hardware behaviours that only some products have.

use serde::{Deserialize, Serialize};

macro_rules! features {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// Something that only some products have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Feature {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in product files. In capitals it follows `AICSIM_HAS_` in the device headers.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

features! {
    /// `GlobalTensor::operator()`.
    GlobalTensorReference = "global_tensor_reference",
    /// `DataCacheCleanAndInvalid` without a `DcciDst`, and `DataCachePreload`.
    Flush = "flush",
    /// `DataCacheCleanAndInvalid` with a `DcciDst`.
    FlushDestination = "flush_destination",
    /// `ReadGmByPassDCache` and `WriteGmByPassDCache`.
    BypassAccess = "bypass_access",
    /// `DataSyncBarrier`. Without it, a flush waits for its own write-back.
    DataSyncBarrier = "data_sync_barrier",
    /// The scalar `AtomicAdd` and its relatives.
    ScalarAtomics = "scalar_atomics",
    /// DMA atomic addition of `half` and `int16_t`. Every product adds floats.
    Atomics16Bit = "atomics_16_bit",
    /// DMA atomic addition of `int32_t`.
    AtomicsInt32 = "atomics_int32",
    /// The remaining DMA atomics: `int8_t`, `bfloat16_t`, maximum and minimum.
    AllAtomics = "all_atomics",
    /// The public `SetFlag` and `WaitFlag`. Queues use flags on every product.
    PipeFlags = "pipe_flags",
    /// The software `SyncAll`, `IBSet` and `IBWait`.
    SoftSync = "soft_sync",
    /// `CrossCoreSetFlag`, `CrossCoreWaitFlag` and the hardware `SyncAll`.
    CrossCoreFlags = "cross_core_flags",
    /// `bfloat16_t` operands.
    Bfloat16 = "bfloat16",
    /// `DataCopyPad`.
    DataCopyPad = "data_copy_pad",
    /// The FixPipe drains L0C. Without it, the vector unit does.
    Fixpipe = "fixpipe",
    /// The cube takes 32-bit elements and biases, and has `LoadDataWithTranspose`. Older cubes take unsigned bytes.
    WideCube = "wide_cube",
    /// `LoadDataWithSparse` and `MmadWithSparse`.
    SparseCube = "sparse_cube",
    /// `DataCopy` with `Nd2NzParams` or `Nz2NdParamsFull`.
    NdToNz = "nd_to_nz",
    /// The Matmul API.
    Matmul = "matmul",
    /// `GetSystemCycle`.
    SystemCycle = "system_cycle",
    /// Capturing a stream's work into a model.
    StreamCapture = "stream_capture",
    /// `aclrtMemcpy2dAsync` from device to device.
    AsyncDeviceCopy2d = "async_device_copy_2d",
    /// The vector calls and types added after the first training chip, such as `Maxs`, `Gather` and float reductions.
    ExtendedVector = "extended_vector",
    /// `ShiftLeft` and `ShiftRight`.
    VectorShifts = "vector_shifts",
    /// `Copy` and `Gatherb`. With them, `GatherMask` in counter mode counts the elements of one repeat.
    VectorCopy = "vector_copy",
    /// `Brcb`, and the calls that use the compare mask, the scale register or the maximum and minimum register.
    VectorRegisters = "vector_registers",
    /// The sum accumulator, the saturation switches, comparisons of `int32_t` and casts from `int4b_t`.
    VectorAccumulator = "vector_accumulator",
    /// Masks apply to comparisons, reductions fill groups that are masked out, and some calls take more integer types.
    PredicatedVector = "predicated_vector",
    /// `Scatter`.
    Scatter = "scatter",
    /// Sorts work on region proposals, and not on pairs of score and index.
    RegionProposals = "region_proposals",
    /// Half-precision overflow saturates instead of giving infinity.
    SaturatingHalf = "saturating_half",
}
