//! The ways in which a kernel can go wrong on the chip.

use serde::{Deserialize, Serialize};
pub use sim_cache::hazard::LineGap;
use sim_isa::image::Frame;
use sim_isa::system::Misuse;
use sim_isa::{ElementType, Fault, Memory, Pipe};

use super::CoreName;

/// The kind of a finding, which users allow or deny by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// Two cores can hold dirty copies of one line.
    FalseSharing,
    /// A line's write-back can undo bytes written by DMA, a bypass store or an atomic.
    WritebackClobber,
    /// A scalar load can hit a copy that is older than a write ordered before it.
    StaleRead,
    /// A scalar store can still be in the DCache when its address is read from elsewhere.
    UnflushedWrite,
    /// Unordered accesses to the same bytes within a core.
    PipeRace,
    /// Unordered accesses to the same bytes from two cores.
    CoreRace,
    /// No core can make progress.
    Deadlock,
    /// The cycle limit was reached.
    Timeout,
    /// A flag set twice, left set or out of range.
    FlagMisuse,
    /// A cross-core counter can pass its limit.
    FlagOverflow,
    /// An access outside its buffer or memory.
    OutOfBounds,
    /// An operand that breaks an alignment rule.
    Misaligned,
    /// A queue or allocator used against its protocol.
    BufferMisuse,
    /// A copy's length was rounded down.
    TruncatedCopy,
    /// Bytes that were never written reach a result, or decide a branch or an address.
    UninitializedRead,
    /// An instruction or operand that the chip would reject.
    IllegalInstruction,
    /// The kernel's own assertion failed.
    Assertion,
    /// The host touches bytes that queued work uses, with no synchronisation between.
    HostRace,
    /// Work on two streams touches the same bytes, with no event between.
    StreamRace,
}

impl FindingKind {
    /// Every kind with its name.
    pub const NAMED: [(Self, &str); 19] = [
        (Self::FalseSharing, "false-sharing"),
        (Self::WritebackClobber, "writeback-clobber"),
        (Self::StaleRead, "stale-read"),
        (Self::UnflushedWrite, "unflushed-write"),
        (Self::PipeRace, "pipe-race"),
        (Self::CoreRace, "core-race"),
        (Self::Deadlock, "deadlock"),
        (Self::Timeout, "timeout"),
        (Self::FlagMisuse, "flag-misuse"),
        (Self::FlagOverflow, "flag-overflow"),
        (Self::OutOfBounds, "out-of-bounds"),
        (Self::Misaligned, "misaligned"),
        (Self::BufferMisuse, "buffer-misuse"),
        (Self::TruncatedCopy, "truncated-copy"),
        (Self::UninitializedRead, "uninitialized-read"),
        (Self::IllegalInstruction, "illegal-instruction"),
        (Self::Assertion, "assertion"),
        (Self::HostRace, "host-race"),
        (Self::StreamRace, "stream-race"),
    ];

    /// Its name in reports and on the command line.
    pub const fn name(self) -> &'static str {
        Self::NAMED[self as usize].1
    }
}

/// Whether a finding fails the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// One way to go wrong, described by its first occurrence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Its kind.
    pub kind: FindingKind,
    /// Its severity.
    pub severity: Severity,
    /// How often it occurred.
    pub count: u64,
    /// The instructions involved. Each [`Detail`] gives their order.
    pub parties: Vec<Party>,
    /// What is particular to it.
    pub detail: Detail,
}

/// What findings of different launches have in common if they have one cause.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause(FindingKind, Severity, std::mem::Discriminant<Detail>, Vec<Vec<Frame>>);

impl Finding {
    /// Its cause.
    pub fn cause(&self) -> Cause {
        let stacks = self.parties.iter().map(|party| party.frames.clone()).collect();
        Cause(self.kind, self.severity, std::mem::discriminant(&self.detail), stacks)
    }
}

/// One execution of an instruction that takes part in a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Party {
    /// The core that ran it.
    pub core: CoreName,
    /// The block that it belongs to.
    pub block: u32,
    /// The pipe that ran it.
    pub pipe: Pipe,
    /// What it did.
    pub action: Action,
    /// Its call stack, innermost first, library frames included.
    pub frames: Vec<Frame>,
    /// The bytes that it touched, where they matter.
    pub place: Option<Place>,
}

