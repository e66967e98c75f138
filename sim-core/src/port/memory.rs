//! Moves the bytes of GM.

use std::collections::BTreeSet;

use sim_cache::{CacheLine, GlobalMemory, Policy, Region};

use super::event::Event;
use super::request::{GmAccess, Request};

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
        match request {
            Request::Touched(access, fill) => {
                return emit(Event::Accessed {
                    buffer: self.buffer_of(access.access.region.start()),
                    access,
                    fill: Some(fill),
                });
            }
            &Request::Flushed { line, ref view, origin } => {
                return emit(Event::Flushed { buffer: self.buffer_of(line), line, view, origin });
            }
            // The access that missed is told of when it is tried again and hits.
            Request::Fill(_) => return,
            Request::WriteBack(_, line) => return self.write_back(line, policy, emit),
            Request::BypassStore(GmAccess { access, .. }, value) => {
                let bytes = &value.to_le_bytes()[..access.region.span() as usize];
                self.memory.update(access.region.start(), bytes, <[u8]>::copy_from_slice);
                emit(Event::Overwritten(access.region.start()..access.region.end()));
            }
            Request::Commit(_, store) => {
                let mut contents = &store.bytes[..];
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
            emit(Event::Accessed { buffer, access, fill: None });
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
