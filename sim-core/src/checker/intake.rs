//! Sends each access to the records or to the backlog, and decides when there is a backlog.

use std::ops::Range;

use sim_cache::hazard::{AccessKind, Fill, NewAccess};
use sim_cache::order::{Stamp, View};
use sim_isa::plan::Atomic;

use super::Checker;
use super::backlog::{BATCH_ACCESSES, Backlog};
use crate::port::{GmAccess, Hits};

impl Checker {
    /// Lets other threads check accesses from now on, or no longer.
    pub fn set_pipelined(&mut self, is_pipelined: bool) {
        self.catch_up();
        self.is_pipelined = is_pipelined;
    }

    /// Brings the records and the log up to date.
    #[inline]
    pub fn catch_up(&mut self) {
        self.accesses_in_a_row = 0;
        if self.backlog.is_some() {
            self.finish_backlog();
        }
    }

    #[cold]
    fn finish_backlog(&mut self) {
        let Some((records, batches)) = self.backlog.take().map(Backlog::finish) else { return };
        self.records = Some(records);
        batches.iter().flat_map(|batch| &batch.hazards).for_each(|hazards| self.note_hazards(hazards));
    }

    /// A DMA write `keeps` the bytes that hold its values already.
    #[inline]
    pub(super) fn add_access(
        &mut self,
        buffer: u64,
        access: &GmAccess,
        fill: Option<&Fill>,
        effect: u64,
        keeps: &dyn Fn(Range<u64>) -> bool,
    ) {
        let GmAccess { access: own, view } = access;
        if own.kind.writes() && !self.written.contains(&buffer) {
            self.written.insert(buffer);
        }
        let needs_values = own.kind == AccessKind::Write;
        match &mut self.backlog {
            Some(backlog) if !needs_values || backlog.open.has_values_of(own.stamp) => {
                backlog.open.add_access(buffer, access, fill, effect);
            }
            _ => {
                if self.backlog.is_some() {
                    self.catch_up();
                }
                self.record(buffer, NewAccess { access: *own, view, fill, effect, is_indifferent: keeps });
            }
        }
        self.pass_on();
    }

    #[inline]
    pub(super) fn add_change(
        &mut self,
        stamp: Stamp,
        view: &View,
        address: u64,
        values: [&[u8]; 2],
        atomic: Option<Atomic>,
    ) {
        if let Some(backlog) = &mut self.backlog {
            backlog.open.add_change(stamp, view, address, values, atomic);
        } else if let Some(records) = &mut self.records {
            records.journal.add(stamp, view, address, values, atomic);
        }
    }

    pub(super) fn add_hits(&mut self, hits: Hits) {
        self.written.extend(hits.stores.chunk_by(|one, next| one.buffer == next.buffer).map(|same| same[0].buffer));
        match &mut self.backlog {
            Some(backlog) => backlog.open.add_hits(hits),
            None => hits.accesses().for_each(|(buffer, new)| self.record(buffer, new)),
        }
        self.pass_on();
    }

    fn record(&mut self, buffer: u64, new: NewAccess) {
        self.records.iter_mut().for_each(|records| records.add(buffer, new, &mut self.found));
        if !self.found.is_empty() {
            let mut found = std::mem::take(&mut self.found);
            self.note_hazards(&found);
            found.clear();
            self.found = found;
        }
        self.accesses_in_a_row += 1;
    }

    /// Sends a batch that is full, or begins a backlog if one would have been.
    #[inline]
    fn pass_on(&mut self) {
        match &mut self.backlog {
            Some(backlog) if backlog.open.is_full() => {
                backlog.send();
                std::mem::take(&mut backlog.open.hazards).iter().for_each(|hazards| self.note_hazards(hazards));
            }
            None if self.is_pipelined && self.accesses_in_a_row >= BATCH_ACCESSES => {
                self.backlog = self.records.take().map(Backlog::new);
            }
            _ => {}
        }
    }

    /// Drops the records. Those of a long launch are many, and another thread can free them.
    pub(super) fn forget_records(&mut self) {
        if let Some(records) = self.records.take().filter(|it| self.is_pipelined && it.is_large()) {
            rayon::spawn(move || drop(records));
        }
    }
}
