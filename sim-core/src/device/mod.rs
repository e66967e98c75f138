//! A simulated chip. It outlives its launches: memory, caches and the clock carry over from one to the next.

mod blocks;
mod crew;
mod roster;
mod running;
mod scheduler;
mod slot;
mod spans;
mod stepper;

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use roster::Roster;
pub(crate) use running::Running;
use sim_cache::GlobalMemory;
use sim_isa::CoreKind;
use sim_isa::address::GLOBAL_BASE;
use sim_isa::image::Image;
use sim_isa::scalar::Code;
pub(crate) use slot::Slot;
pub use stepper::{Guide, Move, MoveKind, Sighting, Stepper};

use crate::core::{Core, Limits, Scheduling, Setup, Shared, Tables};
use crate::product::Product;
use crate::report::{CoreName, Report};
use crate::timing::{Costs, Fabric, predecode};
use crate::{Footprint, Launch, LaunchError, LaunchId, Observer, Options};

/// How many decoded programs a device keeps.
const PROGRAMS_KEPT: usize = 64;

/// Decoded programs, shared by a device and its clones.
type Programs = Mutex<VecDeque<(Arc<Image>, CoreKind, Arc<Code>)>>;

/// A launch that has ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finished {
    /// Which one.
    pub id: LaunchId,
    /// When, on the device's clock, with its launch overhead.
    pub end_cycle: u64,
    /// What it did.
    pub result: Result<Report, LaunchError>,
    /// What it touched.
    pub footprint: Footprint,
}

/// A chip with its memory. A clone shares each buffer with the original until one of them writes to it.
#[derive(Clone, Debug)]
pub struct Device {
    pub(crate) product: Arc<Product>,
    pub(crate) options: Options,
    pub(crate) shared: Shared,
    /// `None` under a stepper.
    pub(crate) fabric: Option<Fabric>,
    /// By kind, then by index.
    pub(crate) slots: Vec<Slot>,
    /// The slots that hold a block, in order.
    busy: Vec<usize>,
    /// The slots that may be polling.
    pub(crate) watchers: Vec<usize>,
    pub(crate) launches: Vec<Running>,
    finished: VecDeque<Finished>,
    /// Launches that have ended, until the observer has their last spans.
    unobserved: Vec<Running>,
    scheduling: Scheduling,
    costs: Arc<Costs>,
    programs: Arc<Programs>,
    tables: Vec<(Arc<Image>, CoreKind, Arc<Tables>)>,
    launch_count: u64,
    now: u64,
    /// No request after this time may be served before the cores have advanced again.
    service_limit: u64,
    records_spans: bool,
    pace: scheduler::Pace,
}

