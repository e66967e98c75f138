//! One block running on one core. It is plain data, so it can be cloned and sent to a thread.
//!
//! Only two things happen in order of time: the scalar unit's accesses, and the completions at which instructions
//! move their bytes. Starts, flags and barriers follow from earlier times, so they are worked out as soon as possible.

mod auto_sync;
mod bounds;
mod cache_control;
mod cached;
mod complete;
mod flags;
mod icache;
mod issue;
mod local;
mod order;
mod pipe;
mod request;
mod scalar_bus;
mod setup;
mod spares;
mod spin;
mod stall;
mod sync;
mod tables;
mod timeline;
mod unit_flags;

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub(crate) use complete::sample;
pub(crate) use local::LocalBuffer;
pub(crate) use order::pipe_of;
pub(crate) use pipe::{Job, Stage, region_of};
pub(crate) use request::{Parcel, Reply, Request, Seen, Signal};
pub(crate) use setup::{Limits, Scheduling, Setup};
use sim_cache::order::{Actor, Snapshot};
use sim_cache::{DCache, GlobalMemory};
use sim_isa::scalar::{Code, Hart};
use sim_isa::{Control, LocalMemories, Pipe, Site};
use spares::Spares;
pub(crate) use stall::Stall;
pub(crate) use tables::Tables;
pub(crate) use timeline::{Moment, Timeline};
pub(crate) use unit_flags::partner;
use xxhash_rust::xxh3::Xxh3Default;

use crate::diagnosis::{Causes, Witness};
use crate::report::{Action, Detail, FindingKind, PerPipe, Severity};

/// What a physical core keeps from one block to the next.
#[derive(Clone, Debug)]
pub(crate) struct Hardware {
    pub local: LocalMemories,
    pub dcache: DCache,
}

/// The shared state that cores may read while they advance. Only the port changes it.
#[derive(Clone, Debug)]
pub(crate) struct Shared {
    pub memory: GlobalMemory,
    /// Allocations that hold results of skipped arithmetic.
    pub unknown: BTreeSet<u64>,
}

impl Shared {
    pub fn is_unknown(&self, address: u64) -> bool {
        !self.unknown.is_empty()
            && self.memory.allocation_near(address).is_some_and(|it| self.unknown.contains(&it.address()))
    }
}

/// Why a core ended its launch.
#[derive(Clone, Debug)]
pub(crate) enum Abort {
    /// A finding says why.
    Fault,
    Unimplemented(String, Site),
    Refused(String, Site),
    NeedsValues,
}

/// Where a block stands in its launch.
pub(crate) struct Seat {
    pub actor: Actor,
    pub sub_block: u32,
    /// What has happened before it starts.
    pub after: Snapshot,
}

#[derive(Clone, Debug)]
pub(crate) struct Core {
    pub hart: Hart,
    pub back: Backend,
    code: Arc<Code>,
}

/// All of a core but the hart, which reaches it as a bus.
#[derive(Clone, Debug)]
pub(crate) struct Backend {
    pub setup: Arc<Setup>,
    pub sub_block: u32,
    pub order: order::Order,
    pub timeline: Timeline,
    pub outbox: request::Outbox,
    pub causes: Causes,
    pub output: String,
    pub abort: Option<Abort>,
    /// Why the scalar unit is not running.
    pub stall: Option<Stall>,
    pub reply: Option<Reply>,
    pub pipes: PerPipe<pipe::PipeState>,
    pub cached: cached::Cached,
    pub local: local::Local,
    /// Parcels and samples that the port has given back.
    pub spare_parcels: Spares<Parcel>,
    pub spare_samples: Vec<Vec<u8>>,
    spare_jobs: Spares<Job>,
    control: Control,
    icache: icache::ICache,
    flags: flags::Flags,
    unit_flags: unit_flags::UnitFlags,
    auto_sync: auto_sync::AutoSync,
    /// One bit for each pipe that may be able to start something.
    unsettled: u8,
    /// When each pipe's oldest job completes, where that is known.
    completions: PerPipe<u64>,
    /// The last cycle at which the scalar unit may touch memory before the pipes must catch up.
    scalar_limit: u64,
    spin: spin::Probe,
}

