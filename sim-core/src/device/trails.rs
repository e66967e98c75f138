//! Serves the trail of a core that has run ahead: its hits at once, and each fill and write-back in its turn.

use super::Device;
use super::blocks::Ending;
use super::running::Running;
use crate::launch::LaunchError;
use crate::port::{Sender, Trail};

impl Device {
    /// The core learns of nobody on its trail and tells nobody, so its stores can be checked before their time.
    #[inline(never)]
    pub(super) fn begin_trail(&mut self, slot: usize, mut trail: Box<Trail>) {
        let (core, launch) = (self.slots[slot].core(), self.launches.get(self.slots[slot].launch));
        launch.polls.follow_trail(&trail, &self.port);
        launch.checker.consume_hits(std::mem::take(&mut trail.hits), core.stacks());
        self.slots.keep_trail(slot, trail);
    }

    /// Serves the next request on the `trail` of the core in `slot`, which is sent `at`.
    #[inline]
    pub(super) fn serve_trail(&mut self, slot: usize, at: u64, mut trail: Box<Trail>) {
        self.port.land();
        let id = self.slots[slot].launch;
        let from = Sender { launch: id, core: slot, seed: self.launches.find(id).setup().options.seed };
        if trail.writes_next() {
            self.note_written(slot, at, &trail.write.access.region);
            let Running { polls, checker, .. } = self.launches.get(id);
            self.port.write_back_for(from, &mut trail, &mut |event| {
                checker.consume(event, self.slots[slot].core().stacks())
            });
            if polls.concerns_ended(&trail.write) {
                polls.reconsider(&trail.write, checker, &self.port);
            }
        } else if self.port.fill_for(from, &mut trail).is_none() {
            return self.end_launch(id, at, Ending::Error(LaunchError::NeedsValues));
        }
        self.slots.keep_trail(slot, trail);
    }
}
