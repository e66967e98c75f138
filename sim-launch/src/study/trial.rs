//! One launch of a check: what goes wrong in it, and how a journal keeps that.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sim_isa::image::Image;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::check::Evidence;
use super::journal::{Journal, hash_inputs};
use crate::attempt::{Setback, Verdict};
use crate::description::Description;
use crate::error::causes;
use crate::findings::{Finding, FindingDetail};
use crate::prepare::Prepared;
use crate::workshop::Workshop;

/// What a journal keeps of one launch.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Trial {
    pub path: u64,
    pub causes: Vec<String>,
    pub is_refused: bool,
    /// The digest of its images, and its tiling key; `None` if it did not run.
    pub ran: Option<(u64, u64)>,
    /// For the first launch of those images, a digest of its inputs, by which a later check sees that nothing changed.
    inputs: Option<u64>,
}

/// Runs trials.
pub(super) struct Bench<'a> {
    description: &'a Description,
    workshop: &'a Workshop,
    images: Mutex<Vec<(Arc<Image>, u64)>>,
}

impl<'a> Bench<'a> {
    pub fn new(description: &'a Description, workshop: &'a Workshop) -> Self {
        Self { description, workshop, images: Mutex::default() }
    }

    /// The error is the time that was spent on it, if `deadline` came first.
    pub fn trial(&self, values: &[i64], deadline: Instant) -> Result<Trial, Duration> {
        let started = Some(Instant::now()).filter(|&now| now <= deadline).ok_or(Duration::ZERO)?;
        let run = || {
            let prepared = self.description.prepare_at(values, self.workshop)?;
            let (images, is_new) = self.digest_of_images(&prepared);
            let (key, inputs) = (prepared.launches[0].tiling_key, is_new.then(|| digest_of_inputs(&prepared)));
            let verdict = prepared.attempt(Some(deadline))?;
            let causes = evidence_of(&verdict).map(|(cause, _)| cause).unique().collect();
            let path = verdict.path ^ xxh3_64(bytemuck::bytes_of(&[images, key]));
            anyhow::Ok(Trial { path, causes, is_refused: false, ran: Some((images, key)), inputs })
        };
        run().or_else(|error| match Setback::of(&error) {
            Setback::OutOfTime => Err(started.elapsed()),
            Setback::Refused => Ok(Trial { is_refused: true, ..Trial::default() }),
            _ => Ok(Trial { path: 1, causes: vec![cause_of_error(&error)], ..Trial::default() }),
        })
    }

    /// With whether it has not been asked for before.
    fn digest_of_images(&self, prepared: &Prepared) -> (u64, bool) {
        let (mut known, mut all, mut is_new) =
            (self.images.lock().unwrap_or_else(PoisonError::into_inner), 0u64, false);
        for image in prepared.launches.iter().map(|launch| &launch.image) {
            let digest = known.iter().find(|it| Arc::ptr_eq(&it.0, image)).map(|it| it.1).unwrap_or_else(|| {
                is_new = true;
                known.retain(|it| Arc::strong_count(&it.0) > 1);
                known.push_mut((image.clone(), xxh3_64(&image.to_bytes()))).1
            });
            all = all.rotate_left(1) ^ digest;
        }
        (all, is_new)
    }

    /// Runs `values` again, to show `cause`.
    pub fn evidence(&self, values: &[i64], cause: &str) -> anyhow::Result<Evidence> {
        match self.description.prepare_at(values, self.workshop).and_then(|prepared| prepared.attempt(None)) {
            Err(error) if Setback::of(&error) == Setback::Crashed => Ok(Evidence::Crash(causes(error.as_ref()))),
            Err(error) => Ok(Evidence::CannotRun(causes(error.as_ref()))),
            Ok(mut verdict) => {
                let found = evidence_of(&verdict).find(|it| it.0 == cause).map(|it| it.1);
                match found.ok_or_else(|| anyhow::anyhow!("the values {values:?} failed once, and then did not"))? {
                    Shown::Finding(finding) => {
                        Ok(Evidence::Finding(Box::new(verdict.prepared.clone()), finding.clone().into()))
                    }
                    Shown::Expectation(index) => {
                        Ok(Evidence::Unexpected(verdict.expectations.swap_remove(index).into()))
                    }
                }
            }
        }
    }

    /// Covers all that every launch depends on, apart from its images and its inputs.
    pub fn journal_prefix(&self) -> String {
        let mut state = Xxh3Default::new();
        let described = format!("{:?}{:?}", self.description, self.workshop.product);
        (env!("CARGO_PKG_VERSION"), described, self.workshop.host_program()).hash(&mut state);
        format!("check-{:032x}:", state.digest128())
    }

    /// The trials in `journal` whose images and inputs are still as they were.
    pub fn recall(&self, journal: &Journal, prefix: &str) -> BTreeMap<Vec<i64>, Trial> {
        let values =
            |key: &str| key.split_terminator(',').map(|value| value.parse().ok()).collect::<Option<Vec<i64>>>();
        let all = journal.recall_all::<Trial>(prefix).filter_map(|(key, trial)| Some((values(key)?, trial)));
        let mut all = BTreeMap::from_iter(all.filter(|it| it.0.len() == self.description.variables.len()));
        let unchanged = |(values, trial): (&Vec<i64>, &Trial)| {
            let (inputs, prepared) = (trial.inputs?, self.description.prepare_at(values, self.workshop).ok()?);
            Some(self.digest_of_images(&prepared).0)
                .filter(|&it| it == trial.ran.unwrap_or_default().0 && inputs == digest_of_inputs(&prepared))
        };
        let unchanged = BTreeSet::from_iter(all.iter().filter_map(unchanged));
        all.retain(|_, trial| trial.ran.is_none_or(|ran| unchanged.contains(&ran.0)));
        self.images.lock().unwrap_or_else(PoisonError::into_inner).clear();
        all
    }
}

fn digest_of_inputs(prepared: &Prepared) -> u64 {
    let mut state = Xxh3Default::new();
    hash_inputs(prepared, &mut state);
    state.digest()
}

enum Shown<'a> {
    Finding(&'a Finding),
    Expectation(usize),
}

/// Each thing that is wrong in `verdict`, with its cause.
fn evidence_of(verdict: &Verdict) -> impl Iterator<Item = (String, Shown<'_>)> {
    let cause = |finding: &Finding| {
        let frames = finding.parties.iter().take(2).filter_map(|party| party.location());
        let lines = frames.map(|frame| format!("{}:{}", frame.file, frame.line)).sorted().dedup().join(" ");
        let buffer = if let FindingDetail::Unwritten(output) = &finding.detail { output.buffer.as_str() } else { "" };
        format!("{:?} {} {lines}{buffer}", finding.severity, finding.kind.name())
    };
    let unmet = verdict.expectations.iter().enumerate().filter(|(_, it)| !it.is_met());
    let unmet = unmet.map(|(index, it)| (format!("unexpected {}", it.buffer.name), Shown::Expectation(index)));
    verdict.findings.iter().map(move |finding| (cause(finding), Shown::Finding(finding))).chain(unmet)
}

/// Errors that differ only in their numbers have one cause.
fn cause_of_error(error: &anyhow::Error) -> String {
    causes(error.as_ref())
        .lines()
        .next()
        .unwrap_or_default()
        .replace(|it: char| it.is_ascii_digit() || "-,".contains(it), "")
}