impl Device {
    /// An idle chip with empty memory.
    pub fn new(product: Arc<Product>, options: Options) -> Self {
        let names = product
            .cores
            .iter()
            .flat_map(|(&kind, cores)| (0..*cores.count).map(move |index| CoreName { kind, index }));
        Self {
            options,
            shared: Shared { memory: GlobalMemory::new(GLOBAL_BASE, *product.memory.bytes), unknown: BTreeSet::new() },
            fabric: Some(Fabric::new(&product)),
            slots: names.enumerate().map(|(index, name)| Slot::new(name, index)).collect(),
            busy: Vec::new(),
            watchers: Vec::new(),
            launches: Vec::new(),
            finished: VecDeque::new(),
            unobserved: Vec::new(),
            scheduling: Scheduling::Timed,
            costs: Arc::new(Costs::new(&product)),
            programs: Arc::default(),
            tables: Vec::new(),
            launch_count: 0,
            now: 0,
            service_limit: 0,
            records_spans: false,
            pace: scheduler::Pace::default(),
            product,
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
        &self.shared.memory
    }

    /// Its global memory. Kernels that poll it look again.
    pub fn memory_mut(&mut self) -> &mut GlobalMemory {
        self.disturb_watchers(self.now, None);
        &mut self.shared.memory
    }

    /// Whether the buffer at `address` holds results that were not computed, because only timing was asked for.
    pub fn is_unknown(&self, address: u64) -> bool {
        self.shared.is_unknown(address)
    }

    /// Gives L2 the lines that it holds on `other`, a clone of this device.
    pub fn take_l2_from(&mut self, other: &Self) {
        if let (Some(mine), Some(theirs)) = (&mut self.fabric, &other.fabric) {
            mine.take_contents_from(theirs);
        }
    }

    /// How many blocks of `launch` fit on the chip at once; `None` if it cannot run.
    pub fn places_for(&self, launch: &Launch) -> Option<u32> {
        Some(Roster::new(launch.image.kernels.get(launch.kernel)?.task, launch.blocks, &self.product).ok()?.places)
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
        let before = (self.options.timing_only && self.shared.unknown.is_empty()).then(|| self.clone());
        let id = self.enqueue(launch, self.now, false)?;
        let mut others = VecDeque::new();
        let finished = loop {
            match self.advance(u64::MAX, observer).expect("a launch ends, if only by a deadlock or the cycle limit") {
                finished if finished.id == id => break finished,
                other => others.push_back(other),
            }
        };
        self.finished.append(&mut others);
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
        self.enqueue(launch, not_before.max(self.now), true)
    }

    fn enqueue(&mut self, launch: &Launch, not_before: u64, tracks_footprint: bool) -> Result<LaunchId, LaunchError> {
        if !(1..=Launch::MOST_BLOCKS).contains(&launch.blocks) {
            return Err(LaunchError::Blocks(launch.blocks));
        }
        let kernel = launch.image.kernels.get(launch.kernel).ok_or(LaunchError::NoSuchKernel(launch.kernel))?;
        if kernel.has_tables {
            kernel.entries.iter().for_each(|&(kind, _)| self.load_tables(&launch.image, kind));
        }
        let lacking =
            |kind| LaunchError::NoSuchCores { kernel: kernel.name.clone(), kind, product: self.product.name.clone() };
        let roster = Roster::new(kernel.task, launch.blocks, &self.product).map_err(lacking)?;
        let call = kernel.call(&launch.arguments).map_err(|error| LaunchError::Arguments(error.to_string()))?;
        let launch = Arc::new(launch.clone());
        let has_cube = roster.siblings(CoreKind::Cube) > 0;
        let codes: Vec<_> = roster.kinds.iter().map(|&kind| (kind, self.code(&launch.image, kind))).collect();
        let first_code = codes.first().and_then(|(_, code)| code.as_ref());
        let is_cold = self.fabric.as_mut().zip(first_code).is_some_and(|(fabric, code)| fabric.fetch_code(code));
        let options = self.options.for_kernel(kernel);
        let setup = |kind: CoreKind, code: Option<Arc<Code>>| {
            Some(Arc::new(Setup {
                code: code?,
                is_cold,
                tables: self.tables(&launch.image, kind),
                entry: kernel.entries.iter().find(|entry| entry.0 == kind)?.1,
                launch: launch.clone(),
                product: self.product.clone(),
                costs: self.costs.clone(),
                options,
                scheduling: self.scheduling,
                kind,
                call: call.clone(),
                siblings: roster.siblings(kind),
                vectors_per_cube: if has_cube { roster.siblings(CoreKind::Vector) } else { 0 },
                limits: Limits::new(&self.product, kind, &options),
            }))
        };
        let setups = codes
            .into_iter()
            .map(|(kind, code)| setup(kind, code).ok_or_else(|| lacking(kind)))
            .collect::<Result<_, _>>()?;
        self.launch_count += 1;
        let id = LaunchId(self.launch_count);
        self.launches.push(Running::new(id, roster, setups, not_before, tracks_footprint));
        Ok(id)
    }

    fn tables(&self, image: &Arc<Image>, kind: CoreKind) -> Option<Arc<Tables>> {
        self.tables.iter().find(|known| Arc::ptr_eq(&known.0, image) && known.1 == kind).map(|known| known.2.clone())
    }

    /// If GM is full they stay unloaded, and a copy from one is a finding.
    fn load_tables(&mut self, image: &Arc<Image>, kind: CoreKind) {
        let Some(program) = image.program(kind).filter(|_| self.tables(image, kind).is_none()) else { return };
        let (memory, bytes) = (self.memory_mut(), program.data.len() as u64);
        if let Ok(address) = memory.allocate("the kernel's tables", bytes) {
            memory.update(address, &program.data, <[u8]>::copy_from_slice);
            let tables = Tables { address, contents: program.data.clone(), globals: program.globals() };
            self.tables.push((image.clone(), kind, Arc::new(tables)));
        }
    }

    fn code(&self, image: &Arc<Image>, kind: CoreKind) -> Option<Arc<Code>> {
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., code)) = programs.iter().find(|known| Arc::ptr_eq(&known.0, image) && known.1 == kind) {
            return Some(code.clone());
        }
        let code = Arc::new(predecode(&image.program(kind)?.code, &self.product.scalar));
        programs.truncate(PROGRAMS_KEPT - 1);
        programs.push_front((image.clone(), kind, code.clone()));
        Some(code)
    }

    pub(crate) fn line_bytes(&self) -> u64 {
        (*self.product.dcache.line_bytes).into()
    }

    /// The index of the launch that the block in `slot` belongs to.
    pub(crate) fn launch_index(&self, slot: usize) -> usize {
        self.launches.partition_point(|launch| launch.id < self.slots[slot].launch)
    }

    /// The block in `slot`, and its launch.
    pub(crate) fn seated(&mut self, slot: usize) -> (&Core, &mut Running) {
        let launch = self.launch_index(slot);
        (self.slots[slot].core(), &mut self.launches[launch])
    }

    /// Notes that the core in `slot` has something new to do, at `at` or later.
    pub(crate) fn wake(&mut self, slot: usize, at: u64) {
        let slot = &mut self.slots[slot];
        (slot.runnable_from, slot.next_event) = (0, slot.next_event.min(at));
        self.service_limit = self.service_limit.min(at);
    }
}