impl Core {
    pub fn new(setup: Arc<Setup>, seat: Seat, hardware: Hardware, timeline: Timeline) -> Self {
        let data = setup.launch.image.program(setup.kind).map_or(&[][..], |program| &program.data);
        let mut hart = Hart::new(data, setup.entry, &setup.call);
        hart.cycle = timeline.scalar_start();
        let back = Backend {
            sub_block: seat.sub_block,
            order: order::Order::new(seat.actor, seat.after),
            timeline,
            outbox: request::Outbox::new(setup.is_timed()),
            causes: Causes::default(),
            output: String::new(),
            abort: None,
            stall: None,
            reply: None,
            pipes: PerPipe::default(),
            cached: cached::Cached::new(hardware.dcache),
            local: local::Local::new(hardware.local, &setup.options),
            spare_parcels: Spares::default(),
            spare_samples: Vec::new(),
            spare_jobs: Spares::default(),
            control: Control::default(),
            icache: icache::ICache::default(),
            flags: flags::Flags::default(),
            unit_flags: unit_flags::UnitFlags::default(),
            auto_sync: auto_sync::AutoSync::default(),
            unsettled: 0,
            completions: PerPipe([u64::MAX; Pipe::COUNT]),
            scalar_limit: 0,
            spin: spin::Probe::new(hart.cycle),
            setup,
        };
        Self { hart, code: back.setup.code.clone(), back }
    }

    pub fn into_hardware(self) -> Hardware {
        Hardware { local: self.back.local.memories, dcache: self.back.cached.dcache }
    }

    /// Runs until the core needs the port or reaches `until`. Returns the time of its next event that is already
    /// known, or `u64::MAX`.
    pub fn advance(&mut self, shared: &Shared, until: u64) -> u64 {
        let next = self.run(shared, until);
        if next >= until && self.is_spinning(shared) { u64::MAX } else { next }
    }

    fn run(&mut self, shared: &Shared, until: u64) -> u64 {
        while self.back.abort.is_none() {
            self.back.settle();
            self.try_resume();
            let (completion, pipe) = self.back.next_completion();
            let scalar = if self.back.stall.is_none() { self.hart.cycle } else { u64::MAX };
            let horizon = until.min(self.back.horizon());
            if scalar.min(completion) >= horizon {
                return scalar.min(completion);
            } else if completion <= scalar {
                self.back.complete(pipe, shared);
            } else {
                self.back.scalar_limit = completion.min(horizon);
                self.run_scalar(shared, until);
            }
        }
        u64::MAX
    }

    /// A digest of all that decides what the core does next. Times, clocks and the checker's state are left out.
    pub fn fingerprint(&self) -> u128 {
        let mut state = Xxh3Default::new();
        let back = &self.back;
        (&self.hart, &back.local.memories, &back.cached, &back.control, &back.flags, &back.pipes).hash(&mut state);
        back.unit_flags.hash(&mut state);
        (back.stall.map(Stall::essence), back.reply.as_ref().map(|reply| &reply.bytes[..])).hash(&mut state);
        // Pipes send in an order that depends on time, so the requests are summed.
        let requests = back.outbox.requests.iter().filter(|sent| !sent.1.is_note()).map(|sent| {
            let mut one = std::hash::DefaultHasher::new();
            sent.1.hash(&mut one);
            one.finish()
        });
        requests.fold(0, u64::wrapping_add).hash(&mut state);
        state.digest128()
    }
}

impl Backend {
    /// The earliest time of an answer that the port still owes.
    #[inline]
    pub fn horizon(&self) -> u64 {
        self.outbox.first_awaited().saturating_add((*self.setup.product.l2.latency_cycles).into())
    }

    #[inline]
    fn next_completion(&self) -> (u64, Pipe) {
        Pipe::ALL[1..].iter().fold((u64::MAX, Pipe::Scalar), |first, &pipe| {
            if self.completions[pipe] < first.0 { (self.completions[pipe], pipe) } else { first }
        })
    }

    /// This core as a party to a finding.
    pub fn witness(&self, pipe: Pipe, action: Action, site: Site) -> Witness {
        Witness { actor: self.order.actor, pipe, action, site, place: None }
    }

    #[cold]
    fn report(&mut self, kind: FindingKind, severity: Severity, witness: Witness, detail: Detail) {
        self.causes.note(kind, severity, &[witness], detail);
    }

    /// Reports an error after which the kernel cannot go on.
    #[cold]
    fn fail(&mut self, at: u64, kind: FindingKind, witness: Witness, detail: Detail) {
        self.report(kind, Severity::Error, witness, detail);
        self.end_launch(at, Abort::Fault);
    }

    #[cold]
    fn end_launch(&mut self, at: u64, abort: Abort) {
        self.abort.get_or_insert(abort);
        self.outbox.send(at, Request::Abort);
    }
}
