//! Reports launches and findings as the program runs. One cause is shown once, however often it recurs.

use std::collections::HashMap;

use serde_json::{Value, json};
use sim_core::report::{self, FindingKind, Report, Severity};
use sim_core::{LaunchError, LaunchId, Observer};
use sim_runtime::{Hazard, Monitor, Notice, Operation};
use sim_study::profile::Profile;

use super::child::Settings;
use super::journal::{Entry, Journal};
use crate::commands::console::{self, Progress};
use crate::export::Launched;
use crate::launch::Watchers;
use crate::render::style::{ERROR, FAINT, STRONG, paint};
use crate::render::{self, hazard};

/// How many launches, findings and failed calls are shown. The JSON report has them all.
const SHOWN_LAUNCHES: usize = 100;
const SHOWN_FINDINGS: usize = 20;
const SHOWN_FAILED_CALLS: usize = 10;

pub(super) struct Reporter {
    settings: Settings,
    journal: Option<Journal>,
    /// Whether it writes text to standard error.
    prints: bool,
    /// Each cause seen so far, with its number in the journal.
    causes: HashMap<Cause, usize>,
    /// How many launches, findings and failed calls have come up for showing.
    shown: [usize; 3],
    watchers: Watchers<KernelProgress>,
    /// The launches so far, kept only if files are to be written about them.
    kept: Vec<(Report, Profile)>,
}

/// Shows progress for as long as some kernel runs.
struct KernelProgress {
    enabled: bool,
    running: Option<Progress>,
}

