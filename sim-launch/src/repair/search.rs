//! Grows patches until they are clean.
//!
//! Each change that might remove the first finding starts a patch. A patch then grows by one change for each finding
//! that is left, the first change that removes it and breaks nothing. It is clean when no error and no new warning is
//! left, at all the values that a check tries, and when it computes what the original does on coherent caches.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use itertools::Itertools;
use sim_core::report::{FindingKind, Severity};
use sim_study::align;

use super::remedies::{is_repairable, propose};
use super::{Offer, Patch, Remedy};
use crate::attempt::{Setback, Verdict};
use crate::data::{Array, Comparison, Tolerance};
use crate::description::Description;
use crate::error::Result;
use crate::findings::Finding;
use crate::prepare::Prepared;
use crate::study::{Check, Evidence, Progress};
use crate::workshop::Workshop;

/// The most changes in one patch.
const MOST_CHANGES: usize = 48;

/// Tells a finding from others however its lines move: its kind and severity, and the text of its lines.
type Signature = (&'static str, Severity, Vec<String>);

/// One step in the growth of a patch.
#[derive(Clone)]
struct Change {
    remedy: Remedy,
    before: Patch,
    after: Patch,
}

/// A patch, with what is wrong at some values.
#[derive(Clone)]
pub(super) struct Candidate {
    pub patch: Patch,
    changes: Vec<Change>,
    pub points: Vec<Vec<i64>>,
    /// Errors first.
    pub findings: Vec<(Signature, Finding)>,
    pub has_unexpected_values: bool,
}

impl Candidate {
    pub fn count(&self, signature: &Signature) -> usize {
        self.findings.iter().filter(|it| it.0 == *signature).count()
    }

    pub fn errors(&self) -> impl Iterator<Item = &(Signature, Finding)> {
        self.findings.iter().filter(|it| it.1.severity == Severity::Error)
    }
}

pub(super) struct Repairer<'a> {
    pub check: &'a Check,
    pub workshop: Workshop,
    pub progress: &'a dyn Progress,
    pub deadline: Instant,
    pub candidates: AtomicU64,
}

pub(super) fn time_of(verdict: &Verdict) -> f64 {
    verdict.reports.iter().map(|report| report.time_us).sum()
}

/// The original at `values` on coherent caches, if it is sound there. That is what its author meant.
pub(super) fn reference(description: &Description, values: &[i64]) -> Option<Prepared> {
    let mut coherent = description.clone();
    (coherent.policy, coherent.overrides) =
        (Default::default(), [&description.overrides[..], &[("dcache.policy".into(), "coherent".into())]].concat());
    let verdict = coherent.prepare_at(values, &Workshop::new(&coherent).ok()?).ok()?.attempt(None).ok()?;
    (!verdict.findings.has_errors()).then_some(verdict.prepared)
}

/// Whether the buffers of two finished runs agree, within the rounding of their types.
fn agree(one: &Prepared, other: &Prepared) -> bool {
    one.buffers.iter().zip(&other.buffers).all(|(mine, theirs)| {
        let (scalar, got, bytes) =
            (mine.shape.scalar(), mine.bytes(one.device.memory()), theirs.bytes(other.device.memory()));
        got == bytes || {
            let expected = Array { scalar, dimensions: Vec::new(), bytes: bytes.to_vec() };
            Comparison::new(scalar, got, &expected, Tolerance::new(scalar, None, None)).mismatches == 0
        }
    })
}