impl Party {
    /// The innermost frame in the user's own code.
    pub fn location(&self) -> Option<&Frame> {
        self.frames.iter().find(|frame| !frame.in_library && frame.line > 0)
    }
}

/// What a party did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Action {
    /// A scalar load; from GM it goes through the DCache.
    Load,
    /// A scalar store; to GM it goes through the DCache.
    Store,
    /// A scalar load past the DCache.
    BypassLoad,
    /// A scalar store past the DCache.
    BypassStore,
    /// A read by a pipe other than the scalar unit.
    Read,
    /// A write by such a pipe.
    Write,
    /// An atomic DMA store.
    Atomic,
    /// The access that brought a line into the DCache.
    Fill,
    /// A flush of the DCache.
    Flush,
    /// Setting a flag.
    Set,
    /// Waiting for a flag or a barrier.
    Wait,
    /// Anything else.
    Execute,
}

/// Some bytes of a memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The memory.
    pub memory: Memory,
    /// The offset of the first byte; for GM, its address.
    pub address: u64,
    /// From the first byte to the end of the last.
    pub bytes: u64,
    /// The buffer that holds them or lies nearest.
    pub buffer: Option<Buffer>,
}

/// A GM allocation, or a local buffer from a queue or allocator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    /// The kernel parameter or variable that names it, if that is known.
    pub name: Option<String>,
    /// Its offset in its memory; for GM, its address.
    pub address: u64,
    /// Its size.
    pub bytes: u64,
    /// The type of its elements, if that is known.
    pub element: Option<ElementType>,
    /// Where the user's code made a local buffer.
    pub declared: Option<Frame>,
}

/// A flag between two pipes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PipeFlag {
    /// The pipe that sets it.
    pub from: Pipe,
    /// The pipe that waits for it.
    pub to: Pipe,
    /// Its event ID.
    pub id: u8,
}

/// The bytes of a cache line that one block stored to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineOwner {
    /// The block.
    pub block: u32,
    /// Its core.
    pub core: CoreName,
    /// The bytes, as offsets in the line.
    pub bytes: Vec<std::ops::Range<u32>>,
}

/// A cache line that was fought over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContestedLine {
    /// The whole line.
    pub place: Place,
    /// Who wrote which bytes, by any means.
    pub owners: Vec<LineOwner>,
    /// The bytes whose newest value a write-back erased in this run.
    pub lost: Vec<std::ops::Range<u32>>,
}

/// Why a party of a deadlock cannot go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stuck {
    /// What it waits for.
    pub on: Awaited,
    /// The parties that could release it but are stuck themselves, as indices.
    pub behind: Vec<usize>,
    /// The blocks that wait in the same place, itself included.
    pub blocks: Vec<u32>,
}

/// What a stuck party waits for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Awaited {
    /// A flag that is not set.
    Flag(PipeFlag),
    /// A flag that it wants to set, but that is still raised.
    RaisedFlag(PipeFlag),
    /// Another pipe of its core, through a barrier, a full queue, automatic sync or the end of the kernel.
    Pipe(Pipe),
    /// The unit flags of L0C: empty ones for a product, full ones for FixPipe.
    UnitFlag,
    /// A cross-core flag.
    CrossCore {
        /// The flag.
        id: u8,
        /// Blocks that ended without setting it.
        ended: Vec<u32>,
        /// How many blocks still wait for a free core.
        not_started: u32,
    },
    /// A change to the GM bytes that it polls, which are the party's place.
    Poll,
    /// Nothing: it spins on registers and cached bytes. If it reads GM, the party is that load.
    Spin,
}

