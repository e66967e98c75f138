//! Moves the bytes of GM.

use std::collections::BTreeSet;
use std::ops::Range;

use sim_cache::order::{Stamp, View};
use sim_cache::{CacheLine, GlobalMemory, Policy, Region, Undefined};
use sim_isa::plan::Atomic;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::event::Event;
use super::request::{Departure, Flush, GmAccess, Note, Request, StoreData};
use crate::log::RawPlace;

/// What cores may read while they advance. Only the port changes it.
#[derive(Clone, Debug)]
pub(crate) struct SharedMemory {
    pub memory: GlobalMemory,
    /// Allocations that hold results of skipped arithmetic.
    pub unknown: BTreeSet<u64>,
}

impl SharedMemory {
    pub fn is_unknown(&self, address: u64) -> bool {
        !self.unknown.is_empty() && self.unknown.contains(&self.buffer_of(address))
    }

    /// The address of the allocation that `address` means, or 0.
    #[inline]
    pub fn buffer_of(&self, address: u64) -> u64 {
        self.memory.allocation_near(address).map_or(0, |buffer| buffer.address())
    }

    /// Appends the bytes of `hull` to `buffer`.
    #[inline]
    pub fn copy_out(&self, hull: &Region, buffer: &mut Vec<u8>) {
        match self.memory.stored(hull.start(), hull.span() as usize) {
            Some(stored) => buffer.extend_from_slice(stored),
            None => {
                let start = buffer.len();
                buffer.resize(start + hull.span() as usize, 0);
                self.memory.read(hull.start(), &mut buffer[start..]);
            }
        }
    }

    /// Carries out the writes of `request`, and tells of all its accesses.
    #[inline]
    pub(super) fn apply(&mut self, request: &Request, policy: &dyn Policy, emit: &mut impl FnMut(Event)) {
        let mut effect = 0;
        match request {
            Request::Touched(note) => {
                let Note { hit: access, fill } = &**note;
                let buffer = self.reach(access);
                return emit(Event::Accessed { buffer, access, fill: Some(fill), effect, keeps: &|_| false });
            }
            Request::Flushed(flush) => {
                let Flush { ref lines, ref view, origin } = **flush;
                let lines = &mut lines.iter().map(|&line| (self.buffer_of(line), line));
                return emit(Event::Flushed { lines, view, origin });
            }
            // The access that missed is told of when it is tried again and hits.
            Request::Fill(_) => return,
            Request::WriteBack(write, line, departure) => {
                let view = &write.view;
                if *departure == Departure::Flush
                    && let Some(hull) = line.stored_runs().into_iter().reduce(|first, later| first.start..later.end)
                {
                    self.announce(view.epoch(), view, line.address + hull.start as u64, &line.bytes[hull], None, emit);
                }
                return self.write_back(line, policy, emit);
            }
            Request::Store(write, value, atomic) => {
                let GmAccess { access, view } = &**write;
                let bytes = &value.to_le_bytes()[..access.region.span() as usize];
                effect = atomic.map_or_else(|| xxh3_64_with_seed(bytes, access.region.start()), effect_of);
                let stamp = if access.kind.is_cached() { view.epoch() } else { access.stamp };
                self.announce(stamp, view, access.region.start(), bytes, *atomic, emit);
                self.write(access.region.start(), bytes, *atomic);
                self.memory.mark(access.region.start()..access.region.end(), None);
                emit(Event::Overwritten(access.region.start()..access.region.end()));
            }
            Request::Commit(_, store) => {
                self.announce_commit(store, emit);
                return store.contents().for_each(|(address, incoming)| self.write(address, incoming, store.atomic));
            }
            _ => {}
        }
        for access in request.accesses() {
            emit(Event::Accessed { buffer: self.reach(access), access, fill: None, effect, keeps: &|_| false });
        }
    }

    /// The address of the allocation that `access` means, or 0.
    #[inline]
    fn reach(&mut self, GmAccess { access, .. }: &GmAccess) -> u64 {
        if access.kind.writes() {
            self.buffer_of(access.region.start())
        } else {
            self.memory.note_read(access.region.start())
        }
    }

    /// Does all for `store` but move its bytes.
    #[inline]
    pub(super) fn announce_commit(&mut self, store: &StoreData, emit: &mut impl FnMut(Event)) {
        let effect = store.atomic.map_or(0, effect_of);
        if let ([GmAccess { access, view }], &[(address, bytes)]) = (&store.accesses[..], &store.pieces[..]) {
            self.announce(access.stamp, view, address, &store.bytes[..bytes], store.atomic, emit);
        }
        for access in &store.accesses {
            let buffer = self.buffer_of(access.access.region.start());
            self.unknown.extend(store.unknown.then_some(buffer));
            let keeps = &|bytes| !store.unknown && self.holds(store, bytes);
            emit(Event::Accessed { buffer, access, fill: None, effect, keeps });
        }
        self.mark(store, emit);
        store.pieces.iter().for_each(|&(address, bytes)| emit(Event::Overwritten(address..address + bytes as u64)));
    }

