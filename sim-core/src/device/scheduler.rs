//! The timed scheduler. In each round the cores advance as far as they can alone, and then the port serves, in order
//! of time and core, every request that no core can still get ahead of. Threads change nothing but the wall time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::num::NonZero;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::blocks::Ending;
use super::crew::Crew;
use super::spans::Batches;
use super::{Device, Finished, Slot};
use crate::Observer;

/// How far cores may run ahead of the port. It bounds their outboxes, and the time between reports of progress.
const QUANTUM_CYCLES: u64 = 1 << 15;
/// A round with less work than this is not worth waking other threads for.
const LEAST_PARALLEL_WORK: Duration = Duration::from_micros(25);

/// How long it has lately taken to advance one core.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pace(Duration);

impl Device {
    /// Simulates until a launch ends, and returns it. Returns `None` at `until`, or when no launch is left.
    pub fn advance(&mut self, until: u64, observer: &mut dyn Observer) -> Option<Finished> {
        self.records_spans = observer.wants_spans();
        let (mut queue, mut batches, crew) = (BinaryHeap::new(), Batches::default(), Crew::default());
        while self.finished.is_empty() {
            let next = self.next_time();
            if self.launches.is_empty() || until != u64::MAX && next >= until {
                self.now = if until == u64::MAX { self.now } else { self.now.max(until) };
                batches.deliver(observer);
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
            let limit = (self.now / QUANTUM_CYCLES + 2).saturating_mul(QUANTUM_CYCLES);
            self.advance_cores(limit, &crew, || batches.deliver(observer));
            self.serve_requests(until.saturating_sub(1), &mut queue);
            if self.records_spans {
                self.collect_spans(&mut batches);
            }
        }
        batches.deliver(observer);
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

    /// Lets the cores run, and does `meanwhile` on this thread.
    fn advance_cores(&mut self, until: u64, crew: &Crew, meanwhile: impl FnOnce()) {
        let (first, last) = (self.busy.first().copied().unwrap_or(0), self.busy.last().copied().unwrap_or(0));
        let (slots, shared) = (&mut self.slots[first..=last], &self.shared);
        let is_runnable = |slot: &&mut Slot| slot.runnable_from < until;
        let count = slots.iter_mut().filter(is_runnable).count() as u32;
        let threads = count.min(rayon::current_num_threads() as u32);
        if threads < 2 {
            meanwhile();
            return slots.iter_mut().filter(is_runnable).for_each(|slot| slot.advance(shared, until));
        }
        // Working from both ends keeps most cores in the same host cache from round to round.
        let waiting = Mutex::new(slots.iter_mut().filter(is_runnable));
        let work = |from_the_back: bool| {
            let next = || waiting.lock().ok().and_then(|mut it| if from_the_back { it.next_back() } else { it.next() });
            std::iter::from_fn(next).map(|slot| slot.advance(shared, until)).count() as u32
        };
        let (is_worth_sharing, pace) = (self.pace.0 * count >= LEAST_PARALLEL_WORK, &mut self.pace.0);
        let own_part = || {
            meanwhile();
            let started = Instant::now();
            if let Some(each) = NonZero::new(work(false)).map(|advanced| started.elapsed() / advanced.get()) {
                *pace = (*pace * 7 + each) / 8;
            }
        };
        if !is_worth_sharing {
            return own_part();
        }
        crew.share(threads - 1, |helper| _ = work(helper % 2 == 0), own_part);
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
}
