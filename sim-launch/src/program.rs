//! What a host program did on its device, gathered from the runtime's notices.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sim_core::Options;
use sim_core::product::Product;
use sim_runtime::{Hazard, Notice};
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
#[derive(Serialize, Deserialize)]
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

/// All that a program has done so far.
#[derive(Default)]
pub struct ProgramRun {
    pub tasks: Vec<Task>,
    pub findings: Findings,
    pub failed_calls: Vec<FailedCall>,
    pub unsupported: Vec<String>,
}

impl ProgramRun {
    /// Returns the findings that are shown and have a new cause.
    pub fn add(&mut self, event: Event, setup: &Setup) -> &[Finding] {
        match event {
            Event::Task(task) => {
                if let Work::Kernel(launched) = &mut self.tasks.push_mut(task).work {
                    return self.findings.add_launch(&mut launched.report, &setup.policy);
                }
            }
            Event::Race(hazard) if setup.options.checks => return self.findings.add_race(hazard, &setup.policy),
            Event::Race(_) => {}
            Event::FailedCall(call) => self.failed_calls.push(call),
            Event::Unsupported(message) => self.unsupported.push(message),
        }
        &[]
    }

    /// The kernels that ran.
    pub fn launches(&self) -> impl Iterator<Item = &Launched> {
        self.tasks.iter().filter_map(|task| if let Work::Kernel(it) = &task.work { Some(&**it) } else { None })
    }

    /// The time of all tasks.
    pub fn time_us(&self) -> f64 {
        self.tasks.iter().fold(0.0, |sum, task| match &task.work {
            Work::Kernel(launched) => sum + launched.report.time_us,
            Work::Operator { time_us, .. } => sum + time_us,
        })
    }
}
