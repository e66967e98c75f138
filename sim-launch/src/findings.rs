//! The findings of a run, a study or a host program. One cause is one finding, however often it recurs.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sim_core::report::{self, Detail, FindingKind, Report, Severity};
use sim_runtime::{Hazard, Operation};

use crate::policy::Policy;

/// Something that can go wrong on the chip, within a kernel or between the host and its streams.
pub type Finding = report::Finding<FindingDetail>;

/// What is particular to a [`Finding`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FindingDetail {
    /// It lies within one launch, and its parties are instructions.
    Kernel {
        /// The kernel, unless a study found it.
        name: Option<String>,
        /// What the engine knows.
        detail: Detail,
    },
    /// Two operations of a host program race. It has no parties.
    Streams(Hazard),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Cause {
    Kernel(report::Cause),
    /// The two operations, and whether each writes.
    Streams(FindingKind, [(Operation, bool); 2]),
}

/// Findings, with the severities that the user chose.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    shown: Vec<Finding>,
    allowed: Vec<Finding>,
    /// Each cause's place in the list that holds it.
    #[serde(skip)]
    places: HashMap<(Cause, bool), usize>,
}

impl Findings {
    /// Those that the user did not allow, errors first.
    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.of(Severity::Error).chain(self.of(Severity::Warning))
    }

    /// Those of them that have this severity.
    pub fn of(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.shown.iter().filter(move |finding| finding.severity == severity)
    }

    /// Those that the user allowed.
    pub fn allowed(&self) -> &[Finding] {
        &self.allowed
    }

    /// Whether any fails the run.
    pub fn has_errors(&self) -> bool {
        self.of(Severity::Error).next().is_some()
    }

    /// The findings of a study, whose launches were or were not `completed`.
    pub(crate) fn of_study(mut findings: Vec<report::Finding>, completed: bool, policy: &Policy) -> Self {
        let mut all = Self::default();
        all.add(&mut findings, completed, policy, |it| (Cause::Kernel(it.cause()), Self::in_kernel(None, it)));
        all
    }

    /// Applies `policy` to a launch's findings, and adds them. Returns those that are shown and have a new cause.
    pub(crate) fn add_launch(&mut self, report: &mut Report, policy: &Policy) -> &[Finding] {
        let convert = |it: &report::Finding| (Cause::Kernel(it.cause()), Self::in_kernel(Some(&report.kernel), it));
        self.add(&mut report.findings, report.completed, policy, convert)
    }

    /// The same for a race in a host program.
    pub(crate) fn add_race(&mut self, hazard: Hazard, policy: &Policy) -> &[Finding] {
        let uses = [&hazard.first, &hazard.second];
        let kind =
            if uses.iter().all(|it| it.stream.is_some()) { FindingKind::StreamRace } else { FindingKind::HostRace };
        let cause = Cause::Streams(kind, uses.map(|it| (it.operation.clone(), it.writes)));
        let detail = FindingDetail::Streams(hazard);
        let finding = Finding { kind, severity: Severity::Error, count: 1, parties: Vec::new(), detail };
        self.add(&mut vec![finding], true, policy, |it| (cause.clone(), it.clone()))
    }

    /// One of the engine's findings, from the kernel `name`.
    #[doc(hidden)]
    pub fn in_kernel(name: Option<&str>, finding: &report::Finding) -> Finding {
        let report::Finding { kind, severity, count, parties, detail } = finding.clone();
        let detail = FindingDetail::Kernel { name: name.map(str::to_owned), detail };
        Finding { kind, severity, count, parties, detail }
    }

    fn add<D>(
        &mut self,
        findings: &mut Vec<report::Finding<D>>,
        completed: bool,
        policy: &Policy,
        convert: impl Fn(&report::Finding<D>) -> (Cause, Finding),
    ) -> &[Finding] {
        let (allowed, known) = (policy.apply(findings, completed), self.shown.len());
        for (new, list, is_allowed) in [(&*findings, &mut self.shown, false), (&allowed, &mut self.allowed, true)] {
            // What the engine keeps apart within one launch stays apart.
            let earlier = list.len();
            for (cause, finding) in new.iter().map(&convert) {
                match *self.places.entry((cause, is_allowed)).or_insert(list.len()) {
                    place if place < earlier => list[place].count += finding.count,
                    _ => list.push(finding),
                }
            }
        }
        &self.shown[known..]
    }
}
