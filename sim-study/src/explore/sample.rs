//! Runs the launches under many seeds, and counts what came of them.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use sim_core::report::Report;
use sim_core::{Device, Launch, LaunchError, Stepper};

use super::census::{Census, Tally};
use super::contention::Contention;
use super::{
    Caveat, Exploration, Outcome, Progress, Schedule, StoryStep, Subject, add_findings, lost_in, run_all, unchecked_in,
    violations_in,
};

/// Runs are made in batches of at most this many, between which progress is reported.
const LARGEST_BATCH: u64 = 2048;
/// How many outcomes get a story, and how long that can be.
const MOST_TOLD: usize = 64;
const MOST_STEPS: usize = 4096;

/// Makes `runs` timed runs, with the seeds that follow from the device's own.
pub fn sample(subject: Subject, runs: u64, on_progress: &mut dyn FnMut(Progress)) -> Result<Exploration, LaunchError> {
    let mut device = subject.device.clone();
    device.options_mut().timing_only = false;
    // Findings do not follow timing, so one run is checked for all.
    let (mut findings, timed) = (Vec::new(), run_all(&mut device.clone(), subject.launches)?);
    add_findings(&mut findings, &timed);
    device.options_mut().checks = false;

    let run = |index: u64| {
        let (mut device, seed) = (device.clone(), device.options().seed.wrapping_add(index));
        device.options_mut().seed = seed;
        let reports = run_all(&mut device, subject.launches)?;
        Ok((seed, subject.observe(device.memory()), reports))
    };
    let mut outcomes: BTreeMap<_, Outcome> = BTreeMap::new();
    let (mut losses, mut runs_with_loss, mut done) = (Tally::default(), 0, 0);
    while done < runs {
        let batch = done..runs.min(done + done.clamp(4, LARGEST_BATCH));
        done = batch.end;
        for (seed, contents, reports) in batch.into_par_iter().map(run).collect::<Result<Vec<_>, LaunchError>>()? {
            let completed = reports.iter().all(|report| report.completed);
            let lost = lost_in(&reports);
            let first = || Outcome {
                contents: Vec::new(),
                schedule: Schedule::of_seed(seed),
                count: 0,
                completed,
                lost: lost.clone(),
                story: Vec::new(),
            };
            outcomes.entry(contents).or_insert_with(first).count += 1;
            lost.iter().for_each(|range| losses.add(range));
            runs_with_loss += u64::from(!lost.is_empty());
            add_findings(&mut findings, reports.iter().filter(|report| !report.completed));
        }
        on_progress(Progress { states: done, outcomes: outcomes.len() });
    }

    let mut outcomes: Vec<_> =
        outcomes.into_iter().map(|(contents, outcome)| Outcome { contents, ..outcome }).collect();
    outcomes.sort_by_key(|outcome| std::cmp::Reverse(outcome.count));
    let contested = if subject.observed.is_empty() { Vec::new() } else { contested(&device, subject.launches)? };
    outcomes.par_iter_mut().take(if contested.is_empty() { 0 } else { MOST_TOLD }).try_for_each(|outcome| {
        let mut device = device.clone();
        device.options_mut().seed = outcome.schedule.seed().unwrap_or_default();
        outcome.story = run_told(&mut device, subject.launches, &contested)?.1;
        Ok::<_, LaunchError>(())
    })?;
    Ok(Exploration {
        census: Census { total: outcomes.len().into(), runs_with_loss, ..Census::default() },
        outcomes,
        findings,
        violations: violations_in(&timed),
        unchecked: unchecked_in(&timed),
        caveats: vec![Caveat::Sampled],
        states: runs,
        contested,
        losses: losses.stretches(),
    })
}

/// Makes a timed run, and tells of its accesses to the `contested` lines.
pub(super) fn run_told(
    device: &mut Device,
    launches: &[Launch],
    contested: &[Range<u64>],
) -> Result<(Vec<Report>, Vec<StoryStep>), LaunchError> {
    device.start_transcript(contested, MOST_STEPS);
    let reports = run_all(device, launches)?;
    Ok((reports, device.take_transcript().into_iter().map(StoryStep::of).collect()))
}

/// The lines at which one run shows that the order of accesses can matter.
pub(super) fn contested(device: &Device, launches: &[Launch]) -> Result<Vec<Range<u64>>, LaunchError> {
    let line_bytes = *device.product().dcache.line_bytes;
    let mut contention = Contention::new(line_bytes.into(), false, device.options().exit_flush);
    Stepper::new(device, launches, false).run_to_choice(&mut contention)?;
    contention.widen();
    Ok(contention.contested.0)
}
