//! The report of a host program.

use std::io::{self, BufWriter, Write};

use serde_json::json;
use sim_core::report::{Detail, Report};
use sim_isa::system::Misuse;
use sim_launch::program::{FailedCall, ProgramRun, Setup, Task, Work};
use sim_launch::{Finding, FindingDetail};

use crate::finding::Context;
use crate::style::{FAINT, STRONG, joined, paint};
use crate::terms::Terms;
use crate::{json, local_memory, notes, profile, text};

/// One line for a task that has just ended.
pub fn task_line(Task { stream, start_us, work }: &Task, setup: &Setup) -> String {
    let line = match work {
        Work::Kernel(it) => text::headline(&it.report, &setup.product) + &profile::clause(&it.profile),
        Work::Operator { name, status, time_us } => {
            let failed = if *status == 0 { String::new() } else { format!(", returned {status}") };
            format!("{} on the AI CPU: {time_us:.2} us{failed}", paint(STRONG, name))
        }
    };
    format!("{} {line}", paint(FAINT, format!("[{start_us:.2} us, stream {stream}]")))
}

/// The map of local memory, if `finding` says that one was exhausted in the launch of `report`.
pub fn exhausted_map(finding: &Finding, report: &Report) -> Option<String> {
    let is_exhausted = matches!(
        finding.detail,
        FindingDetail::Kernel { detail: Detail::Misuse { rule: Misuse::MemoryExhausted, .. }, .. }
    );
    is_exhausted.then(|| format!("\nlocal memory, at its fullest\n{}", local_memory::text(report)))
}

/// One line for a call that has just failed.
pub fn failed_call_line(FailedCall { function, code, message }: &FailedCall) -> String {
    notes::text(&[format!("{function} failed with {code}: {message}")])
}

/// A program that has ended.
pub struct Ended<'a> {
    pub run: &'a ProgramRun,
    pub setup: &'a Setup,
    /// Its status, as a shell reports it.
    pub status: u8,
    /// The signal that ended it, in words.
    pub signal: Option<String>,
    pub compile_s: f64,
    pub run_s: f64,
}

impl Ended<'_> {
    fn notes(&self) -> Vec<String> {
        let Setup { product, options, .. } = self.setup;
        let crash = self.signal.iter().map(|signal| format!("the program was ended by {signal}"));
        let unchecked = (!options.checks).then(|| notes::UNCHECKED.to_owned());
        crash
            .chain(unchecked)
            .chain(notes::of_policy(product))
            .chain((!product.is_calibrated()).then(|| notes::trust(product)))
            .collect()
    }

    /// Writes the whole report. The `tasks` can be too many to hold at once.
    pub fn write_json(
        &self,
        tasks: impl Iterator<Item = io::Result<Task>>,
        terms: Terms,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let task = |Task { stream, start_us, work }: &Task| {
            let work = match work {
                Work::Kernel(launched) => json::launch(launched),
                Work::Operator { name, status, time_us } => {
                    json!({"operator": name, "status": status, "time_us": time_us})
                }
            };
            joined([work, json!({"stream": stream, "start_us": start_us})])
        };
        let (run, context) = (self.run, Context::of_program(self.setup, terms));
        let time = (run.totals.cycles, run.totals.time_us);
        let own = json!({
            "status": self.status,
            "failed_calls": run.failed_calls, "unsupported": run.unsupported, "notes": self.notes(),
            "host": {"compile_s": self.compile_s, "run_s": self.run_s},
        });
        let head = joined([json::common(&context, self.setup.options.seed, time, &run.findings), own]).to_string();
        let mut out = BufWriter::new(out);
        write!(out, "{},\"launches\":[", &head[..head.len() - 1])?;
        for (index, next) in tasks.enumerate() {
            write!(out, "{}{}", if index > 0 { "," } else { "" }, task(&next?))?;
        }
        writeln!(out, "]}}").and_then(|()| out.flush())
    }

    /// Its findings as a SARIF log.
    pub fn sarif(&self, terms: Terms) -> serde_json::Value {
        let context = Context::of_program(self.setup, terms);
        let is_whole = self.setup.options.checks && self.signal.is_none() && self.run.unsupported.is_empty();
        crate::sarif::log(self.run.findings.iter().map(|finding| context.json(finding)), None, is_whole)
    }

    /// The last lines of the text report. The rest was shown as it happened.
    pub fn text(&self) -> String {
        let run = self.run;
        let launches = match run.totals.tasks {
            0 => "no launches".to_owned(),
            1 => format!("1 launch, {:.2} us", run.totals.time_us),
            count => format!("{count} launches, {:.2} us in all", run.totals.time_us),
        };
        let verdict =
            text::verdict(&run.findings, run.unsupported.len(), Some((run.failed_calls.len(), "failed call")));
        format!("{}{launches}; {verdict}", notes::text(&self.notes()))
    }
}
