//! What `compare` and `sweep` share.

use std::process::ExitCode;

use sim_console::flags::TERMS;
use sim_console::terminal;
use sim_launch::Run;
use sim_report::Context;
use sim_report::export::Exports;
use sim_report::study::{StoredReport, Verdict};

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
