//! Completes a job: this is when its bytes move.

use sim_isa::plan::{Usage, Work};
use sim_isa::{Fault, GlobalPort, LocalMemories, Memories, Memory, Pipe};

use super::Pipes;
use super::unit_flags::partner;
use crate::core::context::{Abort, Context};
use crate::core::job::{Job, Stage};
use crate::observer::{Activity, Moment};
use crate::port::{Request, SharedMemory, StoreData, Transfer};
use crate::report::{Action, Detail, FindingKind};

/// GM as one job sees it: the bytes that it loads, and room for those that it stores.
struct Window<'a> {
    start: u64,
    bytes: &'a [u8],
    store: &'a mut StoreData,
}

impl GlobalPort for Window<'_> {
    #[inline]
    fn read(&self, address: u64, bytes: usize) -> &[u8] {
        &self.bytes[(address - self.start) as usize..][..bytes]
    }

    #[inline]
    fn write(&mut self, address: u64, bytes: usize) -> &mut [u8] {
        let store = &mut *self.store;
        match store.pieces.last_mut() {
            Some((start, length)) if *start + *length as u64 == address => *length += bytes,
            _ => store.pieces.push((address, bytes)),
        }
        store.filled += bytes;
        if store.bytes.len() < store.filled {
            store.bytes.resize(store.filled, 0);
        }
        &mut store.bytes[store.filled - bytes..store.filled]
    }
}

impl Pipes {
    /// The earliest completion that is known, or `u64::MAX`, and its pipe.
    #[inline]
    pub fn next_completion(&self) -> (u64, Pipe) {
        Pipe::ALL[1..].iter().fold((u64::MAX, Pipe::Scalar), |first, &pipe| {
            if self.completions[pipe] < first.0 { (self.completions[pipe], pipe) } else { first }
        })
    }

    /// Takes the port's word that a job's bytes have moved at `done`.
    #[inline]
    pub fn transferred(&mut self, pipe: Pipe, mut transfer: Box<Transfer>, done: u64, cx: &mut Context) {
        let job = self.states[pipe].job(transfer.serial);
        job.stage = Stage::Due(done + job.cost.latency);
        std::mem::swap(&mut job.loaded, &mut transfer.loaded);
        transfer.demands.iter().for_each(|(demand, traffic)| cx.timeline.count(*traffic, demand.writes));
        transfer.demands.clear();
        transfer.reads.clear();
        self.spare_transfers.push(transfer);
        self.unsettle(pipe);
    }

    /// Takes the port's word that it has the bytes of `store`, and says whether a job waited for that.
    #[inline]
    pub fn committed(&mut self, pipe: Pipe, mut store: Box<StoreData>, at: u64, cx: &Context) -> bool {
        store.accesses.clear();
        store.pieces.clear();
        (store.filled, store.unknown) = (0, false);
        self.spare_stores.push(store);
        if !cx.setup.is_timed() {
            self.states[pipe].jobs[0].stage = Stage::Landed(at);
            self.unsettle(pipe);
        }
        !cx.setup.is_timed()
    }

