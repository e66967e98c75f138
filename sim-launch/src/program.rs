//! What a host program did on its device, gathered from the runtime's notices.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sim_core::Options;
use sim_core::product::Product;
use sim_runtime::{Hazard, HostFinding, Notice};
use sim_study::profile::Profiler;

use crate::findings::{Finding, Findings};
use crate::policy::Policy;
use crate::run::Launched;

/// The device that a host program sees.
#[derive(Clone)]
pub struct Setup {
    pub product: Arc<Product>,
    pub options: Options,
    pub policy: Policy,
}

/// Something that finished or went wrong, in a form that can leave the program's process.
#[derive(Serialize, Deserialize)]
pub enum Event {
    Task(Task),
    Race(Hazard),
    FailedCall(FailedCall),
    /// A kernel needed something that the simulator lacks.
    Unsupported(String),
    Finding(HostFinding),
}

/// Work that a stream has finished.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub stream: u32,
    pub start_us: f64,
    pub work: Work,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Kernel(Box<Launched>),
    /// An AI CPU operator, with what it returned.
    Operator {
        name: String,
        status: u32,
        time_us: f64,
    },
}

/// A function of the C interface that returned an error.
#[derive(Clone, Serialize, Deserialize)]
pub struct FailedCall {
    pub function: String,
    pub code: i32,
    pub message: String,
}

impl Event {
    /// `profiler` has observed the runtime's cores.
    pub fn new(notice: Notice, profiler: &mut Profiler) -> Self {
        match notice {
            Notice::Kernel { id, name, stream, start_us, result } => match *result {
                Ok(report) => {
                    let profile =
                        if let Some(id) = id { profiler.take(id, &report) } else { profiler.take_last(&report) };
                    Self::Task(Task { stream, start_us, work: Work::Kernel(Box::new(Launched { report, profile })) })
                }
                Err(error) => Self::Unsupported(format!("kernel `{name}` cannot be simulated: {error}")),
            },
            Notice::Operator { name, stream, start_us, time_us, status } => {
                Self::Task(Task { stream, start_us, work: Work::Operator { name, status, time_us } })
            }
            Notice::Hazard(hazard) => Self::Race(hazard),
            Notice::FailedCall { function, error } => Self::FailedCall(FailedCall {
                function: function.into(),
                code: error.code as i32,
                message: error.message,
            }),
        }
    }
}

/// What some tasks come to.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Totals {
    pub tasks: u64,
    /// Those of the kernels.
    pub cycles: u64,
    pub time_us: f64,
}

impl Task {
    pub fn totals(&self) -> Totals {
        match &self.work {
            Work::Kernel(it) => Totals { tasks: 1, cycles: it.report.cycles, time_us: it.report.time_us },
            &Work::Operator { time_us, .. } => Totals { tasks: 1, cycles: 0, time_us },
        }
    }

    /// Whether its totals are all that a verdict needs of it.
    pub fn is_uneventful(&self) -> bool {
        !matches!(&self.work, Work::Kernel(it) if !it.report.findings.is_empty() || !it.report.violations.is_empty() || it.report.history_trimmed)
    }
}

/// What a program has come to so far. It keeps no task, since a program may run for ever.
#[derive(Default)]
pub struct ProgramRun {
    pub totals: Totals,
    pub findings: Findings,
    pub failed_calls: Vec<FailedCall>,
    pub unsupported: Vec<String>,
}

impl ProgramRun {
    /// Returns the findings that are shown and have a new cause.
    pub fn add(&mut self, event: &Event, setup: &Setup) -> &[Finding] {
        match event {
            Event::Task(task) => {
                self.count(task.totals());
                if let Work::Kernel(launched) = &task.work {
                    return self.findings.add_launch(&launched.report, &setup.policy);
                }
            }
            Event::Race(hazard) if setup.options.checks => {
                return self.findings.add_race(hazard.clone(), &setup.policy);
            }
            Event::Finding(found) if setup.options.checks => {
                return self.findings.add_host(found.clone(), &setup.policy);
            }
            Event::Race(_) | Event::Finding(_) => {}
            Event::FailedCall(call) => self.failed_calls.push(call.clone()),
            Event::Unsupported(message) => self.unsupported.push(message.clone()),
        }
        &[]
    }

    /// The exit status for a program whose `own` is that.
    #[doc(hidden)]
    pub fn status(&self, own: u8) -> u8 {
        match own {
            // The program's own verdict means nothing if the simulator could not run its kernel.
            _ if !self.unsupported.is_empty() => 2,
            0 => self.findings.has_errors().into(),
            own => own,
        }
    }

    pub fn count(&mut self, more: Totals) {
        self.totals.tasks += more.tasks;
        self.totals.cycles += more.cycles;
        self.totals.time_us += more.time_us;
    }
}
