//! The vector unit's rows of the instruction table. Strides count 32-byte blocks unless they say otherwise.

use crate::encoding::space::Ub;
use crate::encoding::{Pointer, Value, instructions, operand_enum, operands};

operand_enum! {
    /// How a conversion drops bits.
    pub enum Rounding: 3 bits as "AscendC::RoundMode" {
        /// As `NearestEven`, except that a float converted to a float keeps its fraction.
        Default = 0,
        NearestEven = 1, Down = 2, Up = 3, NearestAway = 4, TowardZero = 5, Odd = 6,
    }

    /// What a comparison asks of its left side. With a NaN on either side, the answer is always no.
    pub enum Relation: 3 bits as "AscendC::CMPMODE" {
        Less = 0, Greater = 1, Equal = 2, LessOrEqual = 3, GreaterOrEqual = 4, NotEqual = 5,
    }

    /// Where a selection finds its bits and its second choice.
    pub enum SelectMode: 2 bits as "AscendC::SELMODE" {
        /// Every repeat uses the same bits.
        SameBits = 0,
        /// Each repeat uses the next bits, and the second choice is a scalar.
        Scalar = 1,
        /// Each repeat uses the next bits.
        Tensor = 2,
    }

    /// What a search for the maximum or minimum stores.
    pub enum Order: 2 bits as "Order_t" { ValueIndex = 0, IndexValue = 1, Value = 2, Index = 3 }
}

