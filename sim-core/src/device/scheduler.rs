//! The timed scheduler: conservative parallel discrete-event simulation, with the latency of L2 as its lookahead.
//!
//! In each round the cores advance as far as they can alone, and then the port serves, in order of time and core, every
//! request that no core can still get ahead of. Nothing is ever undone, so threads change nothing but the wall time. One
//! run shows one timing, which the seed picks; the checker and the stepper answer for the others.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::num::NonZero;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::Device;
use super::blocks::Ending;
use super::launches::Finished;
use super::workers::Workers;
use crate::debug::Debugger;
use crate::launch::LaunchError;
use crate::observer::Observer;

/// How far cores may run ahead of the port. It bounds their outboxes, and the time between reports of progress.
const QUANTUM_CYCLES: u64 = 1 << 15;
/// A round with less work than this is not worth waking other threads for.
const LEAST_PARALLEL_WORK: Duration = Duration::from_micros(25);
/// Nor are fewer bytes than this worth another thread's copying.
const LEAST_BYTES_PER_THREAD: usize = 24 << 10;

impl Device {
    /// Simulates until a launch ends, and returns it. Returns `None` at `until`, or when no launch is left.
    pub fn advance(&mut self, until: u64, observer: &mut dyn Observer) -> Option<Finished> {
        self.launches.records_spans = observer.wants_spans();
        self.launches.runs_ahead = observer.debugger().is_none() && self.tap.is_none() && self.transcript.is_none();
        self.launches.set_pipelined(self.launches.runs_ahead && rayon::current_num_threads() > 1);
        let finished = self.run_rounds(until, observer);
        self.launches.set_pipelined(false);
        finished
    }

    fn run_rounds(&mut self, until: u64, observer: &mut dyn Observer) -> Option<Finished> {
        let (mut queue, workers) = (BinaryHeap::new(), Workers::default());
        while self.launches.finished.is_empty() {
            let next = self.slots.next_time().min(self.launches.next_arrival());
            if self.launches.running.is_empty() || until != u64::MAX && next >= until {
                self.now = if until == u64::MAX { self.now } else { self.now.max(until) };
                self.deliver_spans(observer);
                return None;
            } else if next == u64::MAX {
                self.tell_stuck(observer.debugger());
                self.end_stuck_launch();
                break;
            }
            if next / QUANTUM_CYCLES > self.now / QUANTUM_CYCLES {
                observer.progress(next);
                if observer.cancels() || self.interrupt.is_raised() {
                    self.end_launch(self.launches.running[0].id, next, Ending::Error(LaunchError::Cancelled));
                    break;
                }
            }
            self.now = self.now.max(next);
            if let Some(late) = self.launches.running.iter().find(|launch| launch.deadline() < next) {
                self.tell_stuck(observer.debugger());
                self.end_launch(late.id, late.deadline(), Ending::Timeout);
                break;
            }
            if self.launches.next_arrival() <= self.now {
                self.dispatch(self.now);
            }
            let limit = (self.now / QUANTUM_CYCLES + 2).saturating_mul(QUANTUM_CYCLES);
            if let Some(debugger) = observer.debugger() {
                self.advance_debugged(limit, debugger);
            } else {
                self.advance_cores(limit, &workers);
            }
            // The other threads have time for spans in the port's turn.
            self.deliver_spans(observer);
            self.serve_requests(until.saturating_sub(1), &mut queue, observer.debugger());
            self.land_stores(&workers);
        }
        self.deliver_spans(observer);
        self.launches.tell(observer);
        self.launches.finished.pop_front()
    }

    /// Those of blocks that have ended come before those of the next block on their core.
    fn deliver_spans(&mut self, observer: &mut dyn Observer) {
        if self.launches.records_spans {
            self.launches.deliver_spans(observer);
            self.slots.deliver_spans(observer);
        }
    }

    fn advance_cores(&mut self, until: u64, workers: &Workers) {
        let (count, gm) = (self.slots.runnable(until).count() as u32, self.port.gm());
        let threads = count.min(rayon::current_num_threads() as u32);
        if threads < 2 {
            return self.slots.runnable(until).for_each(|slot| slot.advance(gm, until));
        }
        // Working from both ends keeps most cores in the same host cache from round to round.
        let waiting = Mutex::new(self.slots.runnable(until));
        let work = |from_the_back: bool| {
            let next = || waiting.lock().ok().and_then(|mut it| if from_the_back { it.next_back() } else { it.next() });
            std::iter::from_fn(next).map(|slot| slot.advance(gm, until)).count() as u32
        };
        let (is_worth_sharing, pace) = (self.pace * count >= LEAST_PARALLEL_WORK, &mut self.pace);
        let mut own_part = || {
            let started = Instant::now();
            if let Some(each) = NonZero::new(work(false)).map(|advanced| started.elapsed() / advanced.get()) {
                *pace = (*pace * 7 + each) / 8;
            }
        };
        if !is_worth_sharing {
            return own_part();
        }
        workers.share(threads - 1, |helper| _ = work(helper % 2 == 0), own_part);
    }

    /// Copies the long stores that the port has served into GM.
    fn land_stores(&mut self, workers: &Workers) {
        let shares = self.port.bytes_in_flight() / LEAST_BYTES_PER_THREAD;
        if shares < 2 || rayon::current_num_threads() < 2 {
            return self.port.land();
        }
        self.port.land_by(|copies| {
            let waiting = Mutex::new(copies.into_iter());
            let work =
                || std::iter::from_fn(|| waiting.lock().ok()?.next()).for_each(|(to, from)| to.copy_from_slice(from));
            workers.share(shares.min(rayon::current_num_threads()) as u32 - 1, |_| work(), work);
        });
    }

    /// `queue` has a request's time above its slot, in one number, which compares without a branch.
    fn serve_requests(
        &mut self,
        limit: u64,
        queue: &mut BinaryHeap<Reverse<u128>>,
        mut debugger: Option<&mut dyn Debugger>,
    ) {
        let deadlines = self.launches.running.iter().map(|launch| launch.deadline());
        self.slots.begin_service(deadlines.fold(limit.min(self.launches.next_arrival()), u64::min));
        let entry = |at: u64, slot: usize| Reverse(u128::from(at) << 64 | slot as u128);
        queue.extend(self.slots.busy().iter().filter_map(|&slot| Some(entry(self.slots.due_request(slot)?, slot))));
        if queue.len() > 1 {
            let slots = queue.iter().map(|entry| &self.slots[entry.0 as usize]).filter(|slot| slot.trail.is_none());
            slots.for_each(|slot| slot.core().requests().iter().take(8).for_each(|sent| self.port.prefetch(&sent.1)));
        }
        while let Some(mut first) = queue.peek_mut() {
            let (at, slot) = ((first.0 >> 64) as u64, first.0 as usize);
            if !self.slots.is_due(at) || !self.launches.finished.is_empty() {
                break;
            }
            self.now = self.now.max(at);
            if let Some(trail) = self.slots[slot].trail.take() {
                self.serve_trail(slot, at, trail)
            } else if let Some(debugger) = debugger.as_deref_mut() {
                self.serve_debugged(slot, debugger)
            } else if let Some(tap) = self.tap.take() {
                self.serve_tapped(slot, tap)
            } else if self.transcript.is_none() {
                self.serve_without_landing(slot, 0)
            } else {
                self.serve_recorded(slot, 0)
            }
            match self.slots.due_request(slot) {
                Some(next) => *first = entry(next, slot),
                None => _ = PeekMut::pop(first),
            }
        }
        queue.clear();
    }
}