    #[inline]
    fn write(&mut self, address: u64, incoming: &[u8], atomic: Option<Atomic>) {
        self.memory.update(address, incoming, |current, incoming| match atomic {
            Some(atomic) => atomic.combine(current, incoming),
            None => current.copy_from_slice(incoming),
        });
    }

    /// Whether `bytes` have the values that `store` gives them.
    fn holds(&self, store: &StoreData, bytes: Range<u64>) -> bool {
        store.contents().all(|(address, incoming)| {
            let (start, end) = (bytes.start.max(address), bytes.end.min(address + incoming.len() as u64));
            start >= end || {
                let part = &incoming[(start - address) as usize..(end - address) as usize];
                self.memory.stored(start, part.len()) == Some(part)
            }
        })
    }

    /// Notes which of the bytes of `store` are defined after it.
    #[inline]
    fn mark(&mut self, store: &StoreData, emit: &mut impl FnMut(Event)) {
        // A copy of undefined bytes does not count as writing an output.
        let copied = store.undefined.iter().filter(|it| !it.1.spoils()).flat_map(|it| &it.0);
        let before = copied.flat_map(|bytes| self.memory.undefined(bytes.clone()));
        let unwritten = Vec::from_iter(before.filter(|(_, why)| *why == Undefined::Unwritten));
        for access in &store.accesses {
            let region = access.access.region;
            if !self.memory.has_undefined(region.start()..region.end()) {
                continue;
            }
            for run in region.runs() {
                while let Some((bytes, _)) = store
                    .atomic
                    .and_then(|_| self.memory.undefined(run.clone()).find(|(_, why)| *why == Undefined::Unwritten))
                {
                    self.memory.mark(bytes.clone(), None);
                    emit(Event::Accumulated { access, bytes });
                }
                // Other undefined bytes were stored by a kernel, and an atomic write leaves them so.
                if store.atomic.is_none() {
                    self.memory.mark(run, None);
                }
            }
        }
        let (Some((bytes, taint)), Some(access)) = (store.undefined.as_deref(), store.accesses.first()) else { return };
        let why = if taint.spoils() { Undefined::Computed } else { Undefined::Copied };
        let marks = bytes.iter().map(|bytes| (bytes.clone(), why)).chain(unwritten);
        marks.for_each(|(bytes, why)| self.memory.mark(bytes, Some(why)));
        // To keep a block's other bytes, a kernel loads them and stores them again.
        let is_own = |place: RawPlace| self.buffer_of(place.address) == self.buffer_of(bytes[0].start);
        let is_result = bytes.iter().any(|bytes| !self.memory.is_padding(bytes.start));
        if is_result && (taint.spoils() || !taint.origin.place.is_some_and(is_own)) {
            emit(Event::Tainted { access, bytes, taint: *taint });
        }
    }

    fn announce(
        &self,
        stamp: Stamp,
        view: &View,
        address: u64,
        incoming: &[u8],
        atomic: Option<Atomic>,
        emit: &mut impl FnMut(Event),
    ) {
        if let Some(current) = self.memory.stored(address, incoming.len()) {
            emit(Event::Changing { stamp, view, address, current, incoming, atomic });
        }
    }

    pub(super) fn write_back(&mut self, line: &CacheLine, policy: &dyn Policy, emit: &mut impl FnMut(Event)) {
        // An overrun can dirty a line that no buffer has.
        let current = self.memory.stored_mut(line.address, line.bytes.len()).unwrap_or_default();
        emit(Event::WritingBack { line, current });
        if !current.is_empty() && policy.writes_whole_lines() {
            current.copy_from_slice(&line.bytes);
        } else if !current.is_empty() {
            policy.carried(line).into_iter().for_each(|run| current[run.clone()].copy_from_slice(&line.bytes[run]));
        }
        if self.memory.has_undefined(line.address..line.address + line.bytes.len() as u64) {
            for run in line.stored_runs() {
                self.memory.mark(line.address + run.start as u64..line.address + run.end as u64, None);
            }
        }
    }
}

/// Atomic writes with the same effect commute.
fn effect_of(atomic: Atomic) -> u64 {
    (atomic.operation as u64) << 8 | atomic.element as u64
}
