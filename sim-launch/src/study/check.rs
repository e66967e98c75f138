//! Searches the values of a description's variables for launches that fail.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use itertools::Itertools;
use sim_core::input::parse_integer;
use sim_core::report::Severity;
use sim_study::check::{self, Search};
use sim_study::sweep::Shard;
use xxhash_rust::xxh3::xxh3_64;

use super::journal::Journal;
use super::parallel::{Progress, in_parallel};
use super::trial::Bench;
use crate::description::Description;
use crate::error::{Result, causes};
use crate::expect::Expectation;
use crate::findings::Finding;
use crate::prepare::Prepared;
use crate::workshop::Workshop;

/// A description with variables, and the budget for searching them.
#[derive(Clone)]
#[non_exhaustive]
pub struct Check {
    /// What is launched.
    pub description: Description,
    /// The part of the space to search.
    pub shard: Shard,
    /// The most launches to try, apart from those that shrink a failure. A space of no more is covered whole.
    pub launches: u64,
    /// How long the search may take, once the first launch has been compiled.
    pub time: Duration,
}

/// What went wrong at the smallest values.
pub enum Evidence {
    /// A finding, with the launch that has it.
    Finding(Box<Prepared>, Box<Finding>),
    /// A buffer is not as expected.
    Unexpected(Box<Expectation>),
    /// The operator's host code crashed, in these words.
    Crash(String),
    /// The launch cannot be simulated, for this reason.
    CannotRun(String),
}

/// All launches that go wrong for one cause.
#[non_exhaustive]
pub struct Failure {
    /// Tells the cause from others, in any shard.
    pub cause: String,
    /// How many of the launches that were tried have it.
    pub count: u64,
    /// The smallest such values of the variables that were found.
    pub smallest: Vec<i64>,
    /// What happens there.
    pub evidence: Evidence,
    /// Orders the smallest values of several shards.
    #[doc(hidden)]
    pub size: f64,
}

/// What a check found.
#[non_exhaustive]
pub struct Checked {
    /// The variables' names.
    pub variables: Vec<String>,
    /// How many combinations of values they have.
    pub points: u128,
    /// How many of those were tried.
    pub tried: u64,
    /// How many of these an operator's host code refused, which is no failure.
    pub refused: u64,
    /// How many results came from the journal of an earlier check.
    pub recalled: u64,
    /// Whether every point of the shard was tried.
    pub is_exhaustive: bool,
    /// Whether the time ran out.
    pub is_out_of_time: bool,
    /// Values whose launch was still running then, after more than half of the time.
    pub abandoned: Option<Vec<i64>>,
    /// Smallest first. Warnings are among them.
    pub failures: Vec<Failure>,
    /// How many different sets of branches were taken.
    pub paths: usize,
    /// The tiling keys that were launched.
    pub tiling_keys: BTreeSet<u64>,
    /// How long the search took on the host.
    pub simulate_s: f64,
    /// One launch that ran, with its values.
    #[doc(hidden)]
    pub example: Option<(Vec<i64>, Prepared)>,
}

impl Check {
    /// With a budget of 10,000 launches and a minute. Refuses a variable that nothing uses.
    pub fn new(description: Description) -> Result<Self> {
        description.check_variables_are_used()?;
        Ok(Self { description, shard: Shard::WHOLE, launches: 10_000, time: Duration::from_secs(60) })
    }

    /// Tells checks apart. Its shards share it.
    pub fn digest(&self) -> String {
        let source = std::fs::read(&self.description.build.source).unwrap_or_default();
        format!("{:016x}", xxh3_64(&[format!("{:?}", self.description).into_bytes(), source].concat()))
    }

    /// Searches on the current rayon pool. Launches that `journal` holds are not run again, and the others are added.
    pub fn run(&self, journal: Option<&Journal>, progress: &dyn Progress) -> Result<Checked> {
        self.run_in(&Workshop::new(&self.description)?, journal, progress)
    }

