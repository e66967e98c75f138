//! Carries spans from the cores to the observer, which takes them while the cores run on.

use std::mem;

use super::Device;
use crate::{LaunchId, Observer, Span};

/// A core gives up its spans when it holds this many, which are few enough to be still in the host's cache.
const SPANS_PER_BATCH: usize = 64;

#[derive(Default)]
pub(super) struct Batches {
    full: Vec<(LaunchId, Vec<Span>)>,
    empty: Vec<Vec<Span>>,
}

impl Batches {
    fn take_from(&mut self, launch: LaunchId, spans: &mut Vec<Span>) {
        self.full.push((launch, mem::replace(spans, self.empty.pop().unwrap_or_default())));
    }

    pub fn deliver(&mut self, observer: &mut dyn Observer) {
        for (launch, mut spans) in self.full.drain(..) {
            observer.spans(launch, &spans);
            spans.clear();
            self.empty.push(spans);
        }
    }
}

impl Device {
    pub(super) fn collect_spans(&mut self, batches: &mut Batches) {
        for launch in self.launches.iter_mut().filter(|launch| !launch.spans.is_empty()) {
            batches.take_from(launch.id, &mut launch.spans);
        }
        for &slot in &self.busy {
            let slot = &mut self.slots[slot];
            if slot.spans_held >= SPANS_PER_BATCH {
                let launch = slot.launch;
                slot.spans_held = 0;
                slot.core_mut().back.timeline.spans.iter_mut().for_each(|spans| batches.take_from(launch, spans));
            }
        }
    }
}
