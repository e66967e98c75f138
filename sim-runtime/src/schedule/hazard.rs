//! Finds operations that touch the same bytes with nothing to order them.
//!
//! This is happens-before race detection with vector clocks (Lamport's order, Mattern's clocks), so the verdict is the
//! same however the work happened to be timed. A lane's operations are in order, so the latest read and write of each byte
//! stand for all earlier ones. It can miss a race between two host threads, which share a lane.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rangemap::RangeMap;
use sim_core::Footprint;

use super::clock::{Clock, Lane};
use crate::memory::AddressSpace;
use crate::{Address, Hazard, Operation, Use};

pub(super) struct EndedOperation {
    pub lane: Lane,
    pub stream: Option<u32>,
    /// Its place among all the program's requests.
    pub request: u64,
    pub operation: Operation,
    pub footprint: Footprint,
}

/// An operation that some bytes remember.
#[derive(PartialEq, Eq)]
struct Mark {
    /// Its place in its lane.
    place: u64,
    request: u64,
    stream: Option<u32>,
    operation: Operation,
}

#[derive(Default)]
struct LaneHistory {
    /// The place of its latest operation.
    latest: u64,
    /// The latest read of each byte, and the latest write.
    marks: [RangeMap<u64, Arc<Mark>>; 2],
}

/// Ended operations that something could still race with.
#[derive(Default)]
pub(super) struct History(BTreeMap<Lane, LaneHistory>);

impl History {
    /// Adds an operation that ran at `clock`, and gives its hazard with the latest conflicting one on each other lane.
    pub fn add(&mut self, ended: EndedOperation, clock: &Clock, memory: &AddressSpace) -> Vec<Hazard> {
        let EndedOperation { lane, stream, request, operation, footprint } = ended;
        let new = Arc::new(Mark { place: clock.get(lane), request, stream, operation });
        let unordered = self.0.iter().map(|(&lane, it)| (it, clock.get(lane))).filter(|(it, known)| it.latest > *known);
        let hazards = unordered.filter_map(|(other, known)| other.hazard(&new, &footprint, known, memory)).collect();
        let own = self.0.entry(lane).or_default();
        own.latest = new.place;
        for (marks, ranges) in own.marks.iter_mut().zip([footprint.read, footprint.written]) {
            marks.extend(ranges.into_iter().filter(|range| !range.is_empty()).map(|range| (range, new.clone())));
        }
        hazards
    }

    /// Forgets the lanes that have ended by `clock`, which all future work must come after.
    pub fn forget(&mut self, clock: &Clock) {
        self.0.retain(|&lane, history| history.latest > clock.get(lane));
    }
}

impl LaneHistory {
    /// The hazard of `new` with the latest operation after the place `known` that conflicts with it.
    fn hazard(&self, new: &Mark, footprint: &Footprint, known: u64, memory: &AddressSpace) -> Option<Hazard> {
        let conflicts = [(true, true), (true, false), (false, true)].into_iter().flat_map(|(old_writes, writes)| {
            let ranges = if writes { &footprint.written } else { &footprint.read };
            let marks = ranges.iter().flat_map(move |range| {
                let shared =
                    |(bytes, old): (&Range<u64>, _)| (bytes.start.max(range.start)..bytes.end.min(range.end), old);
                self.marks[usize::from(old_writes)].overlapping(range).map(shared)
            });
            marks.filter(|(shared, old): &(_, &Arc<Mark>)| old.place > known && !shared.is_empty()).filter_map(
                move |(shared, old)| {
                    Some((shared.clone(), memory.locate(Address(shared.start))?, [(&**old, old_writes), (new, writes)]))
                },
            )
        });
        let (shared, (start, allocation), mut uses) = conflicts.min_by_key(|(.., uses)| !uses[0].0.place)?;
        uses.sort_by_key(|(mark, _)| mark.request);
        let [first, second] =
            uses.map(|(it, writes)| Use { stream: it.stream, operation: it.operation.clone(), writes });
        let bytes = shared.start - start.0..(shared.end - start.0).min(allocation.bytes);
        Some(Hazard { first, second, allocation, bytes })
    }
}
