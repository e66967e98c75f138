//! Scratch memory that many threads share. Each workspace has a stream of its own, on which its users take turns.
//!
//! One thread at a time holds a workspace. A thread whose wait would close a cycle in the wait-for graph is refused, as
//! in a database's deadlock detection. A cycle through a lock of the program's own is not seen.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::{self, ThreadId};

use crate::error::{ensure, error};
use crate::state::{Slot, State, Workspace, WorkspaceKey};
use crate::{Address, Event, EventOptions, Result, Runtime, Stream};

/// One graph for all runtimes, since a thread may nest the workspaces of two chips.
static WAIT_FOR: Mutex<WaitForGraph> = Mutex::new(WaitForGraph { holders: BTreeMap::new(), waiting: Vec::new() });
static RELEASED: Condvar = Condvar::new();

struct WaitForGraph {
    holders: BTreeMap<WorkspaceKey, ThreadId>,
    waiting: Vec<(ThreadId, WorkspaceKey)>,
}

/// A thread's hold on a workspace, which ends even if its closure panics.
struct Guard(WorkspaceKey);

impl Guard {
    fn acquire(key: WorkspaceKey) -> Result<Self> {
        let (me, mut graph) = (thread::current().id(), WAIT_FOR.lock().unwrap_or_else(PoisonError::into_inner));
        let mut holder = graph.holders.get(&key);
        ensure!(holder != Some(&me), BadValue, "this thread is already using that workspace");
        while let Some((_, wanted)) = graph.waiting.iter().find(|(thread, _)| Some(thread) == holder) {
            holder = graph.holders.get(wanted);
            ensure!(holder != Some(&me), BadValue, "threads nest workspaces in opposite orders, which would deadlock");
        }
        graph.waiting.push((me, key));
        graph = RELEASED.wait_while(graph, |it| it.holders.contains_key(&key)).unwrap_or_else(PoisonError::into_inner);
        graph.waiting.retain(|(thread, _)| *thread != me);
        graph.holders.insert(key, me);
        Ok(Self(key))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        WAIT_FOR.lock().unwrap_or_else(PoisonError::into_inner).holders.remove(&self.0);
        RELEASED.notify_all();
    }
}

impl Runtime {
    /// Lends workspace `slot`, grown to at least `bytes`, to the work that `queue` puts on the stream that it is given.
    ///
    /// That work runs after what is already on `stream` and after the workspace's earlier users, and later work on
    /// `stream` runs after it. The host does not wait. A workspace never shrinks, and keeps nothing between users.
    ///
    /// Calls may nest. One that would wait for ever, because threads nest slots in opposite orders, is refused.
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
        let model = self.enter()?.own_stream(self.context, stream)?.capture;
        let guard = Guard::acquire(WorkspaceKey { context: self.context, model, slot })?;
        let (own, handover, address) = self.enter()?.prepare_workspace(guard.0, bytes)?;
        let since = self.enter()?.scheduler.requests;
        self.order(stream, handover, own)?;
        let outcome = queue(own, address);
        let returned = self.order(own, handover, stream).and_then(|()| {
            // The workspace's next user comes after this work, but must not get its faults.
            let state = &mut *self.enter()?;
            state.scheduler.transfer_faults(state.streams.get(own)?.lane, state.streams.get(stream)?.lane, since);
            Ok(())
        });
        outcome.and_then(|value| returned.map(|()| value))
    }

    fn order(&self, before: Stream, event: Event, after: Stream) -> Result<()> {
        self.record_event(event, before)?;
        self.wait_event(after, event)
    }
}

impl State {
    fn workspace(&mut self, key: WorkspaceKey) -> Result<&mut Workspace> {
        if !self.workspaces.contains_key(&key) {
            let (stream, handover) = (self.create_stream(key.context)?, self.create_event(EventOptions::default()));
            self.workspaces.insert(key, Workspace { stream, handover, buffer: None });
        }
        self.workspaces.get_mut(&key).ok_or_else(|| error!(Internal, "a workspace has vanished"))
    }

    fn prepare_workspace(&mut self, key: WorkspaceKey, bytes: u64) -> Result<(Stream, Event, Address)> {
        let &mut Workspace { stream, handover, buffer, .. } = self.workspace(key)?;
        if let Some((address, _)) = buffer.filter(|&(_, size)| size >= bytes) {
            return Ok((stream, handover, address));
        }
        let address = self.scheduler.memory.reserve("workspace", bytes.max(1))?;
        self.scheduler.memory.device.undefine(address.0, bytes);
        self.workspace(key)?.buffer = Some((address, bytes));
        if let Some((outgrown, _)) = buffer {
            self.discard(outgrown, key.model)?;
        }
        Ok((stream, handover, address))
    }

    pub fn drop_workspaces(&mut self, unwanted: impl Fn(&WorkspaceKey) -> bool) -> Result<()> {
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
