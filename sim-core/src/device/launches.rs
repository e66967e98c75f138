//! A device's launches, from their submission until the caller and the observer have had their results.

use std::collections::VecDeque;

use super::running::Running;
use crate::checker::Footprint;
use crate::launch::{LaunchError, LaunchId};
use crate::observer::Observer;
use crate::report::Report;

/// A launch that has ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finished {
    /// Which one.
    pub id: LaunchId,
    /// When, on the device's clock, with its launch overhead.
    pub end_cycle: u64,
    /// What it did.
    pub result: Result<Report, LaunchError>,
    /// What it touched.
    pub footprint: Footprint,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Launches {
    /// Oldest first.
    pub running: Vec<Running>,
    pub finished: VecDeque<Finished>,
    pub records_spans: bool,
    /// Whether scalar units may run ahead of their stores, because nobody follows the requests one by one.
    pub runs_ahead: bool,
    /// Launches that have ended, until the observer has their last spans.
    unobserved: Vec<Running>,
    count: u64,
}

impl Launches {
    pub fn new_id(&mut self) -> LaunchId {
        self.count += 1;
        LaunchId(self.count)
    }

    #[inline]
    fn index_of(&self, id: LaunchId) -> usize {
        self.running.iter().take_while(|launch| launch.id < id).count()
    }

    /// The launch `id`, which is running.
    #[inline]
    pub fn get(&mut self, id: LaunchId) -> &mut Running {
        let index = self.index_of(id);
        &mut self.running[index]
    }

    /// The same, to read.
    pub fn find(&self, id: LaunchId) -> &Running {
        &self.running[self.index_of(id)]
    }

    pub fn set_pipelined(&mut self, is_pipelined: bool) {
        self.running.iter_mut().for_each(|launch| launch.checker.set_pipelined(is_pipelined));
    }

    /// When the next launch becomes due.
    pub fn next_arrival(&self) -> u64 {
        self.running.iter().filter_map(|launch| launch.not_before).min().unwrap_or(u64::MAX)
    }

    /// Ends the launch `id`, whose last core stopped at `at`.
    pub fn finish(&mut self, id: LaunchId, at: u64, result: Result<Report, LaunchError>) {
        let mut launch = self.running.remove(self.index_of(id));
        let end_cycle = at + (launch.overhead_us() * *launch.setup().product.clock_mhz) as u64;
        self.finished.push_back(Finished { id, end_cycle, result, footprint: launch.checker.take_footprint() });
        self.unobserved.extend(self.records_spans.then_some(launch));
    }

    pub fn deliver_spans(&mut self, observer: &mut dyn Observer) {
        for launch in self.running.iter_mut().filter(|launch| !launch.spans.is_empty()) {
            observer.take_spans(launch.id, &mut launch.spans);
        }
    }

    /// Tells `observer` of the launches that have ended.
    pub fn tell(&mut self, observer: &mut dyn Observer) {
        for launch in self.unobserved.drain(..) {
            observer.spans(launch.id, &launch.spans);
            observer.launch_ended(launch.id, &launch.checker.sites);
        }
    }
}
