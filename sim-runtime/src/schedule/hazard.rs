//! Finds operations that touch the same bytes with nothing to order them.
//!
//! This is happens-before race detection with vector clocks (Lamport's order, Mattern's clocks), so the verdict is the
//! same however the work happened to be timed. It can miss a race between two host threads, which share a lane, and
//! one with an operation that is more than `HISTORY` places back on its lane.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use sim_core::Footprint;

use super::clock::{Clock, Lane};
use crate::memory::AddressSpace;
use crate::{Address, Hazard, Operation, Use};

/// How many unsynchronised operations of one lane are remembered, which bounds the cost of each check.
const HISTORY: usize = 4096;

pub(super) struct EndedOperation {
    pub lane: Lane,
    pub stream: Option<u32>,
    /// Its place among all the program's requests.
    pub request: u64,
    pub operation: Operation,
    pub footprint: Footprint,
}

/// Ended operations that something could still race with, each under its place in its lane.
#[derive(Default)]
pub(super) struct History(BTreeMap<Lane, VecDeque<(u64, EndedOperation)>>);

impl History {
    /// Adds an operation that ran at `clock`, and gives its hazard with the latest conflicting one on each other lane.
    pub fn add(&mut self, record: EndedOperation, clock: &Clock, memory: &AddressSpace) -> Vec<Hazard> {
        let conflicts = self.0.iter().filter_map(|(&lane, records)| {
            let unordered = records.iter().rev().take_while(|(place, _)| *place > clock.get(lane));
            unordered.filter_map(|(_, other)| hazard(other, &record, memory)).next()
        });
        let hazards = conflicts.collect();
        let records = self.0.entry(record.lane).or_default();
        if records.len() == HISTORY {
            records.pop_front();
        }
        records.push_back((clock.get(record.lane), record));
        hazards
    }

    /// Forgets what comes before `clock`, which all future work must come after.
    pub fn forget(&mut self, clock: &Clock) {
        self.0.retain(|&lane, records| {
            records.drain(..records.partition_point(|(place, _)| *place <= clock.get(lane)));
            !records.is_empty()
        });
    }
}

fn hazard(one: &EndedOperation, other: &EndedOperation, memory: &AddressSpace) -> Option<Hazard> {
    let (first, second) = if one.request < other.request { (one, other) } else { (other, one) };
    [(true, true), (true, false), (false, true)].into_iter().find_map(|(first_writes, second_writes)| {
        let shared = first_overlap(first.ranges(first_writes), second.ranges(second_writes))?;
        let (start, allocation) = memory.locate(Address(shared.start))?;
        let bytes = shared.start - start.0..(shared.end - start.0).min(allocation.bytes);
        Some(Hazard { first: first.as_use(first_writes), second: second.as_use(second_writes), allocation, bytes })
    })
}

impl EndedOperation {
    fn ranges(&self, written: bool) -> &[Range<u64>] {
        if written { &self.footprint.written } else { &self.footprint.read }
    }

    fn as_use(&self, writes: bool) -> Use {
        Use { stream: self.stream, operation: self.operation.clone(), writes }
    }
}

fn first_overlap(some: &[Range<u64>], others: &[Range<u64>]) -> Option<Range<u64>> {
    some.iter().find_map(|range| {
        let other = others.get(others.partition_point(|other| other.end <= range.start))?;
        Some(range.start.max(other.start)..range.end.min(other.end)).filter(|shared| !shared.is_empty())
    })
}
