//! What a core asks of the port, which is its only way to shared state.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use sim_cache::hazard::{Access, Fill, Origin};
use sim_cache::order::{Snapshot, View};
use sim_cache::{DirtyLine, LineBytes};
use sim_isa::plan::Atomic;
use sim_isa::{Pipe, Site};
use smallvec::SmallVec;

use super::Moment;

/// An access to GM, with what had happened before it.
#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub access: Access,
    pub view: View,
}

/// The bytes of a DMA store, on their way out. Cores reuse these.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parcel {
    pub accesses: SmallVec<[Seen; 1]>,
    /// Addresses and lengths, whose contents follow each other in `bytes`.
    pub pieces: Vec<(u64, usize)>,
    /// Only the first `filled` count.
    pub bytes: Vec<u8>,
    pub filled: usize,
    pub atomic: Option<Atomic>,
    /// Its values were not computed.
    pub unknown: bool,
}

impl Parcel {
    /// Empties it but keeps its storage.
    pub fn clear(&mut self) {
        self.accesses.clear();
        self.pieces.clear();
        (self.filled, self.unknown) = (0, false);
    }
}

/// A signal to other cores.
#[derive(Clone, Debug)]
pub(crate) struct Signal {
    pub mode: u8,
    pub id: u8,
    pub pipe: Pipe,
    pub site: Site,
    pub view: View,
    pub arrival: Moment,
}

#[derive(Clone, Debug)]
pub(crate) enum Request {
    /// Tells the checker of cached accesses.
    Touched(Seen, Fill),
    /// Tells the checker that a line that may have been dirty was flushed.
    Flushed {
        line: u64,
        view: View,
        origin: Origin,
    },
    /// The line of a cached access that missed.
    Fill(Seen),
    WriteBack(Seen, Box<DirtyLine>),
    BypassLoad(Seen),
    BypassStore(Seen, u64),
    /// Asks when job `serial` of `pipe` will be complete. For a load this is also the read.
    Transfer {
        pipe: Pipe,
        serial: u32,
        /// What it takes on top of the latency of L2, however idle the chip is.
        least_cycles: u64,
    },
    /// The bytes of the oldest job of a pipe.
    Commit(Pipe, Box<Parcel>),
    Signal(Signal),
    Await {
        id: u8,
        view: View,
    },
    /// Stands before a cached access to this line, so that an eviction can come first.
    Pause(u64),
    Exit,
    /// The core met something that ends the launch.
    Abort,
}

impl Request {
    /// Whether it only informs the checker.
    pub fn is_note(&self) -> bool {
        matches!(self, Self::Touched(..) | Self::Flushed { .. })
    }
}

impl Hash for Request {
    /// Covers only what decides the core's future.
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::WriteBack(_, line) => (line.address, &line.bytes[..]).hash(state),
            Self::BypassStore(seen, value) => (seen.access.region, value).hash(state),
            Self::Transfer { pipe, .. } => pipe.hash(state),
            Self::Commit(pipe, parcel) => (pipe, &parcel.pieces, &parcel.bytes[..parcel.filled]).hash(state),
            Self::Signal(signal) => (signal.mode, signal.id).hash(state),
            _ => {}
        }
    }
}

/// The answer to a request that the scalar unit waits for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reply {
    pub when: Moment,
    pub bytes: LineBytes,
    pub learnt: Snapshot,
}

/// A core's requests that have not been served, with their times.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outbox {
    pub requests: VecDeque<(u64, Request)>,
    /// Whether to keep them in order of time. Otherwise they stay in the order of sending.
    pub by_time: bool,
    /// No answer can be needed before the earliest of these times plus the port's latency. The earliest is last.
    awaited: Vec<u64>,
}

impl Outbox {
    pub fn new(by_time: bool) -> Self {
        Self { by_time, ..Self::default() }
    }

    #[inline]
    pub fn send(&mut self, at: u64, request: Request) {
        if !self.by_time {
            return self.requests.push_back((at, request));
        }
        if let Some(due) = awaited_from(at, &request) {
            self.awaited.insert(self.awaited.partition_point(|&time| time > due), due);
        }
        match self.requests.iter().rev().take_while(|sent| sent.0 > at).count() {
            0 => self.requests.push_back((at, request)),
            later => self.requests.insert(self.requests.len() - later, (at, request)),
        }
    }

    /// Sends again a request that was taken, ahead of those that had to follow it.
    pub fn send_first(&mut self, at: u64, request: Request) {
        if self.by_time { self.send(at, request) } else { self.requests.push_front((at, request)) }
    }

    #[inline]
    pub fn take(&mut self, index: usize) -> Option<(u64, Request)> {
        let (at, request) = self.requests.get(index)?;
        if let Some(due) = awaited_from(*at, request).filter(|_| self.by_time) {
            self.awaited.remove(self.awaited.partition_point(|&time| time > due));
        }
        if index == 0 { self.requests.pop_front() } else { self.requests.remove(index) }
    }

    /// The time of the first request; `u64::MAX` if there is none.
    #[inline]
    pub fn first_time(&self) -> u64 {
        self.requests.front().map_or(u64::MAX, |first| first.0)
    }

    /// The earliest that an answer could be an event of the core, if L2 took no time.
    #[inline]
    pub fn first_awaited(&self) -> u64 {
        self.awaited.last().copied().unwrap_or(u64::MAX)
    }
}

/// When the core could have the answer to `request`, if L2 took no time. The later that is, the longer a round can be.
#[inline]
fn awaited_from(at: u64, request: &Request) -> Option<u64> {
    match request {
        Request::Fill(_) | Request::BypassLoad(_) => Some(at),
        Request::Transfer { least_cycles, .. } => Some(at + least_cycles),
        _ => None,
    }
}
