//! What a core asks of the port, and what it gets back. A request holds all that is needed to serve it.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::slice;

use sim_cache::hazard::{Access, Fill, Origin};
use sim_cache::order::{Actor, Snapshot, Stamp, View};
use sim_cache::{CacheLine, Region, Traffic};
use sim_isa::Pipe;
use sim_isa::plan::Atomic;
use smallvec::SmallVec;

use super::Trail;
use crate::log::RawParty;
use crate::observer::{LineAccess, Moment};
use crate::taint::Taint;
use crate::timing::{Cost, Demand};

/// Copying a longer load on the port's one thread would slow streaming kernels.
const SHORT_LOAD_BYTES: u64 = 2048;
const MOST_POLLED_BYTES: u64 = 64 << 10;

/// An access to GM, with what had happened before it.
#[derive(Clone, Debug)]
pub(crate) struct GmAccess {
    pub access: Access,
    pub view: View,
}

/// The pipe whose events `stamp` counts.
pub(crate) fn pipe_of(stamp: Stamp) -> Pipe {
    Pipe::ALL.get(stamp.lane as usize).copied().unwrap_or(Pipe::Scalar)
}

/// A DMA job that starts. The port adds its traffic and a short load's bytes, and hands it back for reuse.
#[derive(Clone, Debug, Default)]
pub(crate) struct Transfer {
    /// The job's number on its pipe.
    pub serial: u32,
    pub cost: Cost,
    pub demands: SmallVec<[(Demand, Traffic); 1]>,
    pub reads: SmallVec<[GmAccess; 1]>,
    /// All that it loads, with the gaps between.
    pub loaded_hull: Option<Region>,
    /// Whether it takes its bytes when it is served. Otherwise it does when it completes, on its core's own thread.
    pub loads_at_once: bool,
    pub loaded: Vec<u8>,
}

impl Transfer {
    /// Whether it is a load that always takes its bytes when it is served.
    pub fn is_short(&self) -> bool {
        self.loaded_hull.is_some_and(|hull| hull.span() <= SHORT_LOAD_BYTES)
    }
}

/// The bytes of a DMA store, which are copied into the request when it completes. It too is handed back for reuse.
#[derive(Clone, Debug, Default)]
pub(crate) struct StoreData {
    pub accesses: SmallVec<[GmAccess; 1]>,
    /// Addresses and lengths, whose contents follow each other in `bytes`.
    pub pieces: Vec<(u64, usize)>,
    /// Only the first `filled` count.
    pub bytes: Vec<u8>,
    pub filled: usize,
    pub atomic: Option<Atomic>,
    /// Its values were not computed.
    pub unknown: bool,
    /// The addresses that get undefined bytes, and where those come from.
    pub undefined: Option<Box<(Vec<Range<u64>>, Taint)>>,
}

impl StoreData {
    /// The address and the contents of each piece.
    pub fn contents(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let mut rest = &self.bytes[..];
        self.pieces.iter().map(move |&(address, bytes)| (address, rest.split_off(..bytes).unwrap_or_default()))
    }
}

/// The set of a cross-core flag.
#[derive(Clone, Debug)]
pub(crate) struct Signal {
    pub mode: u8,
    pub id: u8,
    pub set: RawParty,
    pub view: View,
    pub arrival: Moment,
}

/// Why a dirty line leaves its DCache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Departure {
    Flush,
    Eviction,
}

/// Accesses that hit in the DCache, with the fill of their line.
#[derive(Clone, Debug)]
pub(crate) struct Note {
    pub hit: GmAccess,
    pub fill: Fill,
}

/// The flush of lines that may have been dirty.
#[derive(Clone, Debug)]
pub(crate) struct Flush {
    pub lines: Vec<u64>,
    pub view: View,
    pub origin: Origin,
}

/// It is moved several times on its way, so all that is large is boxed.
#[derive(Clone, Debug)]
pub(crate) enum Request {
    /// This and the next only inform the checker.
    Touched(Box<Note>),
    Flushed(Box<Flush>),
    /// Reads the line of a cached access that missed.
    Fill(Box<GmAccess>),
    WriteBack(Box<GmAccess>, Box<CacheLine>, Departure),
    /// Stands for the fills, write-backs and notes of a run of stores.
    Trail(Box<Trail>),
    /// Reads just the bytes of a scalar load: past the DCache, or through a coherent one.
    Load(Box<GmAccess>),
    /// Writes just those of a store: past the DCache, or through one that delays no stores.
    Store(Box<GmAccess>, u64, Option<Atomic>),
    /// Flushes a line of a coherent DCache, or all. That changes no byte.
    Release(Option<u64>),
    /// Asks when a job will be complete. For a load this is also the read.
    Transfer(Pipe, Box<Transfer>),
    /// Writes the bytes of a pipe's oldest job.
    Commit(Pipe, Box<StoreData>),
    Signal(Box<Signal>),
    Await {
        id: u8,
        view: Box<View>,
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
        matches!(self, Self::Touched(_) | Self::Flushed(_))
    }

