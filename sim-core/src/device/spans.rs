//! Carries spans from the cores to the observer, which takes them while the cores run on.

use std::mem;

use crate::launch::LaunchId;
use crate::observer::{Observer, Span};

#[derive(Default)]
pub(super) struct Batches {
    full: Vec<(LaunchId, Vec<Span>)>,
    empty: Vec<Vec<Span>>,
}

impl Batches {
    pub fn take_from(&mut self, launch: LaunchId, spans: &mut Vec<Span>) {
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
