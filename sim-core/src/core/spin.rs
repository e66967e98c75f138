//! Recognises a loop that can never end because it asks nothing of the port, such as a poll of a cached flag.

use super::Core;
use super::context::Stall;
use crate::port::SharedMemory;

/// How long a core runs before it is first suspected. The interval doubles, so probing costs next to nothing.
const FIRST_INTERVAL: u64 = 50_000;
/// The longest loop that is recognised, in taken branches.
const MOST_STEPS: usize = 512;

#[derive(Clone, Debug)]
pub(super) struct Probe {
    due: u64,
    interval: u64,
}

impl Probe {
    pub fn new(start: u64) -> Self {
        Self { due: start + FIRST_INTERVAL, interval: FIRST_INTERVAL }
    }
}

impl Core {
    /// Stalls the core for good if it is certain to come back to its present state.
    pub(super) fn is_spinning(&mut self, gm: &SharedMemory) -> bool {
        if self.hart.cycle < self.spin.due || !self.is_alone() {
            return false;
        }
        let probe = &mut self.spin;
        probe.interval = probe.interval.saturating_mul(2);
        probe.due = self.hart.cycle.saturating_add(probe.interval);

        let mut ahead = self.clone();
        ahead.cx.recorder = None;
        let step = |core: &mut Self| {
            core.run(gm, core.hart.cycle + 1, &mut None);
            core.is_alone()
        };
        // The first step leaves the core where every later one can: just after a taken branch or an instruction.
        step(&mut ahead);
        ahead.cache.last_load = None;
        let (site, registers, fingerprint) = (ahead.hart.site(), *ahead.hart.registers(), ahead.fingerprint());
        let same = |core: &Self| {
            core.hart.site() == site && *core.hart.registers() == registers && core.fingerprint() == fingerprint
        };
        let spins = (0..MOST_STEPS).map_while(|_| step(&mut ahead).then(|| same(&ahead))).any(|same| same);
        if spins {
            (self.cx.stall, self.cache.last_load) = (Some(Stall::Spin), ahead.cache.last_load);
        }
        spins
    }

    /// Whether only the scalar unit is at work, and it has asked for nothing.
    fn is_alone(&self) -> bool {
        self.cx.stall.is_none()
            && self.cx.answer.is_none()
            && self.cx.abort.is_none()
            && !self.pipes.has_jobs_under_way()
            && self.requests().iter().all(|sent| sent.1.is_note())
    }
}
