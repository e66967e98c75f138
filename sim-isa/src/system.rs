//! Instructions that the core itself carries out: synchronisation, cache control, queries and notes.

use crate::Pipe;
use crate::encoding::space::Gm;
use crate::encoding::{Pointer, Value, instructions, operand_enum, operands};

operand_enum! {
    /// A pipe as the vendor's intrinsics number it.
    pub enum PipeOperand: 4 bits as "pipe_t" {
        Scalar = 0, Vector = 1, Cube = 2, Mte1 = 3, Mte2 = 4, Mte3 = 5, All = 6, Fixpipe = 10,
    }

    /// The rule of the queues and allocators that a kernel broke.
    pub enum Misuse: 8 bits as "aicsim::Misuse" {
        /// `amount` bytes were asked of memory `subject`, with `limit` left.
        MemoryExhausted = 0,
        /// A tensor was allocated while all `limit` buffers of the queue were in use.
        NoFreeBuffer = 1,
        /// A tensor was enqueued while the queue held its depth of `limit`.
        QueueFull = 2,
        /// A tensor was dequeued from an empty queue.
        QueueEmpty = 3,
        /// A tensor was freed that was free already.
        NotAllocated = 4,
        /// A tensor was handed to a queue that does not own it.
        ForeignTensor = 5,
        /// A queue or buffer was used before `InitBuffer`.
        NotInitialised = 6,
        /// `amount` queue buffers were asked for, and the limit is `limit`.
        TooManyBuffers = 7,
        /// All `limit` event IDs of a pair of pipes were in use.
        NoFreeEvent = 8,
        /// A view of `amount` bytes was asked of a buffer of `limit`.
        ViewTooLarge = 9,
        /// A tensor was freed or enqueued while it was still in the queue.
        StillQueued = 10,
    }

    /// Why a kernel stops itself.
    pub enum HaltReason: 8 bits as "aicsim::HaltReason" {
        /// An assertion failed, or the kernel called `Trap`.
        Assertion = 0,
        /// The kernel reached an API call that the simulator does not implement.
        Unimplemented = 1,
        /// An API call was given arguments that its documentation forbids.
        BadArgument = 2,
        /// The launch's tiling key led to a call that a compile for that key would have refused.
        Refused = 3,
    }
}

impl PipeOperand {
    /// The pipe, or `None` for all of them.
    pub const fn pipe(self) -> Option<Pipe> {
        match self {
            Self::All => None,
            Self::Fixpipe => Some(Pipe::Fixpipe),
            numbered => Some(Pipe::ALL[numbered as usize]),
        }
    }

    /// The operand that names `pipe`.
    pub const fn of(pipe: Pipe) -> Self {
        [Self::Scalar, Self::Vector, Self::Cube, Self::Mte1, Self::Mte2, Self::Mte3, Self::Fixpipe][pipe as usize]
    }
}

operands! {
    /// One flag between two pipes of a core.
    pub struct Flag { from: PipeOperand, to: PipeOperand, id: u8 }

    /// The pipe to drain.
    pub struct Barrier { pipe: PipeOperand }

    /// Which accesses to wait for: 0 all, 1 GM, 2 UB, 3 sequential.
    pub struct Fence { scope: u8 }

    /// `entire` flushes the whole cache. `destination` 1 names UB, which is not cached; all others name GM.
    pub struct Flush { address: Pointer<Gm>, entire: bool, destination: u8 }

    /// The line at `address + offset`.
    pub struct Preload { address: Pointer<Gm>, offset: i64 }

    /// The element at `address + offset`, with the offset in bytes.
    pub struct BypassLoad { address: Pointer<Gm, 'T'>, offset: i16 }

    /// The element at `address + offset`, with the offset in bytes.
    pub struct BypassStore { value: Value<'T'>, address: Pointer<Gm, 'T'>, offset: i16 }

    /// `config` holds the mode in bits 4 and 5, and the flag in bits 8 to 11.
    pub struct CrossCoreSet { pipe: PipeOperand, config: u64 }

    /// A cross-core flag; only its low four bits count.
    pub struct CrossCoreWait { id: u64 }

    /// The addresses, in the block's private memory, of a C format string and of `count` 64-bit arguments.
    pub struct Print { format: u64, arguments: u64, count: u32 }

    /// `message` is the address of a C string in the block's private memory.
    pub struct Halt { message: u64, reason: HaltReason }

    /// A local buffer. `address` lies in its memory's window. The buffers of one queue share an `owner`. With the
    /// owner `u32::MAX` the bytes are free again.
    pub struct LocalBuffer { address: u64, bytes: u64, owner: u64 }

    /// See [`Misuse`] for what the numbers mean.
    pub struct BrokenRule { rule: Misuse, subject: u8, amount: u64, limit: u64 }

    /// A copy was asked for `asked` bytes and moves `moved`.
    pub struct Truncation { asked: u64, moved: u64 }
}

