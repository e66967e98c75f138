//! Runs the launches under many seeds, and counts what came of them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sim_core::LaunchError;

use super::{
    Caveat, Exploration, Outcome, Progress, Schedule, Subject, add_findings, lost_in, run_all, unchecked_in,
    violations_in,
};

/// Runs are made in batches of at most this many, between which progress is reported.
const LARGEST_BATCH: u64 = 2048;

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
    // By how much the number of runs that lost a byte changes at each address.
    let mut loss_edges: BTreeMap<u64, i64> = BTreeMap::new();
    let mut done = 0;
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
            for range in lost {
                *loss_edges.entry(range.start).or_default() += 1;
                *loss_edges.entry(range.end).or_default() -= 1;
            }
            add_findings(&mut findings, reports.iter().filter(|report| !report.completed));
        }
        on_progress(Progress { states: done, outcomes: outcomes.len() });
    }

    let mut outcomes: Vec<_> =
        outcomes.into_iter().map(|(contents, outcome)| Outcome { contents, ..outcome }).collect();
    outcomes.sort_by_key(|outcome| std::cmp::Reverse(outcome.count));
    let mut lost_in = 0;
    let stretches = loss_edges.iter().zip(loss_edges.keys().skip(1)).map(|((&start, change), &end)| {
        lost_in += change;
        (start..end, lost_in as u64)
    });
    let losses = stretches.filter(|stretch| stretch.1 > 0).collect();
    Ok(Exploration {
        outcomes,
        findings,
        violations: violations_in(&timed),
        unchecked: unchecked_in(&timed),
        caveats: vec![Caveat::Sampled],
        states: runs,
        contested: Vec::new(),
        losses,
    })
}
