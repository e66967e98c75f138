//! Runs prepared launches, and holds what came of them.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use sim_core::Observer;
use sim_core::report::{CoreName, PerPipe, Report};
use sim_isa::Pipe;
use sim_study::explore::Step;
use sim_study::explore::census::Chance;
use sim_study::profile::{Profile, Profiler};

use crate::bind::Buffer;
use crate::data::{DataFile, Element, Saved, check_writable};
use crate::description::Description;
use crate::error::Result;
use crate::expect::{Expectation, Expected};
use crate::explain::Explained;
use crate::findings::Findings;
use crate::observers::Observers;
use crate::prepare::{Prepared, in_order};
use crate::uncertainty::Uncertainty;

/// A finished run.
#[non_exhaustive]
pub struct Run {
    /// What was run. Its device now holds the final memory.
    pub prepared: Prepared,
    /// The launches, up to the first that did not finish.
    pub launches: Vec<Launched>,
    /// What can go wrong on the chip, over all launches.
    pub findings: Findings,
    /// If it is a trace, the ways in which its results differ from those that it lists.
    pub discrepancies: Vec<String>,
    /// How long simulating took on the host.
    pub simulate_s: f64,
    /// The range of its time, if the description asks for it and the run finished.
    pub uncertainty: Option<Uncertainty>,
    /// The contested accesses, if a schedule was followed.
    #[doc(hidden)]
    pub story: Vec<Step>,
    /// The buffers to show.
    #[doc(hidden)]
    pub printed: Vec<Buffer>,
    /// The buffers that were checked; none unless every launch finished.
    #[doc(hidden)]
    pub expectations: Vec<Expectation>,
    /// The elements that were asked about, and then the first mismatch of each buffer; none unless every launch finished.
    #[doc(hidden)]
    pub explained: Vec<Explained>,
    /// If a sweep sampled its timings: how many runs that made, and the share that lost data.
    #[doc(hidden)]
    pub loss: Option<(u64, Chance)>,
}

/// One launch that has ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launched {
    /// What it did.
    pub report: Report,
    /// Why it took its time.
    pub profile: Profile,
}

/// One core's time, over all launches.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoreTime {
    /// From its start to its end.
    pub cycles: u64,
    /// The cycles in which each pipe had work.
    pub busy: PerPipe<u64>,
}

impl Description {
    /// Compiles and runs it, with no word of progress.
    pub fn run(&self) -> Result<Run> {
        self.prepare(&|_| {})?.run(())
    }
}

impl Prepared {
    /// Runs the launches in order on the current rayon pool, and checks the expected buffers. It writes no file.
    pub fn run(mut self, progress: impl Observer) -> Result<Run> {
        let (printed, expected, started) = (self.printed()?, Expected::read_all(&self)?, Instant::now());
        let asked = self.asked_about()?;
        self.fill_l2()?;
        let may_explain = self.description.schedule.is_none() && (!asked.is_empty() || !expected.is_empty());
        let start = may_explain.then(|| self.device.clone());
        let profiler = Profiler::new(self.product.clone(), self.description.recorded_events);
        let (mut observers, mut profiles) = (Observers { profiler, progress }, Vec::new());
        let (reports, story) = match &self.description.schedule {
            Some(schedule) => {
                let replay = schedule.replay(&self.device, &self.launches).map_err(anyhow::Error::from)?;
                self.device = replay.device;
                // A replay gives no spans, so its profiles hold only what the counters tell.
                profiles.extend(replay.reports.iter().map(|report| observers.profiler.take_last(report)));
                (replay.reports, replay.story)
            }
            None => {
                let told = self.description.sampled.as_ref().map(|it| it.replay(&self.device, &self.launches));
                let story = told.transpose().map_err(anyhow::Error::from)?.map(|replay| replay.story);
                let reports = in_order(&self.launches, |launch| {
                    let report = self.device.run_observed(launch, &mut observers)?;
                    profiles.push(observers.profiler.take_last(&report));
                    Ok(report)
                })?;
                (reports, story.unwrap_or_default())
            }
        };
        let simulate_s = started.elapsed().as_secs_f64();

        let ((findings, expectations), memory) = (self.judge(&reports, &expected), self.device.memory());
        let state = printed.iter().map(|buffer| buffer.bytes(memory)).collect();
        let discrepancies = self.description.discrepancies(&findings, [state], false);
        let start = start.filter(|_| reports.iter().all(|report| report.completed));
        let explained = start.map(|start| self.explain(&start, asked, &expectations)).transpose()?.unwrap_or_default();
        let launches =
            reports.into_iter().zip(profiles).map(|(report, profile)| Launched { report, profile }).collect();
        let mut run = Run {
            prepared: self,
            launches,
            findings,
            discrepancies,
            simulate_s,
            story,
            printed,
            expectations,
            explained,
            loss: None,
            uncertainty: None,
        };
        if run.prepared.description.uncertainty && run.completed() {
            run.uncertainty = Some(Uncertainty::of(&run).context("cannot find the range of the time")?);
        }
        Ok(run)
    }

