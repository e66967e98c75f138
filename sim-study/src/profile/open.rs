//! The profile of a launch that is under way. That of a long one is kept by another thread.

use std::mem;

use sim_core::Span;
use sim_core::pipeline::{Pipeline, Stage};
use sim_core::product::Product;

use super::ledger::Ledger;
use super::path::PathFinder;
use super::recording::Recorder;

const BATCH_SPANS: usize = 1024;

pub(super) struct OpenProfile {
    pub ledger: Ledger,
    pub path: PathFinder,
    pub recorder: Recorder,
    spans: usize,
}

/// The cores' own lists, since copying spans would take as long as adding them up.
#[derive(Default)]
struct Batch {
    full: Vec<Vec<Span>>,
    empty: Vec<Vec<Span>>,
    spans: usize,
}

/// With how many more events may be recorded.
struct Keeper(OpenProfile, usize);

pub(super) struct LentProfile(Pipeline<Keeper, Batch>);

impl OpenProfile {
    pub fn new(product: &Product, window: usize) -> Self {
        Self { ledger: Ledger::new(product), path: PathFinder::new(window), recorder: Recorder::default(), spans: 0 }
    }

    /// `room` is how many more events may be recorded.
    pub fn add(&mut self, spans: &[Span], room: &mut usize) {
        for span in spans {
            let instruction = self.ledger.enter(span);
            let event = self.recorder.record(span, instruction, room);
            self.path.add(span, instruction, event);
        }
        self.spans += spans.len();
    }

    pub fn is_worth_lending(&self) -> bool {
        self.spans >= 4 * BATCH_SPANS && rayon::current_num_threads() > 1
    }
}

impl Stage for Keeper {
    type Batch = Batch;

    fn work(&mut self, batch: &mut Batch) {
        batch.empty.clear();
        for mut spans in batch.full.drain(..) {
            self.0.add(&spans, &mut self.1);
            spans.clear();
            batch.empty.push(spans);
        }
        batch.spans = 0;
    }
}

impl LentProfile {
    pub fn new(open: OpenProfile, room: usize) -> Self {
        Self(Pipeline::new(Keeper(open, room)))
    }

    /// Swaps `spans` for an empty list.
    pub fn take(&mut self, spans: &mut Vec<Span>) {
        let batch = &mut self.0.open;
        batch.spans += spans.len();
        let empty = batch.empty.pop().unwrap_or_else(|| Vec::with_capacity(spans.len()));
        batch.full.push(mem::replace(spans, empty));
        if batch.spans >= BATCH_SPANS {
            self.0.send();
        }
    }

    /// Gives back the profile, and the room that is left.
    pub fn finish(self) -> (OpenProfile, usize) {
        let (Keeper(open, room), _) = self.0.finish();
        (open, room)
    }
}
