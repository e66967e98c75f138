//! The port at which cores meet. It serves one request at a time, in whatever order its scheduler picks.

mod cross_core;
mod footprint;
mod memory;
mod polling;

pub(crate) use cross_core::CrossCore;
pub use footprint::Footprint;
pub(crate) use memory::reads_of;
pub(crate) use polling::{Polls, Watch};
use sim_cache::hazard::Fill;

use crate::Device;
use crate::core::{Request, Seen};
use crate::diagnosis::unpack;

impl Device {
    /// Serves the request at `index` in the outbox of the core in `slot`.
    pub(crate) fn serve(&mut self, slot: usize, index: usize) {
        let Some((at, request)) = self.slots[slot].take_request(index) else { return };
        match request {
            Request::Touched(seen, fill) => self.check(slot, &seen, Some(&fill)),
            Request::Flushed { line, view, origin } => {
                let buffer = self.buffer_of(line);
                let (core, launch) = self.seated(slot);
                launch.sites.learn(core, unpack(origin.site));
                launch.history.iter_mut().for_each(|history| history.flush(buffer, line, &view, origin));
            }
            Request::Fill(_) | Request::BypassLoad(_) | Request::Transfer { .. } => self.serve_read(slot, at, request),
            Request::WriteBack(seen, line) => self.serve_write_back(slot, at, &seen, &line),
            Request::BypassStore(seen, value) => self.serve_bypass_store(slot, at, &seen, value),
            Request::Commit(pipe, parcel) => self.serve_commit(slot, at, pipe, parcel),
            Request::Signal(signal) => self.serve_signal(slot, signal),
            Request::Await { id, view } => self.serve_await(slot, at, id, &view),
            Request::Pause(_) => self.resume(slot, at),
            Request::Exit => self.end_block(slot, at),
            Request::Abort => self.abort_from(slot, at),
        }
    }

    /// The address of the allocation that `address` means.
    fn buffer_of(&self, address: u64) -> u64 {
        self.shared.memory.allocation_near(address).map_or(0, |buffer| buffer.address())
    }

    /// Enters an access in the launch's footprint, and in its history if it is checked.
    fn check(&mut self, slot: usize, seen: &Seen, fill: Option<&Fill>) {
        let buffer = self.buffer_of(seen.access.region.start());
        let (core, launch) = self.seated(slot);
        launch.footprint.iter_mut().for_each(|footprint| footprint.add(&seen.access));
        let Some(history) = &mut launch.history else { return };
        launch.sites.learn(core, unpack(seen.access.origin.site));
        fill.iter().for_each(|fill| launch.sites.learn(core, unpack(fill.origin.site)));
        let mut found = Vec::new();
        history.record(buffer, seen.access, &seen.view, fill, &mut found);
        if !found.is_empty() {
            launch.causes.note_hazards(&found, core.back.cached.dcache.line_bytes());
        }
    }
}
