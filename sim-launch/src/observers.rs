//! Joins the two observers of every run.

use sim_core::{LaunchId, Observer, Sites, Span};
use sim_study::profile::Profiler;

/// Gives the spans to a profiler, and the progress to someone else.
pub struct Observers<P> {
    /// Receives the spans.
    pub profiler: Profiler,
    /// Receives the progress.
    pub progress: P,
}

impl<P: Observer> Observer for Observers<P> {
    fn progress(&mut self, cycle: u64) {
        self.progress.progress(cycle);
    }

    fn cancels(&self) -> bool {
        self.progress.cancels()
    }

    fn wants_spans(&self) -> bool {
        true
    }

    fn spans(&mut self, launch: LaunchId, spans: &[Span]) {
        self.profiler.spans(launch, spans);
    }

    fn take_spans(&mut self, launch: LaunchId, spans: &mut Vec<Span>) {
        self.profiler.take_spans(launch, spans);
    }

    fn launch_ended(&mut self, launch: LaunchId, sites: &Sites) {
        self.profiler.launch_ended(launch, sites);
        self.progress.launch_ended(launch, sites);
    }

    fn debugger(&mut self) -> Option<&mut dyn sim_core::debug::Debugger> {
        self.progress.debugger()
    }
}
