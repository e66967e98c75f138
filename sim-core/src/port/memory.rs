//! Moves the bytes of GM.

use std::collections::BTreeSet;

use sim_cache::order::{Stamp, View};
use sim_cache::{CacheLine, GlobalMemory, Policy, Region};
use sim_isa::plan::Atomic;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::event::Event;
use super::request::{Departure, GmAccess, Request};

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

    /// Puts the bytes of `hull` into the empty `buffer`.
    pub fn copy_out(&self, hull: &Region, buffer: &mut Vec<u8>) {
        match self.memory.stored(hull.start(), hull.span() as usize) {
            Some(stored) => buffer.extend_from_slice(stored),
            None => {
                buffer.resize(hull.span() as usize, 0);
                self.memory.read(hull.start(), buffer);
            }
        }
    }

    /// Carries out the writes of `request`, and tells of all its accesses.
    #[inline]
    pub(super) fn apply(&mut self, request: &Request, policy: &dyn Policy, emit: &mut impl FnMut(Event)) {
        let mut effect = 0;
        match request {
            Request::Touched(access, fill) => {
                let buffer = self.buffer_of(access.access.region.start());
                return emit(Event::Accessed { buffer, access, fill: Some(fill), effect });
            }
            &Request::Flushed { ref lines, ref view, origin } => {
                let lines = &mut lines.iter().map(|&line| (self.buffer_of(line), line));
                return emit(Event::Flushed { lines, view, origin });
            }
            // The access that missed is told of when it is tried again and hits.
            Request::Fill(_) => return,
            Request::WriteBack(GmAccess { view, .. }, line, departure) => {
                let (first, last) = (line.stored.iter().position(|&it| it), line.stored.iter().rposition(|&it| it));
                if let (Some(first), Some(last), Departure::Flush) = (first, last, departure) {
                    self.announce(
                        view.epoch(),
                        view,
                        line.address + first as u64,
                        &line.bytes[first..=last],
                        None,
                        emit,
                    );
                }
                return self.write_back(line, policy, emit);
            }
            Request::BypassStore(GmAccess { access, view }, value) => {
                let bytes = &value.to_le_bytes()[..access.region.span() as usize];
                effect = xxh3_64_with_seed(bytes, access.region.start());
                self.announce(access.stamp, view, access.region.start(), bytes, None, emit);
                self.memory.update(access.region.start(), bytes, <[u8]>::copy_from_slice);
                emit(Event::Overwritten(access.region.start()..access.region.end()));
            }
            Request::Commit(_, store) => {
                let mut contents = &store.bytes[..];
                effect = store.atomic.map_or(0, |it| (it.operation as u64) << 8 | it.element as u64);
                if let ([GmAccess { access, view }], &[(address, bytes)]) = (&store.accesses[..], &store.pieces[..]) {
                    self.announce(access.stamp, view, address, &contents[..bytes], store.atomic, emit);
                }
                for &(address, bytes) in &store.pieces {
                    let incoming = contents.split_off(..bytes).unwrap_or_default();
                    self.memory.update(address, incoming, |current, incoming| match store.atomic {
                        Some(atomic) => atomic.combine(current, incoming),
                        None => current.copy_from_slice(incoming),
                    });
                    emit(Event::Overwritten(address..address + bytes as u64));
                }
            }
            _ => {}
        }
        for access in request.accesses() {
            let buffer = self.buffer_of(access.access.region.start());
            if matches!(request, Request::Commit(_, store) if store.unknown) {
                self.unknown.insert(buffer);
            }
            emit(Event::Accessed { buffer, access, fill: None, effect });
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
        if !current.is_empty() {
            policy.write_back(line, current);
        }
    }
}