instructions! {
    /// An instruction that the core itself carries out.
    pub enum SystemInstruction {
        /// Raises a flag once the source pipe's earlier work is complete.
        1 set_flag: Sync => SetFlag(Flag),
        /// Holds the target pipe until the flag is raised, then lowers it.
        2 wait_flag: Sync => WaitFlag(Flag),
        /// Holds a pipe, or the whole core, until its earlier work is complete.
        3 pipe_barrier: Sync => PipeBarrier(Barrier),
        /// Waits until the scalar unit's earlier write-backs and stores have reached memory.
        4 dsb: Sync => DataBarrier(Fence),
        /// Writes dirty DCache lines back and drops them, without waiting.
        5 dcci: Sync => Flush(Flush),
        /// Brings a line into the DCache.
        6 dc_preload: Sync => Preload(Preload),
        /// Loads from GM past the DCache.
        7 ld_dev: Fetch => BypassLoad(BypassLoad),
        /// Stores to GM past the DCache.
        8 st_dev: Sync => BypassStore(BypassStore),
        /// Signals other cores once a pipe's earlier work is complete.
        9 ffts_cross_core_sync: Sync => CrossCoreSet(CrossCoreSet),
        /// Stops issuing until a cross-core counter is above zero, then decrements it.
        10 wait_flag_dev: Sync => CrossCoreWait(CrossCoreWait),
        /// The index of the block. The cores of one mixed block share it.
        11 get_block_idx: Query => BlockIndex,
        /// How many blocks were launched.
        12 get_block_num: Query => BlockCount,
        /// Which of a mixed block's vector cores this is; otherwise 0.
        13 get_subblockid: Query => SubBlockIndex,
        /// How many cores of this kind a block has.
        14 get_subblockdim: Query => SubBlockCount,
        /// The system counter, which has a clock of its own.
        15 get_sys_cnt: Fetch => SystemCounter,
        /// The index of the physical core.
        16 get_coreid: Query => CoreIndex,
        /// The launch's tiling key.
        17 aicsim_tiling_key: Query => TilingKey,
        /// The address of the launch's workspace, whose system part comes first; 0 if it has none.
        18 aicsim_workspace: Query => Workspace,
        /// How many vector cores each block has beside a cube core; 0 unless the launch has both kinds.
        19 aicsim_vectors_per_cube: Query => VectorsPerCube,
        /// Appends text to the launch's output.
        20 aicsim_print: Sync => Print(Print),
        /// Stops the launch.
        21 aicsim_halt: Sync => Halt(Halt),
        /// Declares a local buffer, which replaces those that it overlaps.
        22 aicsim_note_buffer: Note => NoteBuffer(LocalBuffer),
        /// Reports a broken rule of the queues and allocators, and stops the launch.
        23 aicsim_note_misuse: Note => NoteMisuse(BrokenRule),
        /// Reports that a copy's length was rounded down.
        24 aicsim_note_truncation: Note => NoteTruncation(Truncation),
        /// Reports a broken rule of the allocators, after which the launch can go on.
        25 aicsim_note_excess: Note => NoteExcess(BrokenRule),
        /// Adds to GM past the DCache, as one step.
        26 aicsim_st_atomic: Sync => AtomicStore(BypassStore),
    }
}

impl Flag {
    /// The flag of instruction `number`, if that is `set_flag` or `wait_flag`, and whether it is the set.
    #[doc(hidden)]
    #[inline(always)]
    pub fn of(number: u32, registers: &[u64; 32]) -> Option<(Self, bool)> {
        matches!(number, 1 | 2).then(|| Some((Self::read(registers).ok()?, number == 1)))?
    }
}