    /// The accesses by which it reaches memory. They are all reads or all writes. A fill has the access that missed.
    #[inline]
    pub fn accesses(&self) -> &[GmAccess] {
        match self {
            Self::Transfer(_, transfer) => &transfer.reads,
            Self::Commit(_, store) => &store.accesses,
            _ => self.scalar_access().map_or(&[], |(_, access)| slice::from_ref(access)),
        }
    }

    /// Whether its [`accesses`](Self::accesses) are writes.
    pub fn writes(&self) -> bool {
        matches!(self, Self::WriteBack(..) | Self::Store(..) | Self::Commit(..))
    }

    /// If it is a short load, or one that `is_awaited` by the scalar unit, makes it take its bytes when it is served.
    /// Only then is it known which writes it saw, so only such a load can be a poll.
    pub fn hasten_load(&mut self, is_awaited: impl FnOnce() -> bool) {
        if let Self::Transfer(_, transfer) = self {
            let can_poll = transfer.loaded_hull.is_some_and(|hull| hull.span() <= MOST_POLLED_BYTES);
            transfer.loads_at_once = transfer.is_short() || can_poll && is_awaited();
        }
    }

    /// Whether the port can serve it while the bytes of earlier stores are on their way, or knows when to wait for them.
    #[inline]
    pub fn can_overtake(&self) -> bool {
        match self {
            Self::Transfer(_, transfer) => !transfer.loads_at_once,
            _ => matches!(self, Self::Commit(..)),
        }
    }

    /// Its read, if that can be a poll.
    pub fn short_read(&self) -> Option<&GmAccess> {
        match self {
            Self::Fill(read) | Self::Load(read) => Some(read),
            Self::Transfer(_, transfer) if transfer.loads_at_once && transfer.reads.len() == 1 => {
                transfer.reads.first()
            }
            _ => None,
        }
    }

    /// Makes its first read happen after the events of `known`.
    pub fn order_read_after(&mut self, known: &Snapshot) {
        let read = match self {
            Self::Fill(read) | Self::Load(read) => &mut **read,
            Self::Transfer(_, transfer) => &mut transfer.reads[0],
            _ => return,
        };
        read.view.others = read.view.others.joined(known);
    }

    /// Its access, if it is one of the scalar unit's that reaches memory.
    #[inline]
    pub fn scalar_access(&self) -> Option<(LineAccess, &GmAccess)> {
        match self {
            Self::Fill(access) => Some((LineAccess::Fill, access)),
            Self::WriteBack(access, ..) => Some((LineAccess::WriteBack, access)),
            Self::Load(access) => Some((LineAccess::BypassLoad, access)),
            Self::Store(access, ..) => Some((LineAccess::BypassStore, access)),
            _ => None,
        }
    }
}

impl Hash for Request {
    /// Covers only what decides the core's future.
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::WriteBack(_, line, _) => (line.address, &line.bytes[..], &line.stored).hash(state),
            Self::Store(write, value, atomic) => (write.access.region, value, atomic).hash(state),
            Self::Transfer(pipe, _) => pipe.hash(state),
            Self::Commit(pipe, store) => (pipe, &store.pieces, &store.bytes[..store.filled]).hash(state),
            Self::Signal(signal) => (signal.mode, signal.id).hash(state),
            _ => {}
        }
    }
}

/// The time and the traffic of a request of a coherent DCache.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Charge {
    pub done: u64,
    pub is_miss: bool,
    pub filled: Traffic,
    pub written_back: Traffic,
    pub invalidations: u64,
}

/// What the scalar unit has read from memory.
#[derive(Clone, Debug)]
pub(crate) enum Loaded {
    /// Zero-extended.
    Word(u64),
    Line(Box<CacheLine>),
}

impl Loaded {
    pub const NOTHING: Self = Self::Word(0);
}

impl Hash for Loaded {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Word(word) => word.hash(state),
            Self::Line(line) => line.bytes[..].hash(state),
        }
    }
}

#[derive(Debug)]
pub(crate) enum Reply {
    /// The core does not wait for one.
    Nothing,
    /// The scalar unit's access at `site` is complete at `done`.
    Line {
        how: LineAccess,
        site: u64,
        region: Region,
        done: u64,
        traffic: Traffic,
        loaded: Loaded,
    },
    /// An access through a coherent DCache is complete. That of a read has its word.
    Coherent(Box<(Access, u64, Charge)>),
    /// The lines that a coherent DCache has flushed have arrived.
    Released(Charge),
    /// All its misses have been served, unless the launch ends.
    Trail(Box<Trail>),
    /// The last byte of the job has moved at this time.
    Transferred(Pipe, Box<Transfer>, u64),
    Committed(Pipe, Box<StoreData>),
    /// The scalar unit may go on, and then knows of these events.
    Resume(Moment, Snapshot),
    /// The same for these actors, which waited for the flag that was set.
    Release(Vec<Actor>, Moment, Snapshot),
    /// The scalar unit asked for bytes that were not computed.
    NeedsValues,
}
