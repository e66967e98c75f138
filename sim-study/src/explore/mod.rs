//! Lists the final states of memory that a racy kernel can reach, by counting, by search or by sampling.

#[doc(hidden)]
pub mod census;
mod contention;
mod count;
mod sample;
mod schedule;
mod search;

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use census::{Census, Obstacle, Reach, Wanted};
pub use sample::sample;
pub use schedule::{Replay, ReplayError, Schedule, StoryStep, StoryStep as Step};
use sim_cache::GlobalMemory;
use sim_core::report::{Finding, FindingKind, Report, Violation};
use sim_core::{Device, Launch, LaunchError};
use sim_isa::table;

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

    /// The outcome that `schedule` leads to, with the reports on the way.
    fn tell(&self, schedule: Schedule, with_story: bool) -> Result<(Outcome, Vec<Report>), LaunchError> {
        let Replay { device, reports, story, .. } = schedule.follow(self.device, self.launches, with_story)?;
        let (contents, completed) = (self.observe(device.memory()), reports.iter().all(|report| report.completed));
        Ok((Outcome { contents, schedule, count: 1, completed, lost: lost_in(&reports), story }, reports))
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
    /// Whether to count the outcomes where that is possible, and search only otherwise.
    #[doc(hidden)]
    pub counts: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { evict_anytime: false, time: Duration::from_secs(60), memory_bytes: 2 << 30, counts: true }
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
    /// How many runs ended in it; for a search, how many final states of the whole memory were met.
    pub count: u64,
    /// Whether the launches ran to their end on that way.
    pub completed: bool,
    /// The addresses whose newest value a write-back erased on that way.
    pub lost: Vec<Range<u64>>,
    /// The contested accesses on that way. In a long list, only the first outcomes have them.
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
    /// Lines constrain each other, and are too many to be counted together.
    Coupled,
}

/// The result of a search or a sampling.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exploration {
    /// From a search, by contents: all up to 4,096, and a varied sample of more. From a sampling, the commonest first.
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
    #[doc(hidden)]
    pub census: Census,
}

impl Exploration {
    /// Whether no legal timing gives an outcome that was not counted.
    pub fn is_exhaustive(&self) -> bool {
        self.caveats.is_empty()
    }

    /// Whether `outcomes` holds every one of those.
    pub fn is_listed_whole(&self) -> bool {
        self.is_exhaustive() && self.census.total == self.outcomes.len().into()
    }
}

/// What counting or searching has found.
struct Survey {
    /// By contents.
    told: Vec<(Outcome, Vec<Report>)>,
    caveats: BTreeSet<Caveat>,
    states: u64,
    contested: Vec<Range<u64>>,
    /// Whether a copy of more than one line met another access.
    has_wide_copy: bool,
    census: Census,
}

/// Finds every final state of the observed bytes, or as many as `settings` leave time and memory for.
pub fn search(
    subject: Subject,
    settings: Settings,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Exploration, LaunchError> {
    search_for(subject, settings, &[], on_progress)
}

/// The same, and tells whether some final state has all that is `wanted`.
#[doc(hidden)]
pub fn search_for(
    subject: Subject,
    settings: Settings,
    wanted: &[Wanted],
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Exploration, LaunchError> {
    let mut checked = subject.device.clone();
    (checked.options_mut().checks, checked.options_mut().timing_only) = (true, false);
    let (mut findings, timed) = (Vec::new(), run_all(&mut checked.clone(), subject.launches)?);
    add_findings(&mut findings, &timed);

    let (subject, started) = (Subject { device: &checked, ..subject }, Instant::now());
    let counted = settings.counts.then(|| match settings.evict_anytime {
        true => Err(Obstacle::Freedom),
        // The search needs some of the time if this fails.
        false => count::count(subject, wanted, started + settings.time.mul_f64(0.75).min(Duration::from_secs(1 << 30))),
    });
    let Survey { told, mut caveats, states, contested, has_wide_copy, mut census } = match counted {
        Some(Ok(survey)) => survey,
        failed => {
            let mut survey = search::search(subject, settings, wanted, started, on_progress)?;
            survey.census.obstacle = failed.and_then(Result::err);
            survey
        }
    };
    let (outcomes, reports): (Vec<_>, Vec<_>) = told.into_iter().unzip();
    add_findings(&mut findings, reports.iter().flatten());
    caveats.extend(blind_spots(subject, &findings, has_wide_copy));
    if matches!(census.reach, Some(Reach::Impossible)) && caveats.iter().any(|&it| it != Caveat::Coupled) {
        census.reach = Some(Reach::Unknown);
    }
    [&mut census.always_lost, &mut census.sometimes_lost].into_iter().for_each(|it| sim_cache::merge_ranges(it, 0));
    Ok(Exploration {
        outcomes,
        findings,
        violations: violations_in(&timed),
        unchecked: unchecked_in(&timed),
        caveats: caveats.into_iter().collect(),
        states,
        contested,
        losses: Vec::new(),
        census,
    })
}

/// Whether the code of `launch` has the instruction called `name`.
fn uses(launch: &Launch, name: &str) -> bool {
    let wanted = table::entries().find(|entry| entry.name == name).map(|entry| table::encode(entry.number));
    launch.image.programs.iter().flat_map(|program| &program.code).any(|&word| Some(word) == wanted)
}

/// The ways in which these launches can vary that neither counting nor the search follows.
fn blind_spots(subject: Subject, findings: &[Finding], has_wide_copy: bool) -> impl Iterator<Item = Caveat> {
    let has = |kind| findings.iter().any(|finding| finding.kind == kind);
    let queues =
        |launch: &Launch| subject.device.places_for(launch).is_some_and(|places| (2..launch.blocks).contains(&places));
    let applying = [
        (has(FindingKind::PipeRace), Caveat::PipeRace),
        (has(FindingKind::CoreRace) && has_wide_copy, Caveat::TornCopy),
        (!subject.device.options().exit_flush && subject.launches.iter().any(queues), Caveat::InheritedCaches),
        (subject.launches.iter().any(|launch| uses(launch, "get_sys_cnt")), Caveat::ReadsClock),
    ];
    applying.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat))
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
