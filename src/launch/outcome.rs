//! Runs prepared launches, and holds what came of them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use sim_core::report::{CoreName, Finding, PerPipe, Report};
use sim_core::{Launch, Observer};
use sim_isa::Pipe;
use sim_study::explore::Step;
use sim_study::profile::{Profile, Profiler};

use super::{Buffer, L2State, Prepared, Watchers};
use crate::data::{Array, Comparison, DataFile, Saved, Tolerance, check_writable};
use crate::export::Launched;

/// The most elements of one buffer that are printed.
const MAX_PRINTED: u64 = 1 << 24;

/// A finished run.
pub struct Outcome {
    /// What was run. Its device now holds the final memory.
    pub run: Prepared,
    /// One for each launch, up to the first that did not finish.
    pub reports: Vec<Report>,
    /// The contested accesses, if a schedule from a search was followed.
    pub story: Vec<Step>,
    /// One for each report.
    pub profiles: Vec<Profile>,
    /// The findings that the user allowed, which are no longer in the reports.
    pub allowed: Vec<Finding>,
    /// The buffers to show.
    pub printed: Vec<Buffer>,
    /// The buffers that were checked; none unless every launch finished.
    pub expectations: Vec<Expectation>,
    /// How long simulating took on the host.
    pub simulate_s: f64,
}

/// A buffer checked against a file.
pub struct Expectation {
    /// The buffer.
    pub buffer: Buffer,
    /// The file.
    pub file: PathBuf,
    /// How they differ.
    pub comparison: Comparison,
}

/// One core's time, over all launches.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoreTime {
    /// From its start to its end.
    pub cycles: u64,
    /// The cycles in which each pipe had work.
    pub busy: PerPipe<u64>,
}

impl Prepared {
    /// Runs the launches in order on the current rayon pool, and checks the expected buffers. It writes no file.
    pub fn run(mut self, progress: impl Observer) -> Result<Outcome> {
        let printed = self.printed()?;
        let expected = self.read_expected()?;
        let started = Instant::now();
        if self.description.l2 == L2State::Warm {
            let mut earlier = self.device.clone();
            launch_all(&self.launches, |launch| Ok(earlier.run(launch)?))?;
            self.device.take_l2_from(&earlier);
        }
        let profiler = Profiler::new(self.product.clone(), self.description.recorded_events);
        let (mut watchers, mut profiles) = (Watchers { profiler, progress }, Vec::new());
        let (mut reports, story) = match &self.description.schedule {
            Some(schedule) => {
                let replay = schedule.replay(&self.device, &self.launches).context("--schedule")?;
                self.device = replay.device;
                // A replay gives no spans, so its profiles hold only what the counters tell.
                profiles.extend(replay.reports.iter().map(|report| watchers.profiler.take_last(report)));
                (replay.reports, replay.story)
            }
            None => {
                let reports = launch_all(&self.launches, |launch| {
                    let report = self.device.run_observed(launch, &mut watchers)?;
                    profiles.push(watchers.profiler.take_last(&report));
                    Ok(report)
                })?;
                (reports, Vec::new())
            }
        };
        let simulate_s = started.elapsed().as_secs_f64();

        let allowed = reports.iter_mut().flat_map(|report| self.description.policy.apply(report)).collect();
        let completed = reports.iter().all(|report| report.completed);
        let expectations = expected.into_iter().filter(|_| completed).map(|it| self.compare(it)).collect();
        Ok(Outcome { run: self, reports, profiles, story, allowed, printed, expectations, simulate_s })
    }

    /// The buffers that `--print` names.
    pub fn printed(&self) -> Result<Vec<Buffer>> {
        let find = |name: &String| {
            let buffer = self.buffer(name).context("--print")?;
            let length = buffer.shape.length();
            ensure!(
                length <= MAX_PRINTED,
                "--print: `{name}` has {length} elements, and the limit is {MAX_PRINTED}; use --save"
            );
            Ok(buffer.clone())
        };
        self.description.outputs.print.iter().map(find).collect()
    }

    /// Refuses a `--save` that cannot work, so that a long run is not wasted.
    pub fn check_saves(&self) -> Result<()> {
        self.description.outputs.save.iter().try_for_each(|(name, path)| {
            ensure!(!self.description.options.timing_only, "--timing-only computes no values for --save to write");
            self.buffer(name).context("--save")?;
            check_writable(DataFile::at(path).context("--save")?.path)
        })
    }

