//! A simulated chip. It outlives its launches: memory, caches and the clock carry over from one to the next.

mod blocks;
mod deadlock;
mod debugged;
mod launches;
mod loader;
mod moves;
mod polling;
mod running;
mod scheduler;
mod serve;
mod slots;
mod stepper;
pub(crate) mod tap;
mod trails;
mod transcript;
mod watch;
mod workers;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

pub use launches::Finished;
pub use moves::{Effect, Guide, Move, MoveKind, ObservedAccess};
use sim_cache::GlobalMemory;
pub use stepper::Stepper;
pub use transcript::Served;

use crate::launch::{Launch, LaunchError, LaunchId, Options};
use crate::layout::BlockLayout;
use crate::observer::Observer;
use crate::port::Port;
use crate::product::Product;
use crate::report::Report;

/// A chip with its memory. A clone shares each buffer with the original until one of them writes to it.
#[derive(Clone, Debug)]
pub struct Device {
    product: Arc<Product>,
    options: Options,
    port: Port,
    loader: loader::Loader,
    launches: launches::Launches,
    slots: slots::Slots,
    watchers: watch::Watchers,
    transcript: Option<Box<transcript::Transcript>>,
    pub(crate) tap: Option<Box<tap::Tap>>,
    now: u64,
    /// How long it has lately taken the host to advance one core.
    pace: Duration,
    /// Cancels its launches, and those of its clones.
    #[doc(hidden)]
    pub interrupt: crate::Interrupt,
}

impl Device {
    /// An idle chip with empty memory.
    pub fn new(product: Arc<Product>, options: Options) -> Self {
        let (port, loader) = (Port::new(product.clone()), loader::Loader::new(product.clone()));
        let (launches, slots, watchers) =
            (Default::default(), slots::Slots::new(&product), watch::Watchers::new(&product));
        Self {
            product,
            options,
            port,
            loader,
            launches,
            slots,
            watchers,
            transcript: None,
            tap: None,
            now: 0,
            pace: Duration::ZERO,
            interrupt: Default::default(),
        }
    }

    /// The product that it simulates.
    pub fn product(&self) -> &Arc<Product> {
        &self.product
    }

    /// How it simulates.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Changes apply to launches that are submitted later.
    pub fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    /// Its global memory.
    pub fn memory(&self) -> &GlobalMemory {
        &self.port.gm().memory
    }

    /// Its global memory. Kernels that poll it look again.
    pub fn memory_mut(&mut self) -> &mut GlobalMemory {
        self.watchers.disturb(self.now, None, &mut self.slots);
        self.launches.running.iter_mut().for_each(|launch| launch.polls.disturb(None));
        self.port.memory_mut()
    }

    /// Declares that nothing has written the `bytes` at `address`, which are allocated.
    #[doc(hidden)]
    pub fn undefine(&mut self, address: u64, bytes: u64) {
        let (Options { poison, seed, .. }, memory) = (self.options, self.port.memory_mut());
        if poison && let Some(contents) = memory.bytes_mut(address, bytes) {
            sim_isa::poison(seed, address, contents);
        }
        memory.mark(address..address + bytes, Some(sim_cache::Undefined::Unwritten));
    }

    /// Whether the buffer at `address` holds results that were not computed, because only timing was asked for.
    pub fn is_unknown(&self, address: u64) -> bool {
        self.port.gm().is_unknown(address)
    }

    /// Gives L2 the lines that it holds on `other`, a clone of this device.
    pub fn take_l2_from(&mut self, other: &Self) {
        self.port.take_l2_from(&other.port);
    }

    /// How many blocks of `launch` fit on the chip at once; `None` if it cannot run.
    pub fn places_for(&self, launch: &Launch) -> Option<u32> {
        Some(BlockLayout::new(launch.image.kernels.get(launch.kernel)?.task, launch.blocks, &self.product).ok()?.places)
    }

    /// Its clock.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Runs `launch` to its end, on the current rayon pool.
    pub fn run(&mut self, launch: &Launch) -> Result<Report, LaunchError> {
        self.run_observed(launch, &mut ())
    }

    /// As [`run`](Self::run). If timing alone turns out not to be enough, the launch runs again with values, and
    /// the observer sees it twice, each time to its end.
    pub fn run_observed(&mut self, launch: &Launch, observer: &mut dyn Observer) -> Result<Report, LaunchError> {
        if self.interrupt.is_raised() {
            return Err(LaunchError::Cancelled);
        }
        let before = (self.options.timing_only && self.port.gm().unknown.is_empty()).then(|| self.clone());
        let id = self.enqueue(launch, self.now)?;
        let mut others = VecDeque::new();
        let finished = loop {
            match self.advance(u64::MAX, observer).expect("a launch ends, if only by a deadlock or the cycle limit") {
                finished if finished.id == id => break finished,
                other => others.push_back(other),
            }
        };
        self.launches.finished.append(&mut others);
        self.now = self.now.max(finished.end_cycle);
        match (finished.result, before) {
            (Err(LaunchError::NeedsValues), Some(before)) => {
                *self = before;
                self.options.timing_only = false;
                self.run_observed(launch, observer)
            }
            (result, _) => result,
        }
    }

    /// Queues `launch` to start at `not_before` or when cores are free. [`advance`](Self::advance) runs it.
    pub fn submit(&mut self, launch: &Launch, not_before: u64) -> Result<LaunchId, LaunchError> {
        let id = self.enqueue(launch, not_before.max(self.now))?;
        self.launches.get(id).checker.track_footprint();
        Ok(id)
    }

    /// The vendor's launch clears what its library needs there.
    fn clear_system_workspace(&mut self, start: u64) {
        let (memory, end) = (self.port.memory_mut(), start.saturating_add(*self.product.host.system_workspace_bytes));
        for (bytes, _) in Vec::from_iter(memory.undefined(start..end)) {
            if self.options.poison {
                memory.bytes_mut(bytes.start, bytes.end - bytes.start).into_iter().for_each(|it| it.fill(0));
            }
            memory.mark(bytes, None);
        }
    }

    fn enqueue(&mut self, launch: &Launch, not_before: u64) -> Result<LaunchId, LaunchError> {
        if !(1..=Launch::MOST_BLOCKS).contains(&launch.blocks) {
            return Err(LaunchError::Blocks(launch.blocks));
        }
        let kernel = launch.image.kernels.get(launch.kernel).ok_or(LaunchError::NoSuchKernel(launch.kernel))?;
        for &(kind, _) in kernel.entries.iter().filter(|_| kernel.has_tables) {
            if self.loader.load_tables(&launch.image, kind, self.port.memory_mut()) {
                self.watchers.disturb(self.now, None, &mut self.slots);
            }
        }
        if kernel.reads_workspace {
            self.clear_system_workspace(launch.workspace);
        }
        let (layout, setups) = self.loader.load(launch, self.options, &mut self.port)?;
        let (id, layout) = (self.launches.new_id(), Arc::new(layout));
        self.port.open(id, layout.clone());
        self.launches.running.push(running::Running::new(id, layout, setups, not_before));
        Ok(id)
    }
}
