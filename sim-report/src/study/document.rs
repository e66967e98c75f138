//! The JSON documents of comparisons and sweeps. A sweep's is also the file that its shards are merged from.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sim_launch::study::{Point, ProductRun, Sweep};

use super::stored::{StoredReport, Summary};
use crate::json::SCHEMA;

/// What a study's runs come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// A run has an error finding, or a buffer that is not as expected.
    Failed,
    /// Nothing ran, or too little for a verdict.
    Undecided,
}

/// One run of a study, with what tells it from the others.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry<T> {
    #[serde(flatten)]
    pub about: T,
    #[serde(flatten)]
    pub result: Attempt,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Attempt {
    Report(Box<StoredReport>),
    /// Why it could not run.
    Error(String),
}

impl<T> Entry<T> {
    fn new(about: T, result: sim_launch::Result<StoredReport>) -> Self {
        let plain = |error: sim_launch::Error| anstream::adapter::strip_str(&error.to_string()).to_string();
        Self {
            about,
            result: result.map_or_else(|error| Attempt::Error(plain(error)), |it| Attempt::Report(it.into())),
        }
    }

    pub fn summary(&self) -> Option<&Summary> {
        if let Attempt::Report(report) = &self.result { Some(&report.summary) } else { None }
    }

    /// The one of `entries` that takes the least time and has not failed, with that time.
    pub fn fastest(entries: &[Self]) -> Option<(&T, f64)> {
        let timed =
            entries.iter().filter_map(|it| Some((&it.about, it.summary().filter(|it| !it.has_failed())?.time_us)));
        timed.min_by(|one, other| one.1.total_cmp(&other.1))
    }

    fn verdict(entries: &[Self]) -> Verdict {
        match entries.iter().filter_map(Self::summary).map(Summary::has_failed).max() {
            None if !entries.is_empty() => Verdict::Undecided,
            Some(true) => Verdict::Failed,
            _ => Verdict::Passed,
        }
    }
}

/// One launch on several products.
#[derive(Serialize)]
pub struct Comparison {
    schema: u32,
    fastest: Option<String>,
    pub(super) runs: Vec<Entry<OnProduct>>,
}

#[derive(Serialize)]
pub(super) struct OnProduct {
    pub product: String,
    pub calibrated: bool,
}

impl Comparison {
    pub fn new(runs: Vec<ProductRun<StoredReport>>) -> Self {
        let entry = |it: ProductRun<_>| {
            Entry::new(OnProduct { product: it.name, calibrated: it.product.is_calibrated() }, it.result)
        };
        let runs: Vec<_> = runs.into_iter().map(entry).collect();
        Self { schema: SCHEMA, fastest: Entry::fastest(&runs).map(|(it, _)| it.product.clone()), runs }
    }

    pub fn verdict(&self) -> Verdict {
        Entry::verdict(&self.runs)
    }
}

/// The points of a sweep, or of one shard of it.
#[derive(Serialize, Deserialize)]
pub struct SweepResult {
    schema: u32,
    /// What was run.
    pub file: String,
    /// The digest that its shards share.
    pub(super) sweep: String,
    pub(super) shard: String,
    pub(super) total: usize,
    pub(super) axes: Vec<Axis>,
    pub(super) fastest: Option<usize>,
    pub(super) points: Vec<Entry<AtPoint>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Axis {
    pub key: String,
    values: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct AtPoint {
    pub index: usize,
    pub vary: Map<String, Value>,
}

impl SweepResult {
    pub fn new(file: String, sweep: &Sweep, points: Vec<Point<StoredReport>>) -> Self {
        let vary = |index| sweep.grid.point(index).into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        let points: Vec<_> = points
            .into_iter()
            .map(|it| Entry::new(AtPoint { index: it.index, vary: vary(it.index) }, it.result))
            .collect();
        let axes = sweep.grid.axes().iter().map(|it| Axis { key: it.key.clone(), values: it.values.clone() }).collect();
        let (shard, total, fastest) =
            (sweep.shard.to_string(), sweep.grid.points(), Entry::fastest(&points).map(|it| it.0.index));
        Self { schema: SCHEMA, file, sweep: sweep.digest(), shard, total, axes, fastest, points }
    }

    pub fn verdict(&self) -> Verdict {
        Entry::verdict(&self.points)
    }
}