impl Observer for KernelProgress {
    fn progress(&mut self, cycle: u64) {
        if self.enabled {
            self.running.get_or_insert_default().progress(cycle);
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Cause {
    InKernel(report::Cause),
    /// The two operations, and whether each writes.
    Hazard(FindingKind, [(Operation, bool); 2]),
}

#[derive(Clone, Copy)]
enum Topic {
    Launches,
    Findings,
    FailedCalls,
}

impl Monitor for Reporter {
    fn notice(&mut self, notice: Notice) {
        self.watchers.progress.running = None;
        match notice {
            Notice::Kernel { id, name, stream, start_us, result } => match *result {
                Ok(report) => self.kernel(id, report, stream, start_us),
                Err(error) => self.unsupported(&name, &error),
            },
            Notice::Operator { name, stream, start_us, time_us, status } => {
                let failed = if status == 0 { String::new() } else { format!(", returned {status}") };
                let line = format!("{} on the AI CPU: {time_us:.2} us{failed}", paint(STRONG, &name));
                let launch = json!({"operator": name, "status": status, "time_us": time_us});
                self.launch(&line, launch, stream, start_us);
            }
            Notice::Hazard(hazard) => self.hazard(&hazard),
            Notice::FailedCall { function, error } => {
                let code = error.code as i32;
                self.show(Topic::FailedCalls, || paint(FAINT, format!("note: {function} failed with {code}: {error}")));
                self.write(Entry::FailedCall(json!({"function": function, "code": code, "message": error.message})));
            }
        }
    }

    fn program_ended(&mut self) {
        let launches: Vec<_> = self.kept.iter().map(|(report, profile)| Launched { report, profile }).collect();
        if let Err(error) = self.settings.exports.write(&self.settings.setting(), &launches, &console::message) {
            console::error(&error);
            self.write(Entry::ExportFailed);
        }
    }

    fn observer(&mut self) -> Option<&mut dyn Observer> {
        Some(&mut self.watchers)
    }
}

impl Reporter {
    pub fn new(settings: Settings, journal: Option<Journal>, prints: bool) -> Self {
        let profiler = settings.exports.profiler(settings.product.clone());
        let watchers = Watchers { profiler, progress: KernelProgress { enabled: prints, running: None } };
        Self { settings, journal, prints, causes: HashMap::new(), shown: [0; 3], watchers, kept: Vec::new() }
    }

    fn kernel(&mut self, id: Option<LaunchId>, mut report: Report, stream: u32, start_us: f64) {
        if !report.output.is_empty() {
            flush_program_output();
            // A closed standard output is for the program to notice.
            console::print(&report.output).ok();
        }
        let profiler = &mut self.watchers.profiler;
        let profile = match id {
            Some(id) => profiler.take(id, &report),
            None => profiler.take_last(&report),
        };
        let allowed = self.settings.policy.apply(&mut report);
        let settings = self.settings.clone();
        self.launch(
            &format!("{}{}", render::text::headline(&report, &settings.product), render::why::clause(&profile)),
            render::json::launch_in_full(Launched { report: &report, profile: &profile }),
            stream,
            start_us,
        );
        let setting = settings.setting();
        for (finding, shown) in report.findings.iter().map(|it| (it, true)).chain(allowed.iter().map(|it| (it, false)))
        {
            let cause = Cause::InKernel(finding.cause());
            if !self.recurs(cause, finding.count) {
                let mut value = setting.json(finding);
                value["kernel"] = json!(report.kernel);
                self.finding(value, shown.then(|| setting.text(finding)));
            }
        }
        if settings.exports.wanted() {
            self.kept.push((report, profile));
        }
    }

    fn launch(&mut self, line: &str, mut launch: Value, stream: u32, start_us: f64) {
        self.show(Topic::Launches, || {
            format!("{} {line}", paint(FAINT, format!("[{start_us:.2} us, stream {stream}]")))
        });
        (launch["stream"], launch["start_us"]) = (json!(stream), json!(start_us));
        self.write(Entry::Launch(launch));
    }

    fn unsupported(&mut self, kernel: &str, error: &LaunchError) {
        let message = format!("kernel `{kernel}` cannot be simulated: {error}");
        self.show(Topic::Findings, || format!("{}: {message}", paint(ERROR, "error")));
        self.write(Entry::Unsupported(message));
    }

    fn hazard(&mut self, hazard: &Hazard) {
        let cause = Cause::Hazard(
            hazard::kind(hazard),
            [&hazard.first, &hazard.second].map(|it| (it.operation.clone(), it.writes)),
        );
        if self.settings.options.checks && !self.recurs(cause, 1) {
            let chosen = self.settings.policy.severity_of_error(hazard::kind(hazard));
            let value = hazard::json(hazard, chosen.unwrap_or(Severity::Error));
            self.finding(value, chosen.map(|severity| hazard::text(hazard, severity)));
        }
    }

    /// Counts a cause that has come up before, or else remembers it.
    fn recurs(&mut self, cause: Cause, count: u64) -> bool {
        let next = self.causes.len();
        let number = *self.causes.entry(cause).or_insert(next);
        if number < next {
            self.write(Entry::Recurrence { number, count });
        }
        number < next
    }

    /// Reports a new cause. It has no `text` if the user allows it.
    fn finding(&mut self, finding: Value, text: Option<String>) {
        self.write(Entry::Finding { finding, allowed: text.is_none() });
        if let Some(text) = text {
            self.show(Topic::Findings, || text);
        }
    }

    fn show(&mut self, topic: Topic, text: impl FnOnce() -> String) {
        let (limit, noun) = match topic {
            Topic::Launches => (SHOWN_LAUNCHES, "launches"),
            Topic::Findings => (SHOWN_FINDINGS, "findings"),
            Topic::FailedCalls => (SHOWN_FAILED_CALLS, "failed calls"),
        };
        self.shown[topic as usize] += 1;
        let number = self.shown[topic as usize];
        if self.prints && number <= limit + 1 {
            flush_program_output();
            let rest = || paint(FAINT, format!("note: further {noun} are not shown; --json lists them all"));
            console::message(&if number <= limit { text() } else { rest() });
        }
    }

    fn write(&self, entry: Entry) {
        self.journal.iter().for_each(|journal| journal.write(&entry));
    }
}

/// Keeps our lines in order with what the program has printed so far.
fn flush_program_output() {
    unsafe extern "C" {
        #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
        static stdout: *mut libc::FILE;
    }
    // SAFETY: the C library sets `stdout` before any of our code runs.
    unsafe { libc::fflush(stdout) };
}
