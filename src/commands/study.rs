//! What the commands that make many runs share.

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use sim_console::flags::{TERMS, integer};
use sim_console::terminal;
use sim_launch::Run;
use sim_launch::study::Journal;
use sim_report::Context;
use sim_report::export::Exports;
use sim_report::study::{StoredReport, Verdict};
use sim_study::sweep::Shard;

const MAX_RUNS: u64 = 100_000_000;
/// A check remembers each launch.
const MAX_LAUNCHES: u64 = 10_000_000;

fn up_to(most: u64, text: &str) -> Result<u64, String> {
    Some(integer(text)?).filter(|count| (1..=most).contains(count)).ok_or(format!("it must be from 1 to {most}"))
}

/// Parses a number of runs.
pub fn runs(text: &str) -> Result<u64, String> {
    up_to(MAX_RUNS, text)
}

/// Parses the budget of a check.
pub fn launches(text: &str) -> Result<u64, String> {
    up_to(MAX_LAUNCHES, text)
}

/// Parses a budget of time.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("it must be from 0 to 1e9")
}

/// The journal at `path`, or else one in the cache for this shard of the study with `digest`.
pub fn journal(path: Option<&Path>, digest: &str, shard: Shard) -> anyhow::Result<Option<Journal>> {
    let in_cache = || {
        let name = format!("{digest}-{}.jsonl", shard.to_string().replace('/', "-"));
        anyhow::Ok(Journal::open(&sim_compile::writable_cache_folder("sweeps")?.join(name))?)
    };
    Ok(match path {
        Some(path) => Some(Journal::open(path)?),
        None => in_cache().inspect_err(|error| terminal::message(&format!("this cannot be resumed: {error:#}"))).ok(),
    })
}

/// Writes the `exports` of one run, and gives its report.
pub fn keep(run: &Run, exports: &Exports) -> sim_launch::Result<StoredReport> {
    exports.write(&Context::of(&run.prepared, TERMS), &Vec::from_iter(&run.launches), &terminal::message)?;
    StoredReport::new(run, TERMS)
}

pub fn status(verdict: Verdict) -> ExitCode {
    ExitCode::from(match verdict {
        Verdict::Passed => 0,
        Verdict::Failed => 1,
        Verdict::Undecided => 2,
    })
}
