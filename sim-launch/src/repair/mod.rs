//! Writes patches for the hazards of the DCache and of pipes, and offers those that it has run and found clean.

mod accesses;
mod ordering;
mod patch;
mod remedies;
mod search;
mod site;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::ensure;
use itertools::Itertools;
pub use patch::Patch;
pub use remedies::Remedy;
use remedies::{is_repairable, propose};
use search::{Candidate, Repairer, reference, time_of};

use crate::description::Description;
use crate::error::Result;
use crate::findings::Finding;
use crate::prepare::Prepared;
use crate::study::{Check, Progress};
use crate::workshop::Workshop;

/// A description whose findings are to be repaired, and the budget for that.
#[non_exhaustive]
pub struct Repair {
    /// With the launches that each patch is held to, if there are variables, and the time for all.
    pub check: Check,
}

/// A patch that is clean.
#[non_exhaustive]
pub struct Offer {
    /// The changes.
    pub patch: Patch,
    /// What each of them is.
    pub remedies: Vec<Remedy>,
    /// The time of the launches with it.
    pub time_us: f64,
    /// Whether it has no hazard of cache lines either when a buffer starts inside a line.
    pub is_safe_anywhere: bool,
    /// Whether its results were compared with those of the original on coherent caches.
    pub is_compared: bool,
    /// How many launches it was run on.
    pub tried: u64,
    /// Whether those are all that the variables allow.
    pub is_exhaustive: bool,
}

/// What came of a repair.
#[non_exhaustive]
pub struct Repaired {
    /// The original, at the values that are timed.
    pub prepared: Prepared,
    /// The variables' names, each with its value there.
    pub timed_at: Vec<(String, i64)>,
    /// The original's time there.
    pub time_us: f64,
    /// The original's findings, errors first.
    pub findings: Vec<Finding>,
    /// Whether it has an error of any kind.
    pub has_errors: bool,
    /// Fastest first.
    pub offers: Vec<Offer>,
    /// With no offer, the findings that were left by the patch that came closest.
    pub left: Vec<Finding>,
    /// How many patches were compiled and run.
    pub candidates: u64,
    /// Whether the time ran out.
    pub is_out_of_time: bool,
}

impl Repair {
    /// With 2,000 launches for each patch, and five minutes for all. Refuses what has no source.
    pub fn new(description: Description) -> Result<Self> {
        let (build, name) = (&description.build, description.build.source.display());
        let has_source = || {
            ensure!(description.trace.is_none(), "{name} is a trace, and only C++ source can be repaired");
            ensure!(
                !matches!(build.read_if_image(), Ok(Some(_))),
                "{name} is compiled already, and only source can be repaired"
            );
            Ok(())
        };
        has_source()?;
        let mut check = Check::new(description)?;
        (check.description.options.checks, check.description.options.timing_only) = (true, false);
        (check.launches, check.time) = (2000, Duration::from_secs(300));
        Ok(Self { check })
    }

    /// Looks for patches on the current rayon pool. It writes no file.
    pub fn run(&self, progress: &dyn Progress) -> Result<Repaired> {
        let (description, time) = (&self.check.description, self.check.time.min(Duration::from_secs(1 << 30)));
        let (workshop, candidates) = (Workshop::new(description)?, AtomicU64::new(0));
        let repairer = Repairer { check: &self.check, workshop, progress, deadline: Instant::now() + time, candidates };
        let (original, timed) = repairer.original()?;
        let target = original.findings.iter().map(|it| &it.1).filter(|it| is_repairable(it));
        let starts =
            target.map(|it| propose(it, &original.patch, &repairer.workshop.product)).find(|it| !it.is_empty());
        let reference = starts.as_ref().and_then(|_| reference(description, &original.points[0]));
        let ends = starts.into_iter().flatten().filter_map(|(remedy, patch)| {
            let first = repairer.change(&original, remedy, patch, &original)?;
            let has_gain = original.findings.iter().any(|(it, _)| first.count(it) < original.count(it));
            has_gain.then(|| repairer.complete(first, &original, reference.as_ref()))
        });
        let (mut offers, failed): (Vec<Offer>, Vec<Candidate>) = ends.partition_result();
        offers.sort_by(|one, other| one.time_us.total_cmp(&other.time_us));
        let offers = Vec::from_iter(offers.into_iter().unique_by(|offer| offer.patch.edits()));
        let closest =
            failed.iter().chain([&original]).min_by_key(|it| it.errors().count()).filter(|_| offers.is_empty());
        let names = description.variables.iter().map(|it| it.0.clone());
        Ok(Repaired {
            timed_at: names.zip(original.points[0].iter().copied()).collect(),
            time_us: time_of(&timed),
            prepared: timed.prepared,
            has_errors: original.errors().next().is_some() || original.has_unexpected_values,
            left: closest.into_iter().flat_map(Candidate::errors).map(|it| it.1.clone()).collect(),
            findings: original.findings.iter().map(|it| it.1.clone()).collect(),
            offers,
            candidates: repairer.candidates.load(Relaxed),
            is_out_of_time: Instant::now() > repairer.deadline,
        })
    }
}
