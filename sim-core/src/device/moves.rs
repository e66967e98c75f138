//! What a stepper and its caller tell each other.

use sim_cache::Region;
use sim_cache::hazard::{Access, AccessKind};
use sim_cache::order::{Actor, View};
use sim_isa::Pipe;
use sim_isa::plan::Atomic;

use crate::port::{GmAccess, Request};
use crate::report::CoreName;

/// Tells a stepper where to stop.
pub trait Guide {
    /// Whether the order of requests for `region` is the caller's to choose.
    fn is_contested(&self, region: &Region) -> bool;

    /// Sees each access to memory.
    fn observe(&mut self, access: ObservedAccess);

    /// Sees the bytes that a scalar load takes from its DCache, if the checks are on.
    fn observe_hit(&mut self, _launch: usize, _load: &Access) {}

    /// Asked now and then, so that an endless kernel can be abandoned.
    fn gives_up(&mut self) -> bool;
}

/// An access that reached memory. A fill counts as a load of its whole line, and a write-back as a store.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ObservedAccess {
    /// The index of its launch.
    pub launch: usize,
    /// Its block.
    pub block: u32,
    /// Its pipe.
    pub pipe: Pipe,
    /// The access.
    pub access: Access,
    /// What had happened before it.
    pub view: View,
    /// How it combines with memory, if it is atomic.
    pub atomic: Option<Atomic>,
}

/// What a move does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MoveKind {
    /// A line enters a DCache.
    Fill,
    /// A line that was flushed or displaced reaches memory.
    WriteBack,
    /// A dirty line leaves its DCache for no reason.
    Evict,
    /// A core goes on to its next cached access, or ends, without an eviction first.
    Proceed,
    /// An access that moves only its own bytes: past the DCache, or through one that delays no stores.
    Direct(AccessKind),
}

impl MoveKind {
    /// That of `request`, which makes `access`.
    pub(super) fn of(request: &Request, access: &Access) -> Self {
        match request {
            Request::Fill(_) => Self::Fill,
            Request::WriteBack(..) => Self::WriteBack,
            _ => Self::Direct(access.kind),
        }
    }
}

/// One thing that can happen next.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    /// The core that it belongs to.
    pub core: CoreName,
    /// That core's block.
    pub block: u32,
    /// What it does.
    pub kind: MoveKind,
    /// The bytes that it concerns.
    pub region: Region,
    /// Whose it is.
    pub actor: Actor,
    /// The pipe that makes it.
    pub pipe: Pipe,
    pub(super) slot: usize,
    /// Its request's index in the outbox.
    pub(super) request: usize,
}

/// What a move would do to memory.
#[derive(Clone, Debug)]
pub struct Effect {
    /// Its accesses.
    pub accesses: Vec<ObservedAccess>,
    /// The bytes that the program stored, each run with its address.
    pub stores: Vec<(u64, Vec<u8>)>,
    /// Whether it writes the rest of their line too.
    pub is_whole_line: bool,
    /// Whether it is a long copy, which takes its bytes only when it completes.
    pub reads_late: bool,
}

/// The accesses that serving `request` makes. A fill is a load of its whole line.
pub(super) fn accesses_of(request: &Request, line_bytes: u64) -> impl Iterator<Item = (Access, &View)> {
    request.accesses().iter().map(move |GmAccess { access, view }| match request {
        Request::Fill(_) => {
            (Access { region: access.region.lines(line_bytes), kind: AccessKind::Load, ..*access }, view)
        }
        _ => (*access, view),
    })
}