    /// Completes the oldest job of `pipe`, which is due.
    pub fn complete(&mut self, pipe: Pipe, cx: &mut Context, gm: &SharedMemory) {
        let (at, serial) = (self.completions[pipe], self.states[pipe].completed + 1);
        self.unsettle(pipe);
        if self.states[partner(pipe)].follows.1 == serial {
            self.unsettle(partner(pipe));
        }
        let state = &mut self.states[pipe];
        let job = &mut *state.jobs[0];
        if matches!(job.stage, Stage::Due(_)) {
            let mut store = self.spare_stores.pop().unwrap_or_default();
            if cx.setup.options.timing_only && !is_computable(job, cx, gm) {
                skip(job, at, &mut store, cx);
            } else if cx.local.can_run(job)
                && let Err(fault) = move_bytes(job, pipe, &mut store, cx, gm)
            {
                cx.raise(fault, pipe, job.site, at);
                return;
            }
            job.loaded.clear();
            if job.stores {
                let (writes, stamp) =
                    (job.global_accesses().filter(|it| it.usage.writes()), cx.order.job_stamp(pipe, serial));
                store.accesses.extend(writes.map(|write| job.gm_access(write, stamp, &cx.order)));
                store.atomic = job.plan.atomic;
                cx.outbox.send(at, Request::Commit(pipe, store));
                // In order of time the port has the bytes before anything that follows. A stepper must be waited for.
                if !cx.setup.is_timed() {
                    job.stage = Stage::Sent;
                    return;
                }
            } else {
                self.spare_stores.push(store);
            }
        }
        cx.timeline.counters.busy[pipe] += at.saturating_sub(job.start.at.max(state.last_done.at));
        let work = || Activity::Work { instruction: job.instruction, work: job.plan.work, global: job.first_global };
        let done = Moment { at, by: job.span };
        cx.timeline.record(pipe, job.site, job.start, Moment { at: at.max(job.start.at), ..done }, work);
        if let Some(job) = state.retire(done) {
            self.spare_jobs.push(job);
        }
    }
}

fn move_bytes(
    job: &mut Job,
    pipe: Pipe,
    store: &mut StoreData,
    cx: &mut Context,
    gm: &SharedMemory,
) -> Result<(), Fault> {
    let hull = job.loaded_hull.filter(|_| job.loaded.is_empty());
    let in_place = hull.and_then(|hull| gm.memory.stored(hull.start(), hull.span() as usize));
    if let (Some(hull), None) = (hull, in_place) {
        gm.copy_out(&hull, &mut job.loaded);
    }
    let (start, bytes) = (job.loaded_hull.map_or(0, |hull| hull.start()), in_place.unwrap_or(&job.loaded));
    let (ub_bytes, saturates) = (cx.setup.limits.capacities[Memory::Ub as usize] as usize, cx.setup.limits.saturates);
    let execute = |local: &mut LocalMemories, store: &mut StoreData| {
        job.operation.execute(&mut Memories { local, global: &mut Window { start, bytes, store }, ub_bytes, saturates })
    };
    let local = &mut cx.local;
    let Some(twin) = local.definedness.as_mut().and_then(|it| it.prepare(&job.plan, &local.memories)) else {
        execute(&mut local.memories, store)?;
        local.definedness.iter_mut().for_each(|it| it.define(&job.plan));
        return Ok(());
    };
    // Some source holds undefined bytes. Running again with other values there shows exactly what they reach.
    let mut twin_store = StoreData::default();
    let twin_ran = execute(twin, &mut twin_store).is_ok();
    execute(&mut local.memories, store)?;
    let source = local.definedness.as_mut().and_then(|it| it.compare(&job.plan, &local.memories));
    if !twin_ran || twin_store.bytes != store.bytes[..store.filled] {
        let party = cx.party(pipe, Action::Read, job.site);
        let party = source.map_or(party, |source| party.at(cx.local.place(&source)));
        cx.log.warn(FindingKind::UninitializedRead, party, Detail::Uninitialized);
    }
    Ok(())
}

/// With timing only, just plain copies of known bytes into or out of UB are carried out.
fn is_computable(job: &Job, cx: &Context, gm: &SharedMemory) -> bool {
    matches!(job.plan.work, Work::Transfer { .. })
        && job.plan.accesses.iter().all(|access| match access.operand.memory {
            Memory::Gm => !access.usage.reads() || !gm.is_unknown(access.start()),
            Memory::Ub => !access.usage.reads() || cx.local.is_defined(access),
            _ => false,
        })
}

fn skip(job: &Job, at: u64, store: &mut StoreData, cx: &mut Context) {
    let steers = job.plan.accesses.iter().any(|it| it.usage == Usage::ReadIndices && !cx.local.is_defined(it));
    cx.local.definedness.iter_mut().for_each(|it| it.undefine(&job.plan));
    store.unknown = job.stores;
    if steers {
        cx.end_launch(at, Abort::NeedsValues);
    }
}
