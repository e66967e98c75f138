//! A run's JSON report, as journals and the results of shards keep it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use sim_core::report::Severity;
use sim_isa::Pipe;
use sim_launch::Run;
use sim_study::explore::census::Chance;

use crate::terms::Terms;
use crate::text::busy_share;

/// The whole report, and the part that a study reads.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct StoredReport {
    json: Value,
    pub(super) summary: Summary,
}

#[derive(Deserialize)]
pub(super) struct Summary {
    pub product: String,
    pub completed: bool,
    pub cycles: u64,
    pub time_us: f64,
    pub timing: Timing,
    pub loss: Option<Chance>,
    pub dcache: Option<DCache>,
    cores: Vec<Core>,
    bottleneck: Option<Bottleneck>,
    launches: Vec<Launch>,
    findings: Vec<Finding>,
    expect: Vec<Check>,
}

#[derive(Deserialize)]
pub(super) struct Timing {
    pub numbers: u64,
    pub assumed: u64,
    pub calibrated: Option<bool>,
    error_factor: Option<f64>,
    low_us: Option<f64>,
    high_us: Option<f64>,
}

#[derive(Deserialize)]
pub(super) struct DCache {
    pub bytes: u64,
}

#[derive(Deserialize)]
struct Core {
    name: String,
    cycles: u64,
    busy: BTreeMap<Pipe, u64>,
}

#[derive(Deserialize)]
struct Bottleneck {
    pipe: Pipe,
}

#[derive(Deserialize)]
struct Launch {
    cycles: u64,
    profile: Profile,
}

#[derive(Deserialize)]
struct Profile {
    peaks: Vec<Peak>,
}

#[derive(Deserialize)]
struct Peak {
    resource: String,
    share: Option<f64>,
}

#[derive(Deserialize)]
struct Finding {
    kind: String,
    severity: Severity,
}

#[derive(Deserialize)]
struct Check {
    passed: bool,
}

impl StoredReport {
    /// The report of `run`.
    pub fn new(run: &Run, terms: Terms) -> sim_launch::Result<Self> {
        Ok(crate::json::json(run, terms).try_into().map_err(anyhow::Error::from)?)
    }
}

impl TryFrom<Value> for StoredReport {
    type Error = serde_json::Error;

    fn try_from(json: Value) -> serde_json::Result<Self> {
        Ok(Self { summary: Summary::deserialize(&json)?, json })
    }
}

impl Serialize for StoredReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

impl Summary {
    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(|it| it.severity == Severity::Error) || self.expect.iter().any(|it| !it.passed)
    }

    /// Where its time on the chip should lie; `None` if it stopped, or the report does not say.
    pub fn range(&self) -> Option<RangeInclusive<f64>> {
        let Timing { error_factor, low_us, high_us, .. } = self.timing;
        let of_model = error_factor.map(|factor| (self.time_us / factor, self.time_us * factor));
        low_us.zip(high_us).or(of_model).filter(|_| self.completed).map(|(low, high)| low..=high)
    }

    /// Whether one of the two times lies in the other's range.
    pub fn ties_with(&self, other: &Self) -> bool {
        let covers = |one: &Self, other: &Self| one.range().is_some_and(|range| range.contains(&other.time_us));
        covers(self, other) || covers(other, self)
    }

    pub fn bottleneck(&self) -> String {
        self.bottleneck.as_ref().map_or("", |it| it.pipe.name()).to_owned()
    }

    /// The share that the text report shows; that of the busier kind of core if two have `pipe`.
    pub fn busy_share(&self, pipe: Pipe) -> Option<f64> {
        let kinds =
            self.cores.chunk_by(|a, b| a.name.trim_matches(char::is_numeric) == b.name.trim_matches(char::is_numeric));
        let cycles = |core: &Core| (core.busy.get(&pipe).copied().unwrap_or(0), core.cycles);
        kinds.filter_map(|cores| busy_share(cores.iter().map(cycles))).reduce(f64::max)
    }

    /// How much of the memory's bandwidth the longest launch used.
    pub fn memory_share(&self) -> Option<f64> {
        let longest = self.launches.iter().rev().max_by_key(|launch| launch.cycles)?;
        longest.profile.peaks.iter().find(|peak| peak.resource == "memory")?.share
    }

    /// The kinds of finding, and whether a buffer is not as expected.
    pub fn problems(&self) -> Vec<&str> {
        let mut kinds: Vec<_> = self.findings.iter().map(|finding| finding.kind.as_str()).collect();
        kinds.sort();
        kinds.dedup();
        kinds.extend(self.expect.iter().any(|it| !it.passed).then_some("unexpected-values"));
        kinds
    }
}