impl Repairer<'_> {
    fn patched(&self, patch: &Patch) -> Check {
        let mut check = self.check.clone();
        (check.description.build.edits, check.time) =
            (patch.edits(), self.deadline.saturating_duration_since(Instant::now()));
        check
    }

    /// The source as it is, at the smallest values for each cause, with its run at the first of those.
    pub fn original(&self) -> Result<(Candidate, Verdict)> {
        let (description, patch) = (&self.check.description, Patch::default());
        let mut points = vec![Vec::from_iter(description.variables.iter().map(|it| it.1.value(0)))];
        if description.open_variables().next().is_none() {
            description.bound()?.prepare_in(&self.workshop, &|text| self.progress.message(text))?;
        } else {
            let mut check = self.patched(&patch);
            check.time /= 4;
            let checked = check.run_in(&self.workshop, None, self.progress)?;
            let can_run = |evidence: &Evidence| matches!(evidence, Evidence::Finding(..) | Evidence::Unexpected(_));
            let (failures, others): (Vec<_>, Vec<_>) = checked.failures.iter().partition(|it| can_run(&it.evidence));
            if let Some(Evidence::Crash(why) | Evidence::CannotRun(why)) = others.first().map(|it| &it.evidence) {
                return Err(anyhow::anyhow!("with {}: {why}", checked.spell(&others[0].smallest)).into());
            }
            let failing = failures.iter().sorted_by_key(|it| !it.is_error()).map(|it| it.smallest.clone());
            points = failing.chain(checked.example.map(|it| it.0)).unique().collect();
        }
        let first = points.first().ok_or_else(|| anyhow::anyhow!("the time ran out before any launch had ended"))?;
        let timed = description.prepare_at(first, &self.workshop)?.attempt(None)?;
        Ok((self.judge(patch, Vec::new(), points, None)?, timed))
    }

    fn judge(
        &self,
        patch: Patch,
        changes: Vec<Change>,
        points: Vec<Vec<i64>>,
        deadline: Option<Instant>,
    ) -> anyhow::Result<Candidate> {
        let (description, mut findings, mut has_unexpected_values) =
            (self.patched(&patch).description, Vec::new(), false);
        for values in &points {
            let verdict = description.prepare_at(values, &self.workshop)?.attempt(deadline)?;
            has_unexpected_values |= verdict.expectations.iter().any(|it| !it.is_met());
            findings.extend(verdict.findings.iter().cloned());
        }
        let frames = |finding: &Finding| {
            finding.parties.iter().take(2).filter_map(|it| it.location().cloned()).sorted().collect_vec()
        };
        let signed = |finding: Finding| {
            let text =
                |frame: &sim_isa::image::Frame| patch.read(&frame.file).map(|(_, it)| it.text(it.line(frame.line)));
            let mut lines = Vec::from_iter(finding.parties.iter().take(2).filter_map(|it| text(it.location()?)));
            // Two lines of a loop can race in both directions, and each direction needs a flag of its own.
            if finding.kind != FindingKind::PipeRace {
                lines.sort();
            }
            ((finding.kind.name(), finding.severity, lines), finding)
        };
        let distinct =
            findings.into_iter().unique_by(|it| (it.kind, it.severity, frames(it))).sorted_by_key(|it| it.severity);
        Ok(Candidate { findings: distinct.map(signed).collect(), patch, changes, points, has_unexpected_values })
    }

    /// `from` with one more change, unless that does not compile or brings an error that has no remedy.
    pub fn change(&self, from: &Candidate, remedy: Remedy, patch: Patch, original: &Candidate) -> Option<Candidate> {
        (Instant::now() < self.deadline).then_some(())?;
        let change = Change { remedy, before: from.patch.clone(), after: patch.clone() };
        let judged =
            self.judge(patch, [&from.changes[..], &[change]].concat(), from.points.clone(), Some(self.deadline));
        if !judged.as_ref().is_err_and(|error| Setback::of(error) == Setback::CannotRun) {
            self.candidates.fetch_add(1, Relaxed);
        }
        self.progress.run_ended();
        let is_known = |kind| [from, original].iter().any(|it| it.errors().any(|known| known.1.kind == kind));
        judged.ok().filter(|next| next.errors().all(|(_, it)| is_repairable(it) || is_known(it.kind)))
    }

    /// Adds changes for as long as one removes a finding.
    fn extend(&self, mut candidate: Candidate, original: &Candidate) -> Candidate {
        let mut stubborn = Vec::new();
        while candidate.changes.len() < MOST_CHANGES {
            let mut targets = candidate.findings.iter().filter(|it| is_repairable(&it.1) && !stubborn.contains(&it.0));
            let Some((signature, finding)) = targets.next() else { break };
            let mut proposals = propose(finding, &candidate.patch, &self.workshop.product);
            proposals.sort_by_key(|(remedy, _)| !remedy.is_like(candidate.changes[0].remedy));
            let mut tried =
                proposals.into_iter().filter_map(|(remedy, patch)| self.change(&candidate, remedy, patch, original));
            match tried.find(|next| next.count(signature) < candidate.count(signature)) {
                Some(next) => candidate = next,
                None => stubborn.push(signature.clone()),
            }
        }
        candidate
    }

    /// Takes out each change that later ones have made needless.
    fn prune(&self, mut candidate: Candidate) -> Candidate {
        for index in (0..candidate.changes.len() - 1).rev().take_while(|_| Instant::now() < self.deadline) {
            let mut others = candidate.changes.clone();
            let Change { before, after, .. } = others.remove(index);
            let judge = |patch| self.judge(patch, others, candidate.points.clone(), Some(self.deadline)).ok();
            let is_no_worse = |next: &Candidate| {
                !next.has_unexpected_values && next.findings.iter().all(|(it, _)| next.count(it) <= candidate.count(it))
            };
            if let Some(next) = candidate.patch.without(&before, &after).and_then(judge).filter(is_no_worse) {
                candidate = next;
            }
        }
        candidate
    }

    /// Extends `candidate` until it is clean at all values. The error is how far it came.
    pub fn complete(
        &self,
        mut candidate: Candidate,
        original: &Candidate,
        reference: Option<&Prepared>,
    ) -> Result<Offer, Candidate> {
        loop {
            candidate = self.extend(candidate, original);
            let was_there = |(kind, severity, _): &Signature| {
                let count =
                    |it: &Candidate| it.findings.iter().filter(|it| (it.0.0, it.0.1) == (*kind, *severity)).count();
                *severity == Severity::Warning && count(&candidate) <= count(original)
            };
            if candidate.has_unexpected_values || !candidate.findings.iter().all(|it| was_there(&it.0)) {
                return Err(candidate);
            }
            candidate = self.prune(candidate);
            let mut check = self.patched(&candidate.patch);
            check.time /= 4;
            let Ok(checked) = check.run_in(&self.workshop, None, &()) else { return Err(candidate) };
            let failing = Vec::from_iter(checked.failures.iter().map(|it| it.smallest.clone()).unique());
            let new = Vec::from_iter(failing.into_iter().filter(|values| !candidate.points.contains(values)));
            if new.is_empty() {
                let is_sound = checked.tried > 0
                    && checked.abandoned.is_none()
                    && !checked.failures.iter().any(|it| it.is_error());
                let offer = is_sound.then(|| self.offer(&candidate, (checked.tried, checked.is_exhaustive), reference));
                return offer.flatten().ok_or(candidate);
            }
            let points = [&candidate.points[..], &new].concat();
            match self.judge(candidate.patch.clone(), candidate.changes.clone(), points, Some(self.deadline)) {
                Ok(wider) => candidate = wider,
                Err(_) => return Err(candidate),
            }
        }
    }

    fn offer(
        &self,
        candidate: &Candidate,
        (tried, is_exhaustive): (u64, bool),
        reference: Option<&Prepared>,
    ) -> Option<Offer> {
        let prepared =
            self.patched(&candidate.patch).description.prepare_at(&candidate.points[0], &self.workshop).ok()?;
        let placement = align::placement(&prepared.device, &prepared.launches).ok()?;
        let verdict =
            prepared.attempt(None).ok().filter(|it| reference.is_none_or(|known| agree(&it.prepared, known)))?;
        Some(Offer {
            patch: candidate.patch.clone(),
            remedies: candidate.changes.iter().map(|change| change.remedy).collect(),
            time_us: time_of(&verdict),
            is_safe_anywhere: placement.shifts.iter().all(|shift| shift.findings.is_empty()),
            is_compared: reference.is_some(),
            tried,
            is_exhaustive,
        })
    }
}
