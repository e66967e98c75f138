//! Why a launch took as long as it did.
//!
//! A [`Profiler`] watches the engine's spans. It adds each to a ledger of instructions and folds the critical path as
//! the run goes, so its memory does not grow with the run. At the end both are resolved to source lines.

mod advice;
mod ledger;
mod open;
mod path;
mod peaks;
mod recording;
mod summary;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use advice::{Advice, Evidence};
pub use ledger::{ActivityKind, ActivityKind as Doing, Arithmetic, CoreWork, Instruction, Location, Totals};
use open::{LentProfile, OpenProfile};
pub use peaks::{Peak, Resource};
pub use recording::{Event, Lane, Recording, Touch};
use serde::{Deserialize, Serialize};
use sim_core::product::Product;
use sim_core::report::{CoreName, Counters, Report};
use sim_core::{LaunchId, Observer, Sites, Span};
pub use summary::{Balance, CriticalPath, LineProfile, Stall};

/// The account of one launch. Only its summaries are serialised, and not the cores, instructions and events.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    /// The chain of instructions, flags and queues that set its time.
    pub path: CriticalPath,
    /// The user's source lines, those with the most critical cycles first.
    pub lines: Vec<LineProfile>,
    /// What the pipes waited for, the longest first.
    pub stalls: Vec<Stall>,
    /// How evenly each kind of core was loaded.
    pub balance: Vec<Balance>,
    /// What it used of the product's bandwidths and units.
    pub peaks: Vec<Peak>,
    /// The counters of all its cores, added up.
    pub counters: Counters,
    /// What could be changed, the most promising first.
    pub advice: Vec<Advice>,
    /// What each core moved and computed.
    #[serde(skip)]
    pub cores: BTreeMap<CoreName, CoreWork>,
    /// Every instruction that ran. Events refer to them by index.
    #[serde(skip)]
    pub instructions: Vec<Instruction>,
    /// The events that were kept for a timeline.
    #[serde(skip)]
    pub recording: Recording,
}

/// Watches a device, and gives a [`Profile`] for each launch.
pub struct Profiler {
    product: Arc<Product>,
    /// How many more events may be recorded, over all launches.
    room: usize,
    window: usize,
    running: BTreeMap<LaunchId, OpenProfile>,
    /// A long launch that runs alone is not among those. Another thread has its profile, and the room.
    lent: Option<(LaunchId, LentProfile)>,
    ended: BTreeMap<LaunchId, ClosedProfile>,
}

/// What is known of a launch that has ended, apart from its report.
#[derive(Default)]
struct ClosedProfile {
    instructions: Vec<Instruction>,
    cores: BTreeMap<CoreName, CoreWork>,
    last_core: Option<CoreName>,
    recording: Recording,
}

impl Profiler {
    /// A profiler for a device of `product`. It records the first `events` events for timelines.
    pub fn new(product: Arc<Product>, events: usize) -> Self {
        Self {
            product,
            room: events,
            lent: None,
            window: path::WINDOW,
            running: BTreeMap::new(),
            ended: BTreeMap::new(),
        }
    }

    /// The profile of the launch `id`, which has ended with `report`.
    pub fn take(&mut self, id: LaunchId, report: &Report) -> Profile {
        let closed = self.ended.remove(&id);
        self.explain(closed.unwrap_or_default(), report)
    }

    /// The same for the launch that was submitted last.
    pub fn take_last(&mut self, report: &Report) -> Profile {
        let closed = self.ended.pop_last().map(|(_, closed)| closed);
        self.explain(closed.unwrap_or_default(), report)
    }

    fn take_back(&mut self) {
        if let Some((launch, lent)) = self.lent.take() {
            let (open, room) = lent.finish();
            self.running.insert(launch, open);
            self.room = room;
        }
    }

    fn explain(
        &self,
        ClosedProfile { instructions, cores, last_core, recording }: ClosedProfile,
        report: &Report,
    ) -> Profile {
        let mut counters = Counters::default();
        report.cores.iter().for_each(|core| counters.add(&core.counters));
        let mut profile = Profile {
            path: CriticalPath::new(&instructions, last_core, report),
            lines: summary::lines(&instructions),
            stalls: summary::stalls(&instructions, report),
            balance: summary::balance(&self.product, report),
            peaks: peaks::measure(&self.product, report, &counters, &cores),
            counters,
            advice: Vec::new(),
            cores,
            instructions,
            recording,
        };
        if report.completed {
            profile.advice = advice::derive(&self.product, report, &profile);
        }
        profile
    }
}

impl Observer for Profiler {
    fn wants_spans(&self) -> bool {
        true
    }

    fn spans(&mut self, launch: LaunchId, spans: &[Span]) {
        self.take_back();
        // A launch that is run again with values starts afresh.
        self.room += self.ended.remove(&launch).map_or(0, |first_try| first_try.recording.events.len());
        let open = self.running.entry(launch).or_insert_with(|| OpenProfile::new(&self.product, self.window));
        open.add(spans, &mut self.room);
    }

    fn take_spans(&mut self, launch: LaunchId, spans: &mut Vec<Span>) {
        if let Some((_, lent)) = self.lent.as_mut().filter(|lent| lent.0 == launch) {
            return lent.take(spans);
        }
        self.spans(launch, spans);
        spans.clear();
        if self.running.len() == 1 && self.running[&launch].is_worth_lending() {
            self.lent = self.running.pop_first().map(|(id, open)| (id, LentProfile::new(open, self.room)));
        }
    }

    fn launch_ended(&mut self, launch: LaunchId, sites: &Sites) {
        self.take_back();
        let Some(OpenProfile { ledger, path, recorder, .. }) = self.running.remove(&launch) else { return };
        let (last_core, segment) = path.finish();
        let (instructions, cores) = ledger.close(sites, &segment.cycles);
        self.ended.insert(
            launch,
            ClosedProfile { instructions, cores, last_core, recording: recorder.finish(&segment.events) },
        );
    }
}

/// `part / whole`, or 0 if there is no whole.
pub fn share(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}
