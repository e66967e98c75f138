//! All that a runtime keeps behind its lock. The calls that change it are in the modules above.

use std::collections::BTreeMap;

use petgraph::graph::NodeIndex;

use crate::binary::{BinaryState, Callable};
use crate::handle::{ContextId, Table};
use crate::model::ModelState;
use crate::schedule::{Clock, Lane, Scheduler, Timestamp};
use crate::{Address, Binary, Event, Function, Model, Result, Space, Stream};

pub(crate) struct State {
    pub scheduler: Scheduler,
    pub contexts: Table<ContextId, ContextState>,
    pub streams: Table<Stream, StreamState>,
    /// How many streams have ever been made, which numbers them in reports.
    pub streams_made: u32,
    pub events: Table<Event, EventState>,
    pub models: Table<Model, ModelState>,
    pub binaries: Table<Binary, BinaryState>,
    pub functions: Table<Function, Callable>,
    pub workspaces: BTreeMap<WorkspaceKey, Workspace>,
}

#[derive(Default)]
pub(crate) struct ContextState {
    /// Made on first use.
    pub default_stream: Option<Stream>,
    /// The streams of threads that have ended, for new threads to take.
    pub spare_streams: Vec<Stream>,
}

impl State {
    /// Releases a retired allocation after the work that is now queued, or with `model` if there is one.
    pub fn release_after(&mut self, address: Address, model: Option<Model>) -> Result<()> {
        match model {
            Some(model) => self.models.get_mut(model)?.kept.push(address),
            None => self.scheduler.release_later(address),
        }
        Ok(())
    }

    /// Frees device memory of the runtime's own.
    pub fn discard(&mut self, address: Address, model: Option<Model>) -> Result<()> {
        self.scheduler.memory.retire(address, Space::Device)?;
        self.release_after(address, model)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct StreamState {
    pub context: ContextId,
    /// Its name in reports: 0 for a default stream, and from 1 for the others.
    pub number: u32,
    pub lane: Lane,
    /// The model that takes its work, while it is being captured.
    pub capture: Option<Model>,
}

impl StreamState {
    pub fn is_default(&self) -> bool {
        self.number == 0
    }
}

/// What an event can be used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventOptions {
    /// It keeps the time at which its stream passed it.
    pub timed: bool,
    /// It can be recorded and awaited under capture, as an event from `aclrtCreateEventExWithFlag` can.
    pub capturable: bool,
}

impl Default for EventOptions {
    fn default() -> Self {
        Self { timed: true, capturable: true }
    }
}

pub(crate) struct EventState {
    pub options: EventOptions,
    pub latest: LastRecord,
    /// The end of each stream's last wait for that record, by the stream's number.
    pub waits: BTreeMap<u32, Clock>,
    /// The number of the stream that has reset it since.
    pub reset_on: Option<u32>,
}

/// An event's latest record.
#[derive(Clone)]
pub(crate) enum LastRecord {
    Never,
    Queued(Clock, Timestamp),
    Captured(Model, NodeIndex),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WorkspaceKey {
    pub context: ContextId,
    /// A capture has workspaces of its own: their streams join it, and its replays keep their addresses.
    pub model: Option<Model>,
    pub slot: Slot,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slot {
    /// For kernels that need a system workspace and were given none.
    System,
    User(usize),
}

pub(crate) struct Workspace {
    pub stream: Stream,
    /// Orders its stream after the user's, and then the user's after its own.
    pub handover: Event,
    pub buffer: Option<(Address, u64)>,
}