operands! {
    /// Two sources of one type.
    pub struct Binary {
        dst: Pointer<Ub, 'T'>, src0: Pointer<Ub, 'U'>, src1: Pointer<Ub>, repeat: u8,
        dst_block: u8, src0_block: u8, src1_block: u8, dst_repeat: u8, src0_repeat: u8, src1_repeat: u8,
    }

    /// One source.
    pub struct Unary {
        dst: Pointer<Ub, 'T'>, src: Pointer<Ub, 'U'>, repeat: u8,
        dst_block: u16, src_block: u16, dst_repeat: u16, src_repeat: u16,
    }

    /// One source and a scalar of its type.
    pub struct WithScalar {
        dst: Pointer<Ub, 'T'>, src: Pointer<Ub, 'U'>, scalar: Value<'U'>, repeat: u8,
        dst_block: u16, src_block: u16, dst_repeat: u16, src_repeat: u16,
    }

    /// With `round`, a signed value gains the last bit that was shifted out.
    pub struct RightShift {
        dst: Pointer<Ub, 'T'>, src: Pointer<Ub, 'U'>, scalar: Value<'U'>, repeat: u8,
        dst_block: u16, src_block: u16, dst_repeat: u16, src_repeat: u16, round: bool,
    }

    /// A change of type. The mask counts lanes of the wider type.
    pub struct Conversion {
        dst: Pointer<Ub, 'T'>, src: Pointer<Ub, 'U'>, repeat: u8,
        dst_block: u16, src_block: u16, dst_repeat: u16, src_repeat: u16, rounding: Rounding,
    }

    /// Each block of 16-bit values fills one half of a block. With `per_lane`, the scale register points to a table.
    pub struct Requantisation {
        dst: Pointer<Ub>, src: Pointer<Ub>, repeat: u8,
        dst_block: u16, src_block: u16, dst_repeat: u16, src_repeat: u16, per_lane: bool, high_half: bool,
    }

    /// A scalar and no source. The chip has source strides here too, and ignores them.
    pub struct Fill {
        dst: Pointer<Ub, 'T'>, scalar: Value<'T'>, repeat: u8,
        dst_block: u16, src_block: u16, dst_repeat: u16, src_repeat: u16,
    }

    /// Compares whole repeats unless `masked`; then a disabled lane gives 0.
    pub struct Comparison {
        dst: Pointer<Ub>, src0: Pointer<Ub, 'T'>, src1: Pointer<Ub>, repeat: u8,
        src0_block: u8, src1_block: u8, src0_repeat: u8, src1_repeat: u8, relation: Relation, masked: bool,
    }

    /// As [`Comparison`], with a scalar on the right.
    pub struct ScalarComparison {
        dst: Pointer<Ub>, src: Pointer<Ub, 'T'>, scalar: Value<'T'>, repeat: u8,
        src_block: u16, src_repeat: u16, relation: Relation, masked: bool,
    }

    /// One repeat. A disabled lane gives 0.
    pub struct RegisterComparison {
        src0: Pointer<Ub, 'T'>, src1: Pointer<Ub>, src0_block: u8, src1_block: u8, relation: Relation,
    }

    /// Sixteen bytes.
    pub struct CompareMask { bits: Pointer<Ub> }

    /// By `mode`, the compare mask holds the bits, the scalar (and `src1` the bits), or the address of the bits.
    pub struct RegisterSelection {
        dst: Pointer<Ub, 'T'>, src0: Pointer<Ub>, src1: Pointer<Ub>, repeat: u8,
        dst_block: u8, src0_block: u8, src1_block: u8, dst_repeat: u8, src0_repeat: u8, src1_repeat: u8,
        mode: SelectMode,
    }

    /// `mode` says which of `src1` and `scalar` counts.
    pub struct Selection {
        dst: Pointer<Ub, 'T'>, bits: Pointer<Ub>, src0: Pointer<Ub>, src1: Pointer<Ub>, scalar: Value<'T'>, repeat: u8,
        dst_block: u8, src0_block: u8, src1_block: u8, dst_repeat: u8, src0_repeat: u8, src1_repeat: u8,
        mode: SelectMode,
    }

    /// `dst_repeat` counts results. With `accumulate`, the sums are added up in the accumulator and `dst` is unused.
    pub struct RepeatSum {
        dst: Pointer<Ub>, src: Pointer<Ub, 'T'>, repeat: u8,
        dst_repeat: u16, src_block: u16, src_repeat: u16, accumulate: bool,
    }

    /// `dst_repeat` counts what one repeat stores.
    pub struct RepeatSearch {
        dst: Pointer<Ub>, src: Pointer<Ub, 'T'>, repeat: u8,
        dst_repeat: u16, src_block: u16, src_repeat: u16, order: Order,
    }

    /// `dst_repeat` counts what one repeat stores. A group with no enabled lane is skipped unless `fill` is set.
    pub struct GroupReduction {
        dst: Pointer<Ub>, src: Pointer<Ub, 'T'>, repeat: u8,
        dst_repeat: u16, src_block: u16, src_repeat: u16, fill: bool,
    }

    /// Eight elements a repeat.
    pub struct Broadcast { dst: Pointer<Ub, 'T'>, src: Pointer<Ub>, dst_block: u16, dst_repeat: u16, repeat: u8 }

    /// `offsets` are in bytes from `base`; `data` is the side that they do not address.
    pub struct Indexed {
        data: Pointer<Ub, 'T'>, offsets: Pointer<Ub>, base: Pointer<Ub>, data_repeat: u16, repeat: u8,
    }

    /// Eight `offsets` a repeat, in bytes from `base`.
    pub struct IndexedBlocks {
        dst: Pointer<Ub, 'T'>, offsets: Pointer<Ub>, base: Pointer<Ub>, dst_repeat: u16, dst_block: u8, repeat: u8,
    }

    /// `pattern` is 1 to 7 for a fixed one, or 0 for `bits`. In counter mode the mask counts one repeat's elements.
    pub struct Compaction {
        dst: Pointer<Ub, 'T'>, src: Pointer<Ub>, bits: Pointer<Ub>, repeat: u16,
        src_block: u8, pattern: u8, src_repeat: u16, bits_repeat: u8,
    }

    /// Sixteen rows of sixteen 16-bit elements.
    pub struct Square { dst: Pointer<Ub, 'T'>, src: Pointer<Ub> }

    /// Sixteen blocks on each side. Each list word holds four 16-bit block numbers, counted from `origin`.
    pub struct BlockLists {
        origin: Pointer<Ub, 'T'>, dst0: u64, dst1: u64, dst2: u64, dst3: u64, src0: u64, src1: u64, src2: u64, src3: u64,
        repeat: u8, dst_repeat: u16, src_repeat: u16, dst_high_half: bool, src_high_half: bool,
    }

    /// `count` row-major matrices, one after the other.
    pub struct Matrices { dst: Pointer<Ub, 'T'>, src: Pointer<Ub>, count: u16, rows: u16, columns: u16 }

    /// Thirty-two scores and their indices a repeat.
    pub struct Scores { dst: Pointer<Ub, 'T'>, scores: Pointer<Ub>, indices: Pointer<Ub>, repeat: u8 }

    /// Sixteen region proposals of eight elements a repeat.
    pub struct Proposals { dst: Pointer<Ub, 'T'>, src: Pointer<Ub>, repeat: u8 }

    /// One of the eight elements of each of sixteen region proposals a repeat.
    pub struct ProposalField { dst: Pointer<Ub, 'T'>, src: Pointer<Ub>, repeat: u8, field: u8 }

    /// `lengths` holds four 16-bit record counts, and `valid` a bit for each list that takes part.
    pub struct SortedLists {
        dst: Pointer<Ub, 'T'>, src0: Pointer<Ub>, src1: Pointer<Ub>, src2: Pointer<Ub>, src3: Pointer<Ub>,
        lengths: u64, repeat: u8, valid: u8, stop_when_exhausted: bool, proposals: bool,
    }

    /// One bit a lane in normal mode; in counter mode `low` counts lanes.
    pub struct Mask { high: u64, low: u64 }

    /// How many lanes take part, over all repeats.
    pub struct Count { lanes: u32 }

    /// A number of lanes.
    pub struct Leading { lanes: u64 }

    /// The contents of the scale register.
    pub struct Scale { bits: u64 }

    /// Whether results out of range become the nearest value in range.
    pub struct Switch { on: bool }
}