    pub(crate) fn run_in(
        &self,
        workshop: &Workshop,
        journal: Option<&Journal>,
        progress: &dyn Progress,
    ) -> Result<Checked> {
        let Description { variables, build, .. } = &self.description;
        let numbers = build.defines.iter().filter_map(|it| parse_integer(it.split_once('=')?.1)?.try_into().ok());
        let fixed = variables.iter().filter(|it| it.1.count() == 1).map(|it| it.1.value(0));
        let landmarks = check::landmarks(&workshop.product, numbers.chain(fixed));
        let domains = variables.iter().map(|it| it.1.clone()).collect();
        let mut search = Search::new(domains, &landmarks, self.shard, self.launches);
        let least = search.values(&vec![0; variables.len()]);
        // Whether the least values can be launched shows later, with all others.
        _ = self.description.bound_to(&least).and_then(|it| it.prepare_in(workshop, &|text| progress.message(text)));

        let bench = Bench::new(&self.description, workshop);
        let prefix = bench.journal_prefix();
        let known = journal.map(|journal| bench.recall(journal, &prefix)).unwrap_or_default();
        let (started, mut checked) = (Instant::now(), Checked::empty(variables, search.points()));
        let (deadline, mut example) = (started + self.time.min(Duration::from_secs(1 << 30)), None);
        while !checked.is_out_of_time
            && let batch @ [_, ..] = &search.next_batch()[..]
        {
            let values = Vec::from_iter(batch.iter().map(|point| search.values(point)));
            let trials = in_parallel(&values, progress, |values| match known.get(values) {
                Some(trial) => Ok(trial.clone()),
                None => bench.trial(values, deadline),
            });
            let mut new = Vec::new();
            for ((point, values), trial) in batch.iter().zip(values).zip(trials) {
                let tried = search.tried();
                match &trial {
                    Ok(trial) => search.note(point, trial.path, &trial.causes),
                    Err(spent) if *spent > self.time / 2 => checked.abandoned = Some(values.clone()),
                    Err(_) => {}
                }
                checked.is_out_of_time |= trial.is_err();
                let Ok(trial) = trial else { continue };
                checked.refused += u64::from(trial.is_refused) * (search.tried() - tried);
                checked.tiling_keys.extend(trial.ran.map(|ran| ran.1));
                example = example.or(trial.ran.map(|_| values.clone()));
                match known.contains_key(&values) {
                    true => checked.recalled += 1,
                    // What kept a launch from running may be mended by the next time.
                    false if trial.ran.is_none() && !trial.is_refused => {}
                    false => new.push((format!("{prefix}{}", values.iter().join(",")), trial)),
                }
            }
            if let Some(Err(error)) = journal.filter(|_| !new.is_empty()).map(|journal| journal.note(new)) {
                progress.message(&causes(error.as_ref()));
            }
        }
        checked.simulate_s = started.elapsed().as_secs_f64();
        (checked.tried, checked.is_exhaustive, checked.paths) =
            (search.tried(), search.is_exhaustive(), search.paths());
        for (cause, failing) in search.failing().iter().sorted_by_key(|it| check::size(&it.1.smallest)) {
            let (smallest, size) = (search.values(&failing.smallest), check::size(&failing.smallest).0 as f64);
            let evidence = bench.evidence(&smallest, cause)?;
            checked.failures.push(Failure { cause: cause.clone(), count: failing.count, smallest, evidence, size });
        }
        checked.example =
            example.map(|values| self.description.prepare_at(&values, workshop).map(|it| (values, it))).transpose()?;
        let has_crash = checked.failures.iter().any(|it| matches!(it.evidence, Evidence::Crash(_)));
        if checked.example.is_none() && !has_crash && checked.tried > 0 {
            // A new workshop gives the error itself, and not only its words.
            let first = checked.failures.first().map_or(&least, |failure| &failure.smallest);
            let attempt =
                self.description.prepare_at(first, &Workshop::new(&self.description)?).and_then(|it| it.attempt(None));
            attempt.map_err(|error| error.context(format!("no launch could run; with {}", checked.spell(first))))?;
        }
        Ok(checked)
    }
}

impl Checked {
    fn empty(variables: &[(String, check::Domain)], points: u128) -> Self {
        let (tried, refused, recalled, is_exhaustive, is_out_of_time, abandoned) = Default::default();
        let (failures, paths, tiling_keys, simulate_s, example) = Default::default();
        let variables = variables.iter().map(|it| it.0.clone()).collect();
        Self {
            variables,
            points,
            tried,
            refused,
            recalled,
            is_exhaustive,
            is_out_of_time,
            abandoned,
            failures,
            paths,
            tiling_keys,
            simulate_s,
            example,
        }
    }

    /// `n=2049, blocks=2`.
    pub(crate) fn spell(&self, values: &[i64]) -> String {
        let pairs = self.variables.iter().zip(values).map(|(name, value)| format!("{name}={value}")).join(", ");
        if pairs.is_empty() { "no variables".to_owned() } else { pairs }
    }
}

impl Failure {
    /// Whether it is more than a warning.
    pub fn is_error(&self) -> bool {
        !matches!(&self.evidence, Evidence::Finding(_, finding) if finding.severity == Severity::Warning)
    }
}
