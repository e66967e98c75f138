//! The copy engines' rows of the instruction table.

use crate::encoding::space::{Gm, Ub};
use crate::encoding::{Pointer, instructions, operands};

operands! {
    /// Bursts from GM to UB. The length and gaps count 32-byte blocks, and `sid` has no effect.
    pub struct Load {
        dst: Pointer<Ub>, src: Pointer<Gm, 'T'>, sid: u8, bursts: u16, length: u16, src_gap: u16, dst_gap: u16,
    }

    /// Bursts from UB to GM, as for [`Load`].
    pub struct Store {
        dst: Pointer<Gm, 'T'>, src: Pointer<Ub>, sid: u8, bursts: u16, length: u16, src_gap: u16, dst_gap: u16,
    }

    /// Bursts within UB, as for [`Load`].
    pub struct Move {
        dst: Pointer<Ub>, src: Pointer<Ub>, sid: u8, bursts: u16, length: u16, src_gap: u16, dst_gap: u16,
    }

    /// Bursts from GM, each filled out to whole blocks of UB.
    /// The length and the gap in GM count bytes, the gap in UB blocks, and the paddings elements.
    pub struct PaddedLoad {
        dst: Pointer<Ub>, src: Pointer<Gm>, sid: u8, bursts: u16, length: u32,
        left_padding: u8, right_padding: u8, src_gap: u32, dst_gap: u32,
    }

    /// Bursts of exactly `length` bytes to GM. The gaps are as for [`PaddedLoad`], and the paddings have no effect.
    pub struct ExactStore {
        dst: Pointer<Gm>, src: Pointer<Ub>, sid: u8, bursts: u16, length: u32,
        left_padding: u8, right_padding: u8, src_gap: u32, dst_gap: u32,
    }

    /// One element, in the low bits.
    pub struct PadValue { bits: u64 }
}

instructions! {
    /// Work for a pipe.
    pub enum DmaInstruction {
        100 copy_gm_to_ubuf: Work(Mte2) => Load(Load),
        101 copy_ubuf_to_gm: Work(Mte3) => Store(Store),
        102 copy_ubuf_to_ubuf: Work(Vector) => Move(Move),
        103 copy_gm_to_ubuf_align_b8: Work(Mte2) => PaddedLoad8(PaddedLoad),
        104 copy_gm_to_ubuf_align_b16: Work(Mte2) => PaddedLoad16(PaddedLoad),
        105 copy_gm_to_ubuf_align_b32: Work(Mte2) => PaddedLoad32(PaddedLoad),
        106 copy_ubuf_to_gm_align_b8: Work(Mte3) => ExactStore8(ExactStore),
        107 copy_ubuf_to_gm_align_b16: Work(Mte3) => ExactStore16(ExactStore),
        108 copy_ubuf_to_gm_align_b32: Work(Mte3) => ExactStore32(ExactStore),
    }
}

instructions! {
    /// A change to the [`DmaControl`](crate::dma::DmaControl). Naming a type makes stores atomic; they add unless told otherwise.
    pub enum DmaSetting {
        150 set_atomic_none: Setting => AtomicNone,
        151 set_atomic_add: Setting => AtomicAdd,
        152 set_atomic_max: Setting => AtomicMax,
        153 set_atomic_min: Setting => AtomicMin,
        154 set_atomic_f32: Setting => AtomicF32,
        155 set_atomic_f16: Setting => AtomicF16,
        156 set_atomic_bf16: Setting => AtomicBf16,
        157 set_atomic_s8: Setting => AtomicI8,
        158 set_atomic_s16: Setting => AtomicI16,
        159 set_atomic_s32: Setting => AtomicI32,
        /// Chooses what padded loads pad with.
        160 set_mov_pad_val: Setting => PadValue(PadValue),
    }
}
