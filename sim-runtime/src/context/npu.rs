//! The simulated chip's context, where work is queued on the calling thread's streams.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Arc, Weak};

use super::Context;
use crate::handle::ContextId;
use crate::runtime::Shared;
use crate::{Address, Destination, Event, EventOptions, Function, KernelLaunch, Result, Runtime, Source, Stream};

thread_local! {
    /// This thread's streams, by the context that they belong to and their logical number.
    static STREAMS: RefCell<BTreeMap<(ContextId, usize), Lease>> = const { RefCell::new(BTreeMap::new()) };
}

/// A stream that one thread has to itself until it ends.
struct Lease {
    shared: Weak<Shared>,
    context: ContextId,
    stream: Stream,
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(shared) = self.shared.upgrade()
            && let Ok(context) = shared.lock().contexts.get_mut(self.context)
        {
            context.spare_streams.push(self.stream);
        }
    }
}

/// A [`Context`] on a simulated chip. Contexts of one thread and runtime share their numbered streams.
#[derive(Debug)]
pub struct NpuContext {
    runtime: Runtime,
    current: Stream,
    random: fastrand::Rng,
    /// Its streams belong to the thread that made it.
    _not_send: PhantomData<*const ()>,
}

/// A point in a stream of an [`NpuContext`].
#[derive(Debug)]
pub struct NpuEvent(Runtime, Event);

impl Drop for NpuEvent {
    fn drop(&mut self) {
        self.0.shared.lock().events.remove(self.1).ok();
    }
}

impl NpuContext {
    /// A context on this thread's stream number 0, whose random numbers follow from `seed`.
    pub fn new(runtime: &Runtime, seed: u64) -> Result<Self> {
        let (current, random) = (thread_stream(runtime, 0)?, fastrand::Rng::with_seed(seed));
        Ok(Self { runtime: runtime.clone(), current, random, _not_send: PhantomData })
    }

    /// The runtime underneath.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// The stream that work goes to. Inside [`with_workspace`](Context::with_workspace), that is the workspace's.
    pub fn current_stream(&self) -> Stream {
        self.current
    }

    /// Queues a kernel on the current stream, with one value for each of its parameters.
    pub fn launch(&mut self, kernel: Function, blocks: u32, values: &[&[u8]]) -> Result<()> {
        self.runtime.launch(KernelLaunch::new(kernel, blocks, self.runtime.pack(kernel, values)?), self.current)
    }
}

fn thread_stream(runtime: &Runtime, id: usize) -> Result<Stream> {
    STREAMS.with_borrow_mut(|streams| {
        if let Some(lease) = streams.get(&(runtime.context, id)) {
            return Ok(lease.stream);
        }
        streams.retain(|_, lease| lease.shared.strong_count() > 0);
        let stream = runtime.enter()?.unused_stream(runtime.context)?;
        streams.insert(
            (runtime.context, id),
            Lease { shared: Arc::downgrade(&runtime.shared), context: runtime.context, stream },
        );
        Ok(stream)
    })
}

impl Context for NpuContext {
    type Event = NpuEvent;

    fn allocate(&mut self, bytes: u64) -> Result<Address> {
        self.runtime.allocate(bytes)
    }

    fn free(&mut self, address: Address) -> Result<()> {
        self.runtime.free_async(address, self.current)
    }

    fn upload(&mut self, to: Address, from: &[u8]) -> Result<()> {
        self.runtime.copy_async(to.into(), Source::Pageable(from), (from.len() as u64).into(), self.current)
    }

    fn download(&mut self, to: &mut [u8], from: Address) -> Result<()> {
        self.finish()?;
        let extent = (to.len() as u64).into();
        self.runtime.copy_async(Destination::Pageable(to), from.into(), extent, self.current)
    }

    fn copy(&mut self, to: Address, from: Address, bytes: u64) -> Result<()> {
        self.runtime.copy_async(to.into(), from.into(), bytes.into(), self.current)
    }

    fn fill(&mut self, to: Address, value: u8, bytes: u64) -> Result<()> {
        self.runtime.fill_async(to, value, bytes, self.current)
    }

    fn switch_to_stream(&mut self, id: usize) -> Result<()> {
        thread_stream(&self.runtime, id).map(|stream| self.current = stream)
    }

    fn record(&mut self) -> Result<NpuEvent> {
        let event = NpuEvent(self.runtime.clone(), self.runtime.create_event(EventOptions::default())?);
        self.runtime.record_event(event.1, self.current)?;
        Ok(event)
    }

    fn wait(&mut self, event: &NpuEvent) -> Result<()> {
        self.runtime.wait_event(self.current, event.1)
    }

    fn finish(&mut self) -> Result<()> {
        self.runtime.synchronize_stream(self.current)
    }

    fn with_workspace<T>(
        &mut self,
        slot: usize,
        bytes: u64,
        user: impl FnOnce(&mut Self, Address) -> Result<T>,
    ) -> Result<T> {
        let (runtime, caller) = (self.runtime.clone(), self.current);
        runtime.with_workspace(caller, slot, bytes, |own, address| {
            self.current = own;
            let outcome = user(self, address);
            self.current = caller;
            outcome
        })
    }

    fn random(&mut self) -> &mut fastrand::Rng {
        &mut self.random
    }
}
