//! Completes a job: this is when its bytes move.

use sim_cache::Region;
use sim_isa::plan::{Usage, Work};
use sim_isa::{Fault, GlobalPort, LocalMemories, Memories, Memory, Pipe};

use super::{Abort, Backend, Job, Moment, Parcel, Request, Setup, Shared, Stage, partner};
use crate::Activity;
use crate::report::{Action, Detail, FindingKind, Severity};

/// GM as one job sees it: the bytes that it loads, and a parcel for those that it stores.
struct Window<'a> {
    start: u64,
    bytes: &'a [u8],
    parcel: &'a mut Parcel,
}

impl GlobalPort for Window<'_> {
    #[inline]
    fn read(&self, address: u64, bytes: usize) -> &[u8] {
        &self.bytes[(address - self.start) as usize..][..bytes]
    }

    #[inline]
    fn write(&mut self, address: u64, bytes: usize) -> &mut [u8] {
        let parcel = &mut *self.parcel;
        match parcel.pieces.last_mut() {
            Some((start, length)) if *start + *length as u64 == address => *length += bytes,
            _ => parcel.pieces.push((address, bytes)),
        }
        parcel.filled += bytes;
        if parcel.bytes.len() < parcel.filled {
            parcel.bytes.resize(parcel.filled, 0);
        }
        &mut parcel.bytes[parcel.filled - bytes..parcel.filled]
    }
}

fn execute(
    job: &Job,
    setup: &Setup,
    local: &mut LocalMemories,
    loaded: (u64, &[u8]),
    parcel: &mut Parcel,
) -> Result<(), Fault> {
    let global = &mut Window { start: loaded.0, bytes: loaded.1, parcel };
    let ub_bytes = setup.limits.capacities[Memory::Ub as usize] as usize;
    job.operation.execute(&mut Memories { local, global, ub_bytes, saturates: setup.limits.saturates })
}

impl Backend {
    /// Completes the oldest job of `pipe`, which is due.
    pub(super) fn complete(&mut self, pipe: Pipe, shared: &Shared) {
        let at = self.completions[pipe];
        self.unsettle(pipe);
        if self.pipes[partner(pipe)].follows.1 == self.pipes[pipe].completed + 1 {
            self.unsettle(partner(pipe));
        }
        if matches!(self.pipes[pipe].jobs[0].stage, Stage::Due(_)) {
            let mut parcel = self.spare_parcels.pop().unwrap_or_default();
            let moved = if self.setup.options.timing_only && !self.is_computable(pipe, shared) {
                self.skip(pipe, at, &mut parcel);
                Ok(())
            } else {
                self.move_bytes(pipe, shared, &mut parcel)
            };
            let job = &mut self.pipes[pipe].jobs[0];
            self.spare_samples.extend(job.sample.take());
            if let Err(fault) = moved {
                let site = job.site;
                return self.raise(fault, pipe, site, at);
            }
            if job.stores {
                parcel.atomic = job.plan.atomic;
                parcel.accesses.extend(
                    self.global_accesses(pipe, self.pipes[pipe].completed + 1).filter(|it| it.access.way.writes()),
                );
                self.outbox.send(at, Request::Commit(pipe, parcel));
                // In order of time the port has the bytes before anything that follows. A stepper must be waited for.
                if !self.setup.is_timed() {
                    self.pipes[pipe].jobs[0].stage = Stage::Sent;
                    return;
                }
            } else {
                self.spare_parcels.push(parcel);
            }
        }
        let state = &mut self.pipes[pipe];
        let job = &state.jobs[0];
        self.timeline.counters.busy[pipe] += at.saturating_sub(job.start.at.max(state.last_done.at));
        self.timeline.record(job.span, pipe, job.site, job.start, at.max(job.start.at), || Activity::Work {
            instruction: job.instruction,
            work: job.plan.work,
            global: job.first_global,
        });
        if let Some(job) = state.retire(Moment { at, by: job.span }) {
            self.spare_jobs.push(job);
        }
    }

    fn move_bytes(&mut self, pipe: Pipe, shared: &Shared, parcel: &mut Parcel) -> Result<(), Fault> {
        let job = &mut self.pipes[pipe].jobs[0];
        let hull = job.loaded_hull;
        let stored = hull.and_then(|hull| shared.memory.stored(hull.start(), hull.span() as usize));
        if let (Some(hull), None, None) = (hull, stored, &job.sample) {
            job.sample = Some(sample(&hull, shared, Vec::new()));
        }
        let loaded = (hull.map_or(0, |hull| hull.start()), job.sample.as_deref().or(stored).unwrap_or_default());
        let (job, local) = (&*job, &mut self.local);
        let Some(twin) = local.definedness.as_mut().and_then(|it| it.prepare(&job.plan, &local.memories)) else {
            execute(job, &self.setup, &mut local.memories, loaded, parcel)?;
            local.definedness.iter_mut().for_each(|it| it.define(&job.plan));
            return Ok(());
        };
        // Some source holds undefined bytes. Running again with other values there shows exactly what they reach.
        let mut twin_parcel = Parcel::default();
        let twin_ran = execute(job, &self.setup, twin, loaded, &mut twin_parcel).is_ok();
        execute(job, &self.setup, &mut local.memories, loaded, parcel)?;
        let source = local.definedness.as_mut().and_then(|it| it.compare(&job.plan, &local.memories));
        if !twin_ran || twin_parcel.bytes != parcel.bytes[..parcel.filled] {
            let site = job.site;
            let witness = self.witness(pipe, Action::Read, site);
            let witness = source.map_or(witness, |source| witness.at(self.local.place(&source)));
            self.report(FindingKind::UninitializedRead, Severity::Warning, witness, Detail::Uninitialized);
        }
        Ok(())
    }

    /// With timing only, just plain copies of known bytes into or out of UB are carried out.
    fn is_computable(&self, pipe: Pipe, shared: &Shared) -> bool {
        let job = &self.pipes[pipe].jobs[0];
        matches!(job.plan.work, Work::Transfer { .. })
            && job.plan.accesses.iter().all(|access| match access.operand.memory {
                Memory::Gm => !access.usage.reads() || !shared.is_unknown(access.start()),
                Memory::Ub => !access.usage.reads() || self.local.is_defined(access),
                _ => false,
            })
    }

    fn skip(&mut self, pipe: Pipe, at: u64, parcel: &mut Parcel) {
        let plan = &self.pipes[pipe].jobs[0].plan;
        let steers = plan.accesses.iter().any(|it| it.usage == Usage::ReadIndices && !self.local.is_defined(it));
        self.local.definedness.iter_mut().for_each(|it| it.undefine(plan));
        parcel.unknown = plan.accesses.iter().any(|it| it.operand.memory == Memory::Gm && it.usage.writes());
        if steers {
            self.end_launch(at, Abort::NeedsValues);
        }
    }
}

/// The bytes of `hull` as they are now, in `buffer`.
pub(crate) fn sample(hull: &Region, shared: &Shared, mut buffer: Vec<u8>) -> Vec<u8> {
    buffer.clear();
    match shared.memory.stored(hull.start(), hull.span() as usize) {
        Some(stored) => buffer.extend_from_slice(stored),
        None => {
            buffer.resize(hull.span() as usize, 0);
            shared.memory.read(hull.start(), &mut buffer);
        }
    }
    buffer
}