    fn read_expected(&self) -> Result<Vec<(Buffer, PathBuf, Array)>> {
        let outputs = &self.description.outputs;
        for tolerance in [outputs.rtol, outputs.atol].into_iter().flatten() {
            ensure!(
                tolerance >= 0.0 && tolerance.is_finite(),
                "a tolerance of {tolerance} is not a finite, positive number"
            );
        }
        let read = |(name, path): (&String, &PathBuf)| {
            ensure!(!self.description.options.timing_only, "--timing-only computes no values for --expect to check");
            let buffer = self.buffer(name).context("--expect")?;
            let array = DataFile::at(path)
                .and_then(|file| file.read(Some(&buffer.shape)))
                .with_context(|| format!("--expect {name}"))?;
            Ok((buffer.clone(), path.clone(), array))
        };
        outputs.expect.iter().map(read).collect()
    }

    fn compare(&self, (buffer, file, array): (Buffer, PathBuf, Array)) -> Expectation {
        let (outputs, element) = (&self.description.outputs, buffer.shape.scalar());
        let tolerance = Tolerance::new(element, outputs.rtol, outputs.atol);
        let comparison = Comparison::new(element, buffer.bytes(self.device.memory()), &array, tolerance);
        Expectation { buffer, file, comparison }
    }
}

fn launch_all(launches: &[Launch], mut run: impl FnMut(&Launch) -> Result<Report>) -> Result<Vec<Report>> {
    let mut reports: Vec<Report> = Vec::new();
    for launch in launches {
        if reports.last().is_none_or(|report| report.completed) {
            reports.push(run(launch)?);
        }
    }
    Ok(reports)
}

impl Outcome {
    /// Whether every block of every launch ran to its end.
    pub fn completed(&self) -> bool {
        self.reports.iter().all(|report| report.completed)
    }

    /// Whether there is an error finding or a buffer is not as expected.
    pub fn failed(&self) -> bool {
        self.reports.iter().any(Report::has_errors) || self.expectations.iter().any(|it| it.comparison.mismatches > 0)
    }

    /// The findings of all launches. A cause that recurs in several is listed once.
    pub fn findings(&self) -> Vec<Finding> {
        let mut merged: Vec<Finding> = Vec::new();
        for report in &self.reports {
            let earlier = merged.len();
            for finding in &report.findings {
                match merged[..earlier].iter_mut().find(|known| known.cause() == finding.cause()) {
                    Some(known) => known.count += finding.count,
                    None => merged.push(finding.clone()),
                }
            }
        }
        merged.sort_by_key(|finding| finding.severity);
        merged
    }

    /// The cycles of all launches.
    pub fn cycles(&self) -> u64 {
        self.reports.iter().map(|report| report.cycles).sum()
    }

    /// The task time of all launches.
    pub fn time_us(&self) -> f64 {
        self.reports.iter().map(|report| report.time_us).sum()
    }

    /// The time of each core that ran.
    pub fn cores(&self) -> BTreeMap<CoreName, CoreTime> {
        let mut cores = BTreeMap::<CoreName, CoreTime>::new();
        for core in self.reports.iter().flat_map(|report| &report.cores) {
            let total = cores.entry(core.name).or_default();
            total.cycles += core.cycles;
            Pipe::ALL.into_iter().for_each(|pipe| total.busy[pipe] += core.counters.busy[pipe]);
        }
        cores
    }

    /// Each launch with its profile.
    pub fn launched(&self) -> Vec<Launched<'_>> {
        self.reports.iter().zip(&self.profiles).map(|(report, profile)| Launched { report, profile }).collect()
    }

    /// The profile of the launch that took longest.
    pub fn longest(&self) -> Option<&Profile> {
        self.profiles.iter().rev().max_by_key(|profile| profile.path.cycles)
    }

    /// Writes the buffers that `--save` names. A run that did not finish has no result, and replaces no file.
    pub fn save(&self) -> Result<()> {
        let mut saved = Vec::new();
        for (name, path) in self.run.description.outputs.save.iter().filter(|_| self.completed()) {
            let buffer = self.run.buffer(name)?;
            let bytes = buffer.bytes(self.run.device.memory());
            saved.push(Saved { file: DataFile::at(path)?, name, shape: &buffer.shape, bytes });
        }
        Saved::write_all(saved)
    }
}