instructions! {
    /// Work for the vector pipe.
    pub enum VectorInstruction {
        300 vadd: Work(Vector) => Add(Binary),
        301 vsub: Work(Vector) => Subtract(Binary),
        302 vmul: Work(Vector) => Multiply(Binary),
        303 vdiv: Work(Vector) => Divide(Binary),
        304 vmax: Work(Vector) => Maximum(Binary),
        305 vmin: Work(Vector) => Minimum(Binary),
        306 vand: Work(Vector) => And(Binary),
        307 vor: Work(Vector) => Or(Binary),
        308 vaddrelu: Work(Vector) => AddRelu(Binary),
        309 vsubrelu: Work(Vector) => SubtractRelu(Binary),
        /// `dst = src0 * src1 + dst`.
        310 vmla: Work(Vector) => MultiplyAccumulate(Binary),
        /// `dst = src0 * dst + src1`.
        311 vmadd: Work(Vector) => MultiplyAdd(Binary),
        312 vmaddrelu: Work(Vector) => MultiplyAddRelu(Binary),
        /// Adds 32-bit integers and scales the sum to a half.
        313 vadddeqrelu: Work(Vector) => AddDequantiseRelu(Binary),

        320 vexp: Work(Vector) => Exp(Unary),
        321 vln: Work(Vector) => Ln(Unary),
        322 vabs: Work(Vector) => Absolute(Unary),
        323 vrec: Work(Vector) => Reciprocal(Unary),
        324 vsqrt: Work(Vector) => Sqrt(Unary),
        325 vrsqrt: Work(Vector) => ReciprocalSqrt(Unary),
        326 vrelu: Work(Vector) => Relu(Unary),
        327 vnot: Work(Vector) => Not(Unary),
        /// From 32-bit integers to halves it also multiplies by the scale register.
        328 vconv: Work(Vector) => Convert(Conversion),
        /// Scales and offsets 16-bit integers to 8 bits.
        329 vdeq: Work(Vector) => Requantise(Requantisation),

        340 vadds: Work(Vector) => AddScalar(WithScalar),
        341 vmuls: Work(Vector) => MultiplyScalar(WithScalar),
        342 vmaxs: Work(Vector) => MaximumScalar(WithScalar),
        343 vmins: Work(Vector) => MinimumScalar(WithScalar),
        344 vlrelu: Work(Vector) => LeakyRelu(WithScalar),
        /// `dst = src * scalar + dst`.
        345 vaxpy: Work(Vector) => Axpy(WithScalar),
        /// A signed value keeps its sign.
        346 vshl: Work(Vector) => ShiftLeft(WithScalar),
        347 vshr: Work(Vector) => ShiftRight(RightShift),
        348 vector_dup: Work(Vector) => Duplicate(Fill),
        /// Counts up from the scalar.
        349 vci: Work(Vector) => Count(Fill),

        360 vcmpv: Work(Vector) => Compare(Comparison),
        361 vcmpvs: Work(Vector) => CompareScalar(ScalarComparison),
        362 vcmp: Work(Vector) => CompareToRegister(RegisterComparison),
        363 set_cmpmask: Work(Vector) => LoadCompareMask(CompareMask),
        364 get_cmpmask: Work(Vector) => StoreCompareMask(CompareMask),
        365 vsel: Work(Vector) => SelectByRegister(RegisterSelection),
        /// Names every operand itself, so the checker sees all that it reads.
        366 aicsim_select: Work(Vector) => Select(Selection),

        380 vcadd: Work(Vector) => SumRepeats(RepeatSum),
        381 vcmax: Work(Vector) => MaximumOfRepeats(RepeatSearch),
        382 vcmin: Work(Vector) => MinimumOfRepeats(RepeatSearch),
        383 vcgadd: Work(Vector) => SumBlocks(GroupReduction),
        384 vcgmax: Work(Vector) => MaximumOfBlocks(GroupReduction),
        385 vcgmin: Work(Vector) => MinimumOfBlocks(GroupReduction),
        386 vcpadd: Work(Vector) => SumPairs(GroupReduction),

        /// In counter mode the mask counts one repeat's elements.
        400 vcopy: Work(Vector) => Copy(Unary),
        /// Fills a block with each element.
        401 vbrcb: Work(Vector) => Broadcast(Broadcast),
        402 vgather: Work(Vector) => Gather(Indexed),
        403 vscatter: Work(Vector) => Scatter(Indexed),
        404 vgatherb: Work(Vector) => GatherBlocks(IndexedBlocks),
        /// Packs the chosen elements together, and counts them.
        405 vreducev2: Work(Vector) => Compact(Compaction),
        406 vtranspose: Work(Vector) => Transpose(Square),
        407 vnchwconv: Work(Vector) => TransposeBlocks(BlockLists),
        /// Stands for the two passes of block transposes that matrices of any shape take on the chip.
        408 aicsim_transpose: Work(Vector) => TransposeMatrices(Matrices),

        /// Sorts into 8-byte records of score and index, largest first.
        420 vbitsort: Work(Vector) => SortScores(Scores),
        421 vrpsort16: Work(Vector) => SortProposals(Proposals),
        422 vmrgsort4: Work(Vector) => Merge(SortedLists),
        423 vconcat: Work(Vector) => InsertField(ProposalField),
        424 vextract: Work(Vector) => ExtractField(ProposalField),
    }
}

instructions! {
    /// A change to the [`VectorControl`](super::VectorControl).
    pub enum VectorSetting {
        500 set_vector_mask: Setting => Mask(Mask),
        501 set_mask_count: Setting => CounterMode,
        502 set_mask_norm: Setting => NormalMode,
        /// Enters counter mode and sets the count.
        503 aicsim_count_mask: Setting => CountLanes(Count),
        /// Enters normal mode and enables every lane.
        504 aicsim_reset_mask: Setting => ResetMask,
        505 set_deqscale: Setting => Scale(Scale),
        /// For arithmetic, and conversions to 16-bit floats.
        506 aicsim_saturate_arithmetic: Setting => SaturateArithmetic(Switch),
        /// For conversions to integers.
        507 aicsim_saturate_casts: Setting => SaturateCasts(Switch),
        /// Enables the first lanes: of each repeat in normal mode, and of all repeats in counter mode.
        508 aicsim_leading_mask: Setting => LeadingLanes(Leading),
    }
}
