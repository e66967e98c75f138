//! The final states of memory that a description can reach.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, ensure};
use sim_study::explore::census::{Chance, Wanted};
use sim_study::explore::{self, Exploration, Progress, Settings, Subject};

use crate::bind::Buffer;
use crate::data::Value;
use crate::error::Result;
use crate::expect::{Expectation, Expected};
use crate::findings::Findings;
use crate::prepare::Prepared;

/// If no buffer is printed, outcomes are told apart by the buffers of at most this size.
const MAX_DEFAULT_BYTES: u64 = 1 << 20;

/// How to find outcomes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Method {
    /// Cover every order of the contested accesses: by counting where that is possible, and otherwise by search.
    Search(Settings),
    /// Make this many timed runs, each with the next seed.
    Sample(u64),
}

/// The result of an exploration.
#[non_exhaustive]
pub struct Explored {
    /// What was explored.
    pub prepared: Prepared,
    /// The outcomes. Each holds the buffers that are printed, or else all small ones, and then those that are checked.
    pub exploration: Exploration,
    /// What can go wrong on the chip.
    pub findings: Findings,
    /// If it is a trace, the ways in which its results differ from those that it lists.
    pub discrepancies: Vec<String>,
    /// How long it took on the host.
    pub simulate_s: f64,
    /// The buffers to show of each outcome.
    #[doc(hidden)]
    pub printed: Vec<Buffer>,
    /// A buffer that is too large to be among them unasked.
    #[doc(hidden)]
    pub left_out: Option<String>,
    /// The checks of each outcome; none if it does not finish.
    #[doc(hidden)]
    pub expectations: Vec<Vec<Expectation>>,
}

impl Explored {
    /// Whether there is an error finding, or any outcome is not as expected.
    pub fn failed(&self) -> bool {
        let is_as_expected = self.expectations.iter().flatten().all(Expectation::is_met);
        self.findings.has_errors() || !is_as_expected || !self.discrepancies.is_empty()
    }
}

impl Prepared {
    /// Lists the final states that legal timings can produce. Values are always computed.
    pub fn explore(mut self, method: Method, on_progress: &mut dyn FnMut(Progress)) -> Result<Explored> {
        self.description.options.timing_only = false;
        let (mut printed, mut large, expected) = (self.printed()?, Vec::new(), Expected::read_all(&self)?);
        if printed.is_empty() {
            (printed, large) = self.buffers.iter().cloned().partition(|it| it.shape.bytes() <= MAX_DEFAULT_BYTES);
        }
        let wanted = self.wanted(&mut printed)?;
        large.retain(|it| printed.iter().all(|other| other.name != it.name));
        let observed = printed.iter().chain(expected.iter().map(|it| &it.buffer));
        let observed: Vec<_> = observed.map(|it| it.address..it.address + it.shape.bytes()).collect();

        let started = Instant::now();
        self.fill_l2()?;
        let subject = Subject { device: &self.device, launches: &self.launches, observed: &observed };
        let exploration = match method {
            Method::Search(settings) => explore::search_for(subject, settings, &wanted, on_progress),
            Method::Sample(runs) => explore::sample(subject, runs, on_progress),
        };
        let (exploration, simulate_s) = (exploration.map_err(anyhow::Error::from)?, started.elapsed().as_secs_f64());

        let outcomes = &exploration.outcomes;
        let completed = outcomes.iter().all(|outcome| outcome.completed);
        let findings = Findings::of_study(
            (&exploration.findings, &exploration.violations),
            &exploration.unchecked,
            completed,
            &self.description.policy,
        );
        let states = outcomes.iter().map(|outcome| outcome.contents.iter().map(Vec::as_slice).collect());
        let discrepancies = self.description.discrepancies(&findings, states, exploration.is_listed_whole());
        let check = |outcome: &explore::Outcome| {
            let pairs = expected.iter().zip(&outcome.contents[printed.len()..]).filter(|_| outcome.completed);
            pairs.map(|(expected, bytes)| expected.check(bytes)).collect()
        };
        let (expectations, left_out) = (outcomes.iter().map(check).collect(), large.first().map(|it| it.name.clone()));
        Ok(Explored {
            prepared: self,
            exploration,
            findings,
            discrepancies,
            simulate_s,
            printed,
            left_out,
            expectations,
        })
    }

    /// The contents that the description asks about. Their buffers are added to the `observed` ones.
    fn wanted(&self, observed: &mut Vec<Buffer>) -> anyhow::Result<Vec<Wanted>> {
        let mut wanted: Vec<Wanted> = Vec::new();
        for (name, text) in &self.description.outputs.reach {
            let read = || {
                let buffer = self.buffer(name)?;
                let mut bytes = vec![0; buffer.shape.bytes() as usize];
                if let Value::Buffer(shape, contents) =
                    Value::parse(&format!("{}:{text}", buffer.shape), Path::new(""))?
                {
                    contents.fill(name, &shape, &mut bytes)?;
                }
                anyhow::Ok((buffer, bytes))
            };
            let (buffer, bytes) = read().with_context(|| format!("cannot look for an outcome of `{name}`"))?;
            let range = observed.iter().position(|it| it.name == *name).unwrap_or(observed.len());
            observed.extend((range == observed.len()).then(|| buffer.clone()));
            ensure!(wanted.iter().all(|other| other.range != range), "two outcomes of `{name}` are asked for at once");
            wanted.push(Wanted { range, bytes });
        }
        Ok(wanted)
    }

    /// The share of `runs` timed runs, each with the next seed, in which a write-back erases anything.
    pub(crate) fn chance_of_loss(mut self, runs: u64) -> anyhow::Result<Chance> {
        self.fill_l2()?;
        let subject = Subject { device: &self.device, launches: &self.launches, observed: &[] };
        Ok(Chance::new(explore::sample(subject, runs, &mut |_| {})?.census.runs_with_loss, runs))
    }
}
