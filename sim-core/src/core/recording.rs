//! Records what one block does to bytes, so that a value can be traced back through it.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use sim_cache::Region;
use sim_cache::order::Actor;
use sim_isa::plan::{Access, Work};
use sim_isa::scalar::{Flow, Hart};
use sim_isa::table::OPERAND_REGISTERS;
use sim_isa::{Memory, Operation, Pipe, Site};

use super::context::Context;
use super::job::{Job, region_of};
use super::provenance::{Load, Provenance, Sources};
use crate::log::LocalBuffer;
use crate::port::SharedMemory;

/// Older deeds make room beyond this.
const MOST_BYTES: usize = 512 << 20;

/// Some bytes that a job touches, as they were before it.
#[derive(Debug)]
pub(crate) struct Touched {
    pub access: Access,
    pub region: Region,
    pub buffer: Option<LocalBuffer>,
    /// Its runs, one after the other; empty for a write to GM.
    pub bytes: Vec<u8>,
}

#[derive(Debug)]
pub(crate) struct RecordedJob {
    pub operation: Operation,
    pub instruction: u32,
    pub work: Work,
    pub touched: Vec<Touched>,
    pub loaded_hull: Option<Region>,
}

#[derive(Debug)]
pub(crate) enum Act {
    Job(Box<RecordedJob>),
    /// A scalar store, to local memory or through the DCache, with the loads behind its value.
    Store(Region, Box<Sources>),
}

/// One instruction that wrote bytes.
#[derive(Debug)]
pub(crate) struct Deed {
    pub pipe: Pipe,
    pub site: Site,
    /// When its bytes moved.
    pub at: u64,
    pub act: Act,
}

impl Deed {
    fn size(&self) -> usize {
        let saved =
            |job: &RecordedJob| size_of::<RecordedJob>() + job.touched.iter().map(|it| it.bytes.len()).sum::<usize>();
        size_of::<Self>() + if let Act::Job(job) = &self.act { saved(job) } else { size_of::<Sources>() }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Recording {
    /// In the order in which their bytes moved.
    pub deeds: VecDeque<Deed>,
    /// How often each site has acted, the dropped deeds included.
    pub totals: FxHashMap<Site, u64>,
    /// How many older ones have made room.
    pub dropped: usize,
    provenance: Provenance,
    bytes: usize,
}

/// Records the deeds of `actor` up to the cycle `until`.
#[derive(Debug)]
pub(crate) struct Recorder {
    pub actor: Actor,
    pub until: u64,
    pub recording: Mutex<Recording>,
}

impl Recording {
    fn note(&mut self, deed: Deed) {
        *self.totals.entry(deed.site).or_default() += 1;
        self.bytes += deed.size();
        self.deeds.push_back(deed);
        while self.bytes > MOST_BYTES
            && let Some(oldest) = self.deeds.pop_front()
        {
            (self.bytes, self.dropped) = (self.bytes - oldest.size(), self.dropped + 1);
        }
    }
}

impl Recorder {
    pub fn lock(&self) -> MutexGuard<'_, Recording> {
        self.recording.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Context {
    /// `hart` has carried out the instruction at `site`.
    pub(super) fn record_flow(&self, flow: &Flow, site: Site, hart: &Hart) {
        let Some(mut all) = self.recorder.as_ref().filter(|it| hart.cycle <= it.until).map(|it| it.lock()) else {
            return;
        };
        let (at, deeds) = (hart.cycle, all.dropped + all.deeds.len());
        let region = flow.access.map(|it| Region::new(it.address, it.bytes.into()));
        let load = || {
            let (access, buffer) = (flow.access?, self.local.place(&region?).buffer);
            let bits = hart.all_registers()[usize::from(flow.destination?)] & u64::MAX >> (64 - 8 * access.bytes);
            Some(Load { at, address: access.address, bytes: access.bytes, bits, buffer, deeds })
        };
        if let Some((sources, region)) = all.provenance.follow(flow, load).zip(region) {
            all.note(Deed { pipe: Pipe::Scalar, site, at, act: Act::Store(region, Box::new(sources)) });
        }
    }

    /// A custom instruction has given a result.
    #[inline]
    pub(super) fn record_result(&self) {
        self.recorder.iter().for_each(|recorder| recorder.lock().provenance.forget(OPERAND_REGISTERS[0]));
    }

    /// `job` is about to move its bytes.
    #[cold]
    pub(super) fn record_job(&self, job: &Job, pipe: Pipe, at: u64, gm: &SharedMemory) {
        let Some(recorder) = self.recorder.as_ref().filter(|it| at <= it.until) else { return };
        let save = |access: &Access| {
            let (region, memory, mut bytes) = (region_of(access), access.operand.memory, Vec::new());
            for run in region.runs().filter(|_| memory != Memory::Gm || access.usage.reads()) {
                let (known, length) = (bytes.len(), (run.end - run.start) as usize);
                bytes.resize(known + length, 0);
                let (start, held) = match (memory, job.loaded_hull) {
                    (Memory::Gm, Some(hull)) if !job.loaded.is_empty() => (hull.start(), &job.loaded[..]),
                    (Memory::Gm, _) => {
                        gm.memory.read(run.start, &mut bytes[known..]);
                        continue;
                    }
                    _ => (memory.base(), self.local.memories.get(memory)),
                };
                let held = held.get((run.start - start) as usize..).unwrap_or_default();
                bytes[known..].iter_mut().zip(held).for_each(|(to, from)| *to = *from);
            }
            Touched { access: *access, region, buffer: self.local.place(&region).buffer, bytes }
        };
        let (operation, touched) = (job.operation.clone(), job.plan.accesses.iter().map(save).collect());
        let recorded = RecordedJob {
            operation,
            instruction: job.instruction,
            work: job.plan.work,
            touched,
            loaded_hull: job.loaded_hull,
        };
        recorder.lock().note(Deed { pipe, site: job.site, at, act: Act::Job(Box::new(recorded)) });
    }
}
