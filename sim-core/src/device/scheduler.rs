//! The timed scheduler. In each round the cores advance as far as they can alone, and then the port serves, in order
//! of time and core, every request that no core can still get ahead of. Threads change nothing but the wall time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::blocks::Ending;
use super::{Device, Finished, Slot};
use crate::Observer;

/// How far cores may run ahead of the port. It bounds their outboxes, and the time between reports of progress.
const QUANTUM_CYCLES: u64 = 1 << 15;
/// A round with less work than this is not worth waking other threads for.
const LEAST_PARALLEL_WORK: Duration = Duration::from_micros(25);
/// The observer gets spans from a core that holds this many, which are few enough to be still in the host's cache.
const SPANS_PER_DELIVERY: usize = 64;

/// How long it has lately taken to advance one core.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pace(Duration);

impl Device {
    /// Simulates until a launch ends, and returns it. Returns `None` at `until`, or when no launch is left.
    pub fn advance(&mut self, until: u64, observer: &mut dyn Observer) -> Option<Finished> {
        self.records_spans = observer.wants_spans();
        let mut queue = BinaryHeap::new();
        while self.finished.is_empty() {
            let next = self.next_time();
            if self.launches.is_empty() || until != u64::MAX && next >= until {
                self.now = if until == u64::MAX { self.now } else { self.now.max(until) };
                return None;
            } else if next == u64::MAX {
                self.end_stuck_launch();
                break;
            }
            if next / QUANTUM_CYCLES > self.now / QUANTUM_CYCLES {
                observer.progress(next);
            }
            self.now = self.now.max(next);
            if let Some(late) = self.launches.iter().position(|launch| launch.deadline() < next) {
                self.end_launch(late, self.launches[late].deadline(), Ending::Timeout);
                break;
            }
            if self.next_arrival() <= self.now {
                self.dispatch(self.now);
            }
            self.advance_cores((self.now / QUANTUM_CYCLES + 2).saturating_mul(QUANTUM_CYCLES));
            self.serve_requests(until.saturating_sub(1), &mut queue);
            if self.records_spans {
                self.deliver_spans(observer);
            }
        }
        for launch in self.unobserved.drain(..) {
            observer.spans(launch.id, &launch.spans);
            observer.launch_ended(launch.id, &launch.sites);
        }
        self.finished.pop_front()
    }

    /// When the next launch becomes due.
    fn next_arrival(&self) -> u64 {
        self.launches.iter().filter_map(|launch| launch.not_before).min().unwrap_or(u64::MAX)
    }

    /// The time of the earliest thing that can happen.
    fn next_time(&self) -> u64 {
        let of_slot = |slot: &Slot| slot.next_event.min(slot.first_request);
        self.busy.iter().map(|&slot| of_slot(&self.slots[slot])).fold(self.next_arrival(), u64::min)
    }

    /// Nothing can happen any more, so the oldest launch that holds a core is deadlocked.
    pub(super) fn end_stuck_launch(&mut self) {
        let launch = self.busy.iter().map(|&slot| self.launch_index(slot)).min().unwrap_or(0);
        self.end_launch(launch, self.now, Ending::Deadlock);
    }

    fn advance_cores(&mut self, until: u64) {
        let (first, last) = (self.busy.first().copied().unwrap_or(0), self.busy.last().copied().unwrap_or(0));
        let (slots, shared) = (&mut self.slots[first..=last], &self.shared);
        let is_runnable = |slot: &&mut Slot| slot.runnable_from < until;
        let count = slots.iter_mut().filter(is_runnable).count() as u32;
        if count < 2 || rayon::current_num_threads() == 1 {
            return slots.iter_mut().filter(is_runnable).for_each(|slot| slot.advance(shared, until));
        }
        let started = Instant::now();
        let mut threads = 1;
        if self.pace.0 * count < LEAST_PARALLEL_WORK {
            slots.iter_mut().filter(is_runnable).for_each(|slot| slot.advance(shared, until));
        } else {
            threads = count.min(rayon::current_num_threads() as u32);
            let runnable: Vec<_> = slots.iter_mut().filter(is_runnable).collect();
            runnable.into_par_iter().with_max_len(1).for_each(|slot| slot.advance(shared, until));
        }
        self.pace.0 = (self.pace.0 * 7 + started.elapsed() * threads / count) / 8;
    }

    fn serve_requests(&mut self, limit: u64, queue: &mut BinaryHeap<Reverse<(u64, usize)>>) {
        let limit = self.launches.iter().map(|launch| launch.deadline()).fold(limit.min(self.next_arrival()), u64::min);
        self.service_limit = self.busy.iter().map(|&slot| self.slots[slot].next_event).fold(limit, u64::min);
        let heads = self.busy.iter().map(|&slot| (self.slots[slot].first_request, slot));
        queue.extend(heads.filter(|head| head.0 <= self.service_limit).map(Reverse));
        while let Some(Reverse((at, slot))) = queue.pop() {
            if at > self.service_limit || !self.finished.is_empty() {
                break;
            }
            self.now = self.now.max(at);
            self.serve(slot, 0);
            if self.slots[slot].first_request <= self.service_limit {
                queue.push(Reverse((self.slots[slot].first_request, slot)));
            }
        }
        queue.clear();
    }

    fn deliver_spans(&mut self, observer: &mut dyn Observer) {
        for launch in self.launches.iter_mut().filter(|launch| !launch.spans.is_empty()) {
            observer.spans(launch.id, &launch.spans);
            launch.spans.clear();
        }
        for &slot in self.busy.iter() {
            if self.slots[slot].spans_held >= SPANS_PER_DELIVERY {
                let launch = self.launch_index(slot);
                self.slots[slot].spans_held = 0;
                let id = self.launches[launch].id;
                self.launches[launch]
                    .hand_over_spans(self.slots[slot].core_mut(), |_, spans| observer.spans(id, spans));
            }
        }
    }
}
