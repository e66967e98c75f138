//! What the commands that make many runs share.

use std::process::ExitCode;
use std::time::Duration;

use sim_console::flags::{TERMS, integer};
use sim_console::terminal;
use sim_launch::Run;
use sim_report::Context;
use sim_report::export::Exports;
use sim_report::study::{StoredReport, Verdict};

const MAX_RUNS: u64 = 100_000_000;

/// Parses a number of runs.
pub fn runs(text: &str) -> Result<u64, String> {
    Some(integer(text)?).filter(|runs| (1..=MAX_RUNS).contains(runs)).ok_or(format!("it must be from 1 to {MAX_RUNS}"))
}

/// Parses a budget of time.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("it must be from 0 to 1e9")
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
        Verdict::NothingRan => 2,
    })
}
