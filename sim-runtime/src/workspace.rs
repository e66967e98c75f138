//! Scratch memory that many threads share. Each workspace has a stream of its own, on which its users take turns.

use std::collections::BTreeMap;
use std::sync::PoisonError;
use std::thread::{self, ThreadId};

use crate::error::{ensure, error};
use crate::handle::ContextId;
use crate::runtime::State;
use crate::{Address, Event, EventOptions, Model, Result, Runtime, Stream};

pub(crate) type Workspaces = BTreeMap<Key, Workspace>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub context: ContextId,
    /// A capture has workspaces of its own: their streams join it, and its replays keep their addresses.
    pub model: Option<Model>,
    slot: Slot,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slot {
    /// For kernels that need a system workspace and were given none.
    System,
    User(usize),
}

pub(crate) struct Workspace {
    stream: Stream,
    /// Orders its stream after the user's, and then the user's after its own.
    handover: Event,
    buffer: Option<(Address, u64)>,
    /// The thread that is queueing work on it.
    holder: Option<ThreadId>,
}

/// A thread's hold on a workspace, which ends even if its closure panics.
struct Turn<'a>(&'a Runtime, Key);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if let Some(workspace) = self.0.shared().lock().workspaces.get_mut(&self.1) {
            workspace.holder = None;
        }
        self.0.shared().workspace_left.notify_all();
    }
}

impl Runtime {
    /// Lends workspace `slot`, grown to at least `bytes`, to the work that `queue` puts on the stream that it is given.
    ///
    /// That work runs after what is already on `stream` and after the workspace's earlier users, and later work on
    /// `stream` runs after it. The host does not wait. A workspace never shrinks, and keeps nothing between users.
    pub fn with_workspace<T>(
        &self,
        stream: Stream,
        slot: usize,
        bytes: u64,
        queue: impl FnOnce(Stream, Address) -> Result<T>,
    ) -> Result<T> {
        self.with_slot(stream, Slot::User(slot), bytes, queue)
    }

    pub(crate) fn with_slot<T>(
        &self,
        stream: Stream,
        slot: Slot,
        bytes: u64,
        queue: impl FnOnce(Stream, Address) -> Result<T>,
    ) -> Result<T> {
        let turn = self.take_turn(stream, slot)?;
        let (own, handover, address) = self.enter()?.prepare_workspace(turn.1, bytes)?;
        self.order(stream, handover, own)?;
        let outcome = queue(own, address);
        let returned = self.order(own, handover, stream);
        outcome.and_then(|value| returned.map(|()| value))
    }

    fn order(&self, before: Stream, event: Event, after: Stream) -> Result<()> {
        self.record_event(event, before)?;
        self.wait_event(after, event)
    }

    fn take_turn(&self, stream: Stream, slot: Slot) -> Result<Turn<'_>> {
        let mut state = self.enter()?;
        let me = thread::current().id();
        loop {
            let key = Key { context: self.context, model: state.own_stream(self.context, stream)?.capture, slot };
            match state.workspace(key)?.holder {
                None => {
                    state.workspace(key)?.holder = Some(me);
                    return Ok(Turn(self, key));
                }
                Some(holder) => {
                    ensure!(holder != me, BadValue, "this thread is already using that workspace");
                    state = self.shared().workspace_left.wait(state).unwrap_or_else(PoisonError::into_inner);
                }
            }
        }
    }
}

impl State {
    fn workspace(&mut self, key: Key) -> Result<&mut Workspace> {
        if !self.workspaces.contains_key(&key) {
            let (stream, handover) = (self.create_stream(key.context)?, self.create_event(EventOptions::default()));
            self.workspaces.insert(key, Workspace { stream, handover, buffer: None, holder: None });
        }
        self.workspaces.get_mut(&key).ok_or_else(|| error!(Internal, "a workspace has vanished"))
    }

    fn prepare_workspace(&mut self, key: Key, bytes: u64) -> Result<(Stream, Event, Address)> {
        let &mut Workspace { stream, handover, buffer, .. } = self.workspace(key)?;
        if let Some((address, _)) = buffer.filter(|&(_, size)| size >= bytes) {
            return Ok((stream, handover, address));
        }
        let address = self.scheduler.board.reserve("workspace", bytes.max(1))?;
        self.workspace(key)?.buffer = Some((address, bytes));
        if let Some((outgrown, _)) = buffer {
            self.discard(outgrown, key.model)?;
        }
        Ok((stream, handover, address))
    }

    pub fn drop_workspaces(&mut self, unwanted: impl Fn(&Key) -> bool) -> Result<()> {
        let dropped: Vec<_> = self.workspaces.extract_if(.., |key, _| unwanted(key)).collect();
        for (_, workspace) in dropped {
            self.drop_stream(workspace.stream)?;
            self.events.remove(workspace.handover)?;
            if let Some((address, _)) = workspace.buffer {
                self.discard(address, None)?;
            }
        }
        Ok(())
    }
}
