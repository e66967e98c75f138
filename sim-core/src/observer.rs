//! Lets a caller watch a run without the engine keeping its history.

use serde::{Deserialize, Serialize};
use sim_cache::Region;
use sim_isa::plan::Work;
use sim_isa::{Pipe, Site};

use crate::launch::LaunchId;
use crate::report::{CoreName, PipeFlag};
use crate::sites::Sites;

/// Is told what happens while a device runs. `()` ignores everything.
#[allow(unused_variables)]
pub trait Observer {
    /// Called now and then with the device's clock.
    fn progress(&mut self, cycle: u64) {}

    /// Whether to end the launches that are running. It is asked after each call of `progress`.
    fn cancels(&self) -> bool {
        false
    }

    /// Whether cores should record spans.
    fn wants_spans(&self) -> bool {
        false
    }

    /// Delivers spans in no particular order.
    fn spans(&mut self, launch: LaunchId, spans: &[Span]) {}

    /// The same, where it may keep the list and leave an empty one in its place.
    #[doc(hidden)]
    fn take_spans(&mut self, launch: LaunchId, spans: &mut Vec<Span>) {
        self.spans(launch, spans);
        spans.clear();
    }

    /// Called after a launch's last spans, with the way from their sites to source lines.
    fn launch_ended(&mut self, launch: LaunchId, sites: &Sites) {}

    /// Who is to be told of each step of the launches that are running.
    #[doc(hidden)]
    fn debugger(&mut self) -> Option<&mut dyn crate::debug::Debugger> {
        None
    }
}

impl Observer for () {}

/// Names a span on its device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SpanId(pub(crate) u64);

impl SpanId {
    /// The cause of a span that waited for nothing but the start of its launch.
    pub const NONE: Self = Self(0);
    const SERIAL_BITS: u32 = 44;

    /// What comes before the first span of the core in `slot`.
    pub(crate) fn before_first(slot: usize) -> Self {
        Self((slot as u64 + 1) << Self::SERIAL_BITS)
    }

    /// A small number for its core, from 1, and its number on that core. A launch that completes leaves no gaps.
    #[inline]
    pub fn parts(self) -> (usize, u64) {
        ((self.0 >> Self::SERIAL_BITS) as usize, self.0 & ((1 << Self::SERIAL_BITS) - 1))
    }
}

/// A time, with the span that led to it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moment {
    pub at: u64,
    pub by: SpanId,
}

impl Moment {
    /// The later of the two; `self` on a tie.
    #[inline]
    pub fn latest(self, other: Self) -> Self {
        if other.at > self.at { other } else { self }
    }
}

/// A stretch of one pipe's time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Span {
    /// Its name.
    pub id: SpanId,
    /// What it last waited for. That span starts earlier, but need not have ended: pipes are pipelined.
    pub cause: SpanId,
    /// Its core.
    pub core: CoreName,
    /// Its block.
    pub block: u32,
    /// Its pipe.
    pub pipe: Pipe,
    /// Its instruction; for scalar code, the last one.
    pub site: Site,
    /// Its first cycle, on the device's clock.
    pub start: u64,
    /// Just past its last cycle.
    pub end: u64,
    /// What the pipe did.
    pub activity: Activity,
}

/// How the scalar unit reaches GM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LineAccess {
    /// The DCache reads a line.
    Fill,
    /// The DCache writes a whole line.
    WriteBack,
    /// A load past the DCache.
    BypassLoad,
    /// A store past the DCache.
    BypassStore,
}

impl LineAccess {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::WriteBack | Self::BypassStore)
    }
}

/// What a pipe did during a span. Each kind of wait starts when it is released, and says how long it was held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    /// Ran scalar instructions.
    Scalar,
    /// The scalar unit waited for GM: a DCache miss, a bypass load, or write-backs.
    MemoryStall,
    /// Executed an instruction.
    Work {
        /// Its number in the instruction table.
        instruction: u32,
        /// Its size.
        work: Work,
        /// The first of its accesses to GM.
        global: Option<Region>,
    },
    /// The scalar unit's access to GM was on its way. This runs beside the unit's other spans, and causes none.
    Line(LineAccess, Region),
    /// Raised a flag.
    Set(PipeFlag),
    /// Passed a wait for a flag, whose set is the cause unless it came earlier.
    Wait {
        /// The flag.
        flag: PipeFlag,
        /// The span that raised it.
        set: SpanId,
        /// For how many cycles it was held.
        held: u64,
    },
    /// Passed a barrier, or the automatic sync or end of the kernel that acts as one.
    Barrier {
        /// For how many cycles it was held.
        held: u64,
    },
    /// The scalar unit found room in a queue that had been full.
    QueueFull {
        /// The queue's pipe.
        pipe: Pipe,
        /// For how many cycles it was held.
        held: u64,
    },
    /// Sent a signal to other cores, until it arrived.
    CrossCoreSet(u8),
    /// Passed a wait for other cores.
    CrossCoreWait {
        /// The flag.
        id: u8,
        /// For how many cycles it was held.
        held: u64,
    },
}