/// What is particular to a finding. "First" and "second" mean its parties.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Detail {
    /// `false-sharing`, `writeback-clobber`: the first is a cached store, whose write-back can erase the second.
    /// A third, if present, filled or flushed the first's line.
    SharedLine {
        /// The first such line.
        line: ContestedLine,
        /// How many lines have this trouble.
        lines: u64,
        /// How many bytes of all those lines were lost in this run.
        lost_bytes: u64,
        /// What is missing.
        gap: LineGap,
    },
    /// `stale-read`: the second loads what the first wrote, from a copy that the third brought in earlier.
    Stale,
    /// `stale-read`: the only party loads from a copy that an earlier kernel left in the DCache.
    StaleFromEarlierKernel,
    /// `unflushed-write`: the second reads what the first stored. With no second, the kernel ended with no flush.
    Unflushed {
        /// The line was flushed, and only the `DataSyncBarrier` after that is missing.
        barrier_only: bool,
    },
    /// `pipe-race`, `core-race`: nothing orders the two. Within a core, the first was issued first.
    /// A third, if present, is a wait for other cores that does not help. If the first is a wait, it is a poll whose
    /// value the second can take away before it is seen.
    Race,
    /// `deadlock`: one entry for each party.
    Deadlock(Vec<Stuck>),
    /// `timeout`: the parties are where blocks were.
    Timeout {
        /// The limit in cycles.
        limit: u64,
    },
    /// `flag-misuse`: the second sets the flag that the first set, with no wait between.
    SetTwice(PipeFlag),
    /// `flag-misuse`: nothing waited for this set before the kernel ended.
    LeftSet(PipeFlag),
    /// `flag-misuse`: the product has only `ids` event IDs.
    FlagOutOfRange {
        /// The flag.
        flag: PipeFlag,
        /// How many there are.
        ids: u32,
    },
    /// `flag-misuse`: a cross-core flag was set more often than it was awaited.
    CounterLeft {
        /// The flag.
        id: u8,
        /// How many sets were left.
        left: u32,
    },
    /// `flag-misuse`: a cross-core set that this task type or pipe cannot carry out.
    CrossCoreUnavailable {
        /// The mode that was asked for.
        mode: u8,
        /// The pipe is at fault, and not the task type.
        bad_pipe: bool,
    },
    /// `flag-overflow`: nothing makes a wait come before this set.
    CounterOverflow {
        /// The flag.
        id: u8,
        /// What the counter holds.
        limit: u32,
    },
    /// `out-of-bounds`: the first party's place is not inside its buffer. A second party uses what was read there.
    OutsideBuffer {
        /// It only reaches the buffer's padding to 32 bytes.
        in_padding: bool,
    },
    /// `out-of-bounds`: the party's place is not inside its memory.
    OutsideMemory {
        /// The size of that memory on this core; 0 if the core has none.
        capacity: u64,
    },
    /// `out-of-bounds`: an address in no buffer, or in a memory that the scalar unit cannot reach.
    WildAddress(u64),
    /// `out-of-bounds`: the stack outgrew this many bytes.
    StackOverflow(u64),
    /// `misaligned`: the party's place must start at a multiple of this.
    Misaligned(u32),
    /// `buffer-misuse`: see [`Misuse`] for what the numbers mean.
    Misuse {
        /// The rule that was broken.
        rule: Misuse,
        /// The memory, for [`Misuse::MemoryExhausted`].
        memory: Memory,
        /// What was asked for.
        amount: u64,
        /// What is allowed.
        limit: u64,
    },
    /// `truncated-copy`.
    Truncated {
        /// The length that was asked for.
        asked: u64,
        /// The length that was moved.
        moved: u64,
    },
    /// `uninitialized-read`: the first party's place holds bytes that were never written, or were computed from such. A
    /// second party stores what comes of them to GM, or takes a branch or an address from it.
    Uninitialized,
    /// `illegal-instruction`: a custom instruction cannot execute.
    Fault(Fault),
    /// `illegal-instruction`: this kind of core has no such pipe or path.
    NoSuchUnit,
    /// `illegal-instruction`: the word is no instruction, or a trap; `None` if the program jumped out of its code.
    IllegalWord(Option<u32>),
    /// `illegal-instruction`: an API call's arguments break its documented rules, as the text says.
    BadArgument(String),
    /// `assertion`: with the kernel's own message.
    Assertion(String),
}
