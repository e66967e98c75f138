//! Why a launch took as long as it did.
//!
//! A [`Profiler`] watches the engine's spans. It adds each to a ledger of instructions and folds the critical path as
//! the run goes, so its memory does not grow with the run. At the end both are resolved to source lines.

mod advice;
mod ledger;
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
    ended: BTreeMap<LaunchId, ClosedProfile>,
}

/// What is known of a launch that is under way.
struct OpenProfile {
    ledger: ledger::Ledger,
    path: path::PathFinder,
    recorder: recording::Recorder,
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
        Self { product, room: events, window: path::WINDOW, running: BTreeMap::new(), ended: BTreeMap::new() }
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
        // A launch that is run again with values starts afresh.
        self.room += self.ended.remove(&launch).map_or(0, |first_try| first_try.recording.events.len());
        let open = self.running.entry(launch).or_insert_with(|| OpenProfile {
            ledger: ledger::Ledger::new(&self.product),
            path: path::PathFinder::new(self.window),
            recorder: recording::Recorder::default(),
        });
        for span in spans {
            let instruction = open.ledger.enter(span);
            let event = open.recorder.record(span, instruction, &mut self.room);
            open.path.add(span, instruction, event);
        }
        open.path.fold_if_due();
    }

    fn launch_ended(&mut self, launch: LaunchId, sites: &Sites) {
        let Some(OpenProfile { ledger, path, recorder }) = self.running.remove(&launch) else { return };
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
