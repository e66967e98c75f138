//! What the child process writes down as the program runs, and the report that its parent makes of that.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::child::Settings;
use super::shell_status;
use crate::commands::console;
use crate::render;
use crate::render::json::SCHEMA;
use crate::render::style::{ERROR, FAINT, GOOD, counted, paint};

/// One line of a journal.
#[derive(Serialize, Deserialize)]
pub(super) enum Entry {
    /// Whether the program's code has been reached.
    Started(bool),
    Launch(Value),
    Finding {
        finding: Value,
        allowed: bool,
    },
    /// The finding of this number, counted from 0, occurred `count` more times.
    Recurrence {
        number: usize,
        count: u64,
    },
    FailedCall(Value),
    /// A kernel needed something that the simulator lacks.
    Unsupported(String),
    /// A file that the user asked for could not be written.
    ExportFailed,
}

pub(super) struct Journal(File);

impl Journal {
    pub fn open(path: &Path) -> Result<Self> {
        File::options().append(true).open(path).map(Self).with_context(|| format!("cannot open {}", path.display()))
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self(self.0.try_clone()?))
    }

    pub fn mark_started(&self, started: bool) {
        self.write(&Entry::Started(started));
    }

    pub fn write(&self, entry: &Entry) {
        if let Err(error) = (&self.0).write_all(format!("{}\n", json!(entry)).as_bytes()) {
            console::message(&format!("warning: the final report will be incomplete: {error}"));
        }
    }
}

/// All that a program did.
#[derive(Default)]
pub(super) struct Summary {
    launches: Vec<Value>,
    /// Each with whether the user allows it.
    findings: Vec<(Value, bool)>,
    failed_calls: Vec<Value>,
    unsupported: Vec<String>,
    export_failed: bool,
}

impl Summary {
    /// `None` if the program never started.
    pub fn read(journal: &Path) -> Result<Option<Self>> {
        let text = fs::read(journal).with_context(|| format!("cannot read {}", journal.display()))?;
        let (mut summary, mut started) = (Self::default(), false);
        // A program that was killed may leave half a line.
        for entry in serde_json::Deserializer::from_slice(&text).into_iter().map_while(Result::ok) {
            match entry {
                Entry::Started(reached) => started = reached,
                Entry::Launch(launch) => summary.launches.push(launch),
                Entry::Finding { finding, allowed } => summary.findings.push((finding, allowed)),
                Entry::Recurrence { number, count } => {
                    if let Some((finding, _)) = summary.findings.get_mut(number) {
                        finding["count"] = json!(finding["count"].as_u64().unwrap_or(0) + count);
                    }
                }
                Entry::FailedCall(call) => summary.failed_calls.push(call),
                Entry::Unsupported(message) => summary.unsupported.push(message),
                Entry::ExportFailed => summary.export_failed = true,
            }
        }
        Ok(started.then_some(summary))
    }

    fn findings(&self, allowed: bool) -> impl Iterator<Item = &Value> {
        self.findings.iter().filter(move |(_, own)| *own == allowed).map(|(finding, _)| finding)
    }

    fn count(&self, severity: &str) -> usize {
        self.findings(false).filter(|finding| finding["severity"] == severity).count()
    }

    fn time_us(&self) -> f64 {
        self.launches.iter().filter_map(|launch| launch["time_us"].as_f64()).fold(0.0, |sum, time| sum + time)
    }

    pub fn exit_status(&self, program: ExitStatus) -> u8 {
        match shell_status(program) {
            // The program's own verdict means nothing if the simulator could not run its kernel.
            _ if !self.unsupported.is_empty() || self.export_failed => 2,
            0 => u8::from(self.count("error") > 0),
            status => status,
        }
    }

    fn notes(settings: &Settings, status: ExitStatus) -> Vec<String> {
        let crash = status.signal().map(|_| format!("the program was ended by {status}"));
        let unchecked = (!settings.options.checks).then(|| "races and cache hazards were not looked for".to_owned());
        let uncalibrated = (!settings.product.is_calibrated()).then(|| render::text::trust(&settings.product));
        crash.into_iter().chain(unchecked).chain(uncalibrated).collect()
    }

    pub fn json(&self, settings: &Settings, status: ExitStatus, [compile_s, run_s]: [f64; 2]) -> Value {
        let allowed = self.findings(true).map(|finding| json!({"kind": finding["kind"], "count": finding["count"]}));
        json!({
            "schema": SCHEMA,
            "product": settings.product.name,
            "seed": settings.options.seed,
            "status": shell_status(status),
            "cycles": self.launches.iter().filter_map(|launch| launch["cycles"].as_u64()).sum::<u64>(),
            "time_us": self.time_us(),
            "timing": render::json::timing(&settings.product),
            "launches": self.launches,
            "findings": self.findings(false).collect::<Vec<_>>(),
            "allowed": allowed.collect::<Value>(),
            "failed_calls": self.failed_calls,
            "unsupported": self.unsupported,
            "notes": Self::notes(settings, status),
            "host": {"compile_s": compile_s, "run_s": run_s},
        })
    }

    /// The last lines of the text report. The child has shown the rest.
    pub fn text(&self, settings: &Settings, status: ExitStatus) -> String {
        let counts = [
            (self.count("error") + self.unsupported.len(), "error"),
            (self.count("warning"), "warning"),
            (self.findings(true).count(), "allowed finding"),
            (self.failed_calls.len(), "failed call"),
        ];
        let listed: Vec<_> =
            counts.iter().filter(|it| it.0 > 0).map(|&(count, noun)| counted(count as u64, noun)).collect();
        let verdict = if listed.is_empty() { "no findings".to_owned() } else { listed.join(", ") };
        let launches = match self.launches.len() {
            0 => "no launches".to_owned(),
            1 => format!("1 launch, {:.2} us", self.time_us()),
            count => format!("{count} launches, {:.2} us in all", self.time_us()),
        };
        let notes = Self::notes(settings, status).into_iter().map(|note| paint(FAINT, format!("note: {note}")) + "\n");
        format!(
            "{}{launches}; {}",
            notes.collect::<String>(),
            paint(if counts[0].0 > 0 { ERROR } else { GOOD }, verdict)
        )
    }
}
