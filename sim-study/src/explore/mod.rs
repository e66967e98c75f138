//! Lists the final states of memory that a racy kernel can reach, by search or by sampling.

mod contention;
mod sample;
mod schedule;
mod search;

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

pub use sample::sample;
pub use schedule::{Replay, ReplayError, Schedule, StoryStep, StoryStep as Step};
pub use search::search;
use sim_cache::GlobalMemory;
use sim_core::report::{Finding, Report, Violation};
use sim_core::{Device, Launch, LaunchError};

/// What to explore.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// A device with its memory filled.
    pub device: &'a Device,
    /// The launches, which run one after another.
    pub launches: &'a [Launch],
    /// The addresses whose bytes make up an outcome. Each range lies in one allocation.
    pub observed: &'a [Range<u64>],
}

impl Subject<'_> {
    fn observe(&self, memory: &GlobalMemory) -> Vec<Vec<u8>> {
        let bytes =
            |range: &Range<u64>| memory.bytes(range.start, range.end - range.start).unwrap_or_default().to_vec();
        self.observed.iter().map(bytes).collect()
    }
}

/// Runs `launches` in order, up to the first that does not complete.
pub(crate) fn run_all(device: &mut Device, launches: &[Launch]) -> Result<Vec<Report>, LaunchError> {
    let mut reports: Vec<Report> = Vec::new();
    for launch in launches {
        if reports.last().is_none_or(|report| report.completed) {
            reports.push(device.run(launch)?);
        }
    }
    Ok(reports)
}

/// The limits of a search, and the freedom that it gives the caches.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Whether a dirty line may leave its cache at any moment.
    pub evict_anytime: bool,
    /// How long it may take.
    pub time: Duration,
    /// By how much the process may grow.
    pub memory_bytes: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { evict_anytime: false, time: Duration::from_secs(60), memory_bytes: 2 << 30 }
    }
}

/// How far a search or a sampling has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Distinct states seen, or runs made.
    pub states: u64,
    /// Distinct outcomes found.
    pub outcomes: usize,
}

/// One final state.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The contents of each observed range.
    pub contents: Vec<Vec<u8>>,
    /// One way to reach it.
    pub schedule: Schedule,
    /// How many runs ended in it; for a search, how many final states of the whole memory.
    pub count: u64,
    /// Whether the launches ran to their end on that way.
    pub completed: bool,
    /// The addresses whose newest value a write-back erased on that way.
    pub lost: Vec<Range<u64>>,
    /// The contested accesses on that way. A sampled run has none.
    pub story: Vec<StoryStep>,
}

/// A reason why outcomes may be missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Caveat {
    /// Timings were sampled and not searched.
    Sampled,
    /// The search ran out of time.
    OutOfTime,
    /// It ran out of memory.
    OutOfMemory,
    /// Pipes race, and the search does not branch inside a core.
    PipeRace,
    /// A copy of several lines races, and the search moves each copy whole.
    TornCopy,
    /// A fault or the cycle limit stopped the launch, at a moment that the search does not vary.
    Stopped,
    /// Blocks inherit each other's caches, and the search does not vary which block follows which.
    InheritedCaches,
    /// The kernel can read the clock.
    ReadsClock,
}

/// The result of a search or a sampling.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exploration {
    /// From a search, by contents; from a sampling, the commonest first.
    pub outcomes: Vec<Outcome>,
    /// The findings of a timed run, and any others met on the way to an outcome.
    pub findings: Vec<Finding>,
    /// The violations of a timed run.
    pub violations: Vec<Violation>,
    /// The kernels in which the checker reached one of its limits.
    pub unchecked: BTreeSet<String>,
    /// Empty if the outcomes are all that there are.
    pub caveats: Vec<Caveat>,
    /// Distinct states seen, or runs made.
    pub states: u64,
    /// The addresses at which the order of accesses was varied.
    pub contested: Vec<Range<u64>>,
    /// From a sampling: addresses, with the number of runs in which a write-back erased them.
    pub losses: Vec<(Range<u64>, u64)>,
}

impl Exploration {
    /// Whether no legal timing gives any other outcome.
    pub fn is_exhaustive(&self) -> bool {
        self.caveats.is_empty()
    }
}

/// The addresses that any of `reports` lost, sorted and apart.
fn lost_in(reports: &[Report]) -> Vec<Range<u64>> {
    let mut lost = reports.iter().flat_map(|report| report.lost.iter().cloned()).collect();
    sim_cache::merge_ranges(&mut lost, 0);
    lost
}

/// The kernels of `reports` in which the checker reached one of its limits.
pub(crate) fn unchecked_in(reports: &[Report]) -> BTreeSet<String> {
    reports.iter().filter(|report| report.history_trimmed).map(|report| report.kernel.clone()).collect()
}

pub(crate) fn violations_in(reports: &[Report]) -> Vec<Violation> {
    reports.iter().flat_map(|report| report.violations.iter().cloned()).collect()
}

/// Adds the findings of `reports` whose causes are not in `findings` yet.
fn add_findings<'a>(findings: &mut Vec<Finding>, reports: impl IntoIterator<Item = &'a Report>) {
    let cause = |finding: &Finding| {
        let parties = finding.parties.iter().take(2).filter_map(|party| party.location());
        let mut lines: Vec<_> = parties.map(|frame| (frame.file.clone(), frame.line)).collect();
        lines.sort();
        (finding.kind, finding.severity, lines)
    };
    for report in reports {
        let known: Vec<_> = findings.iter().map(cause).collect();
        findings.extend(report.findings.iter().filter(|finding| !known.contains(&cause(finding))).cloned());
    }
    findings.sort_by_key(|finding| finding.severity);
}