    /// What the `reports` of its launches and its final memory come to.
    pub(crate) fn judge(&self, reports: &[Report], expected: &[Expected]) -> (Findings, Vec<Expectation>) {
        let (mut findings, memory) = (Findings::default(), self.device.memory());
        for report in reports {
            findings.add_launch(report, &self.description.policy);
        }
        let completed = reports.iter().all(|report| report.completed);
        for output in self.unwritten().filter(|_| completed) {
            findings.add_unwritten(output, &self.description.policy);
        }
        (findings, expected.iter().filter(|_| completed).map(|it| it.check(it.buffer.bytes(memory))).collect())
    }

    /// Refuses a save that cannot work, so that a long run is not wasted.
    #[doc(hidden)]
    pub fn check_saves(&self) -> anyhow::Result<()> {
        let check = |name, path| {
            ensure!(!self.description.options.timing_only, "a timing-only run computes no values");
            self.buffer(name)?;
            check_writable(DataFile::at(path)?.path)
        };
        let mut saves = self.description.outputs.save.iter();
        saves.try_for_each(|(name, path)| check(name, path).with_context(|| format!("cannot save `{name}`")))
    }
}

impl Run {
    /// Whether every block of every launch ran to its end.
    pub fn completed(&self) -> bool {
        self.launches.iter().all(|launch| launch.report.completed)
    }

    /// Whether there is an error finding, or a buffer or a trace's result is not as expected.
    pub fn failed(&self) -> bool {
        self.findings.has_errors()
            || !self.expectations.iter().all(Expectation::is_met)
            || !self.discrepancies.is_empty()
    }

    /// The cycles of all launches.
    pub fn cycles(&self) -> u64 {
        self.launches.iter().map(|launch| launch.report.cycles).sum()
    }

    /// The task time of all launches.
    pub fn time_us(&self) -> f64 {
        self.launches.iter().map(|launch| launch.report.time_us).sum()
    }

    /// The final elements of the buffer `name`, which must be of type `T`. As `u8`, any buffer gives its bytes.
    pub fn values<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        let read = || {
            ensure!(!self.prepared.description.options.timing_only, "a timing-only run computes no values");
            let buffer = self.prepared.buffer(name)?;
            ensure!([buffer.shape.scalar(), u8::SCALAR].contains(&T::SCALAR), "it is {}", buffer.shape);
            Ok(bytemuck::pod_collect_to_vec(buffer.bytes(self.prepared.device.memory())))
        };
        Ok(read().with_context(|| format!("cannot read `{name}` as {}", T::SCALAR.name()))?)
    }

    /// The time of each core that ran.
    #[doc(hidden)]
    pub fn cores(&self) -> BTreeMap<CoreName, CoreTime> {
        let mut cores = BTreeMap::<CoreName, CoreTime>::new();
        for core in self.launches.iter().flat_map(|launch| &launch.report.cores) {
            let total = cores.entry(core.name).or_default();
            total.cycles += core.cycles;
            Pipe::ALL.into_iter().for_each(|pipe| total.busy[pipe] += core.counters.busy[pipe]);
        }
        cores
    }

    /// The profile of the launch that took longest.
    pub fn longest(&self) -> Option<&Profile> {
        self.launches.iter().map(|launch| &launch.profile).rev().max_by_key(|profile| profile.path.cycles)
    }

    /// Writes the buffers that the description saves. A run that did not finish has no result, and replaces no file.
    pub fn save(&self) -> Result<()> {
        let mut saved = Vec::new();
        for (name, path) in self.prepared.description.outputs.save.iter().filter(|_| self.completed()) {
            let buffer = self.prepared.buffer(name)?;
            let bytes = buffer.bytes(self.prepared.device.memory());
            saved.push(Saved { file: DataFile::at(path)?, name, shape: &buffer.shape, bytes });
        }
        Ok(Saved::write_all(saved)?)
    }
}
