//! Moves the bytes of a job, and follows what is undefined or has overflowed through it.

use std::ops::Range;

use sim_cache::{Region, Undefined};
use sim_isa::plan::Usage;
use sim_isa::{Fault, GlobalPort, LocalMemories, Memories, Memory, Operation, Pipe};

use crate::core::context::Context;
use crate::core::job::{Job, region_of};
use crate::core::local::{differences, other_than};
use crate::port::{SharedMemory, StoreData};
use crate::report::{Action, Kind, Rule, Severity};
use crate::taint::Taint;

/// GM as one job sees it: the bytes that it loads, and room for those that it stores.
pub(crate) struct Window<'a> {
    pub start: u64,
    pub bytes: &'a [u8],
    pub store: &'a mut StoreData,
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

pub(super) fn move_bytes(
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
    let (start, loaded) = (job.loaded_hull.map_or(0, |hull| hull.start()), in_place.unwrap_or(&job.loaded));
    let (ub_bytes, saturates) = (cx.setup.limits.capacities[Memory::Ub as usize] as usize, cx.setup.limits.saturates);
    let execute = |operation: &Operation, local: &mut LocalMemories, bytes: &[u8], store: &mut StoreData| {
        operation.execute(&mut Memories { local, global: &mut Window { start, bytes, store }, ub_bytes, saturates })
    };
    let (plan, effect) = (&job.plan, job.operation.effect());
    let Some(watcher) = &cx.local.non_finite else {
        execute(&job.operation, &mut cx.local.memories, loaded, store)?;
        cx.local.definedness.iter_mut().for_each(|it| it.define(plan));
        return Ok(());
    };
    let (watch, taint) = (watcher.watch(plan, effect, &cx.local.memories), taint_of_sources(job, pipe, cx, gm));
    cx.admit_offsets(job);
    let local = &mut cx.local;
    if let Some((taint, definedness)) = taint.zip(local.definedness.as_mut()) {
        // Running again with other values in the undefined bytes shows exactly what they reach.
        let (mut twin_store, mut twin_loaded) = (StoreData::default(), loaded.to_vec());
        let overruns = job.overruns.iter().map(|it| &it.0);
        for bytes in undefined_loads(job, gm)
            .map(|it| it.0)
            .chain(overruns.clone().filter(|it| start > 0 && it.start >= start).cloned())
        {
            other_than(&mut twin_loaded[(bytes.start - start) as usize..(bytes.end - start) as usize]);
        }
        let twin = definedness.prepare(plan, overruns, &local.memories);
        // Only an undefined offset can make it fail, and that has been reported.
        _ = execute(job.twin.as_ref().map_or(&job.operation, |it| &it.0), twin, &twin_loaded, &mut twin_store);
        execute(&job.operation, &mut local.memories, loaded, store)?;
        let mut taint = definedness.compare(plan, effect, taint, &local.memories);
        taint.is_computed |= plan.atomic.is_some();
        let places = store.contents().zip(twin_store.contents()).flat_map(|((address, real), (_, twin))| {
            differences(real, twin, 1)
                .into_iter()
                .map(move |part| address + part.start as u64..address + part.end as u64)
        });
        store.undefined = Some(Box::new((Vec::from_iter(places), taint))).filter(|it| !it.0.is_empty());
    } else {
        execute(&job.operation, &mut local.memories, loaded, store)?;
        local.definedness.iter_mut().for_each(|it| it.define(plan));
    }
    let party = cx.party(pipe, Action::Execute, job.site);
    if let Some((watch, watcher)) = watch.zip(cx.local.non_finite.as_mut())
        && let Some((origin, bytes)) = watcher.follow(watch, (plan, effect), party, &cx.local.memories, store.contents())
        // What comes of undefined padding is judged as undefined.
        && !store.undefined.as_ref().is_some_and(|it| it.0.iter().any(|it| it.start < bytes.end && bytes.start < it.end))
    {
        let store = cx.party(pipe, Action::Write, job.site).at(cx.local.place(&bytes.into()));
        cx.log.note(Kind::NonFinite, Severity::Warning, &[origin, store], Rule::NonFinite);
    }
    Ok(())
}

/// The undefined runs of GM among and between the bytes that `job` loads.
#[inline]
fn undefined_loads<'a>(job: &Job, gm: &'a SharedMemory) -> impl Iterator<Item = (Range<u64>, Undefined)> + use<'a> {
    job.loaded_hull.into_iter().flat_map(|hull| gm.memory.undefined(hull.start()..hull.end()))
}

/// The worst taint among all that `job` reads. Reports undefined offsets, with which the chip can go anywhere.
#[inline]
fn taint_of_sources(job: &Job, pipe: Pipe, cx: &mut Context, gm: &SharedMemory) -> Option<Taint> {
    let read = |bytes: Region| cx.party(pipe, Action::Read, job.site).at(cx.local.place(&bytes));
    let local = cx.local.definedness.as_ref()?.taint_in(&job.plan, read);
    let loads_undefined = || job.loaded_hull.is_some_and(|hull| gm.memory.has_undefined(hull.start()..hull.end()));
    if local.is_none() && job.overruns.is_empty() && job.twin.is_none() && !loads_undefined() {
        return None;
    }
    let global = undefined_loads(job, gm).filter_map(|(bytes, why)| {
        let mut loads = job.global_accesses().filter(|access| access.usage.reads());
        let first = loads.find_map(|access| region_of(access).overlap(&bytes.clone().into()))?;
        Some(Taint { is_computed: why == Undefined::Computed, ..Taint::new(read(first.into())) })
    });
    let (overruns, scalar) = (job.overruns.iter().map(|it| Taint::overrun(it.1)), job.twin.as_ref().map(|it| it.1));
    let worst = overruns.chain(scalar).chain(local.map(|it| it.0)).chain(global).min_by_key(|taint| !taint.spoils());
    if let Some((taint, Usage::ReadIndices)) =
        local.filter(|_| job.operation.indexing(cx.local.memories.get(Memory::Ub)).is_some())
    {
        taint.report(Severity::Error, cx.party(pipe, Action::Read, job.site), &mut cx.log);
    }
    worst
}
