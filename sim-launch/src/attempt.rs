//! One launch of many that differ in their variables: run for its verdict, with no profile.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use sim_compile::operator::OperatorError;
use sim_core::report::Report;
use sim_core::{Coverage, LaunchError, Observer};

use crate::description::Description;
use crate::expect::{Expectation, Expected};
use crate::findings::Findings;
use crate::prepare::{Prepared, in_order};
use crate::workshop::Workshop;

/// What came of a launch that ran.
pub(crate) struct Verdict {
    /// Its device holds the final memory.
    pub prepared: Prepared,
    pub reports: Vec<Report>,
    pub findings: Findings,
    pub expectations: Vec<Expectation>,
    /// A digest of the branches that were taken.
    pub path: u64,
}

/// Why a launch gave no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setback {
    /// The operator's host code does not take such a call.
    Refused,
    /// That code crashed or did not return.
    Crashed,
    OutOfTime,
    /// Bad input, a compile error or a limit of the simulator.
    CannotRun,
}

impl Setback {
    pub fn of(error: &anyhow::Error) -> Self {
        let of_cause = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref() {
            Some(sim_compile::Error::Operator(error)) => Self::of_operator(error),
            _ => (cause.downcast_ref() == Some(&LaunchError::Cancelled)).then_some(Self::OutOfTime),
        };
        error.chain().find_map(of_cause).unwrap_or(Self::CannotRun)
    }

    fn of_operator(error: &OperatorError) -> Option<Self> {
        match error {
            OperatorError::Inference { cause, .. } => match &**cause {
                sim_compile::Error::Operator(error) => Self::of_operator(error),
                _ => None,
            },
            OperatorError::HostCode { is_refusal: true, .. } | OperatorError::NoBlocks => Some(Self::Refused),
            OperatorError::HostCode { is_undefined: false, .. } => Some(Self::Crashed),
            _ => None,
        }
    }
}

struct Until(Option<Instant>);

impl Observer for Until {
    fn cancels(&self) -> bool {
        self.0.is_some_and(|deadline| Instant::now() > deadline)
    }
}

impl Description {
    /// It with `values` for its variables, ready to run. What its host code prints is dropped.
    pub(crate) fn prepare_at(&self, values: &[i64], workshop: &Workshop) -> Result<Prepared> {
        self.bound_to(values)?.prepare_in(workshop, &|_| {})
    }
}

impl Prepared {
    /// Runs the launches, unless they take until `deadline`.
    pub(crate) fn attempt(mut self, deadline: Option<Instant>) -> Result<Verdict> {
        let (expected, coverage) = (Expected::read_all(&self)?, Arc::new(Coverage::default()));
        self.fill_l2()?;
        self.launches.iter_mut().for_each(|launch| launch.coverage = Some(coverage.clone()));
        let reports = in_order(&self.launches, |launch| Ok(self.device.run_observed(launch, &mut Until(deadline))?))?;
        let (findings, expectations) = self.judge(&reports, &expected);
        Ok(Verdict { prepared: self, reports, findings, expectations, path: coverage.digest() })
    }
}
