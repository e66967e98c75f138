//! Runs the scalar unit one instruction at a time, for a debugger or a recorder.

use sim_cache::Region;
use sim_isa::Pipe;
use sim_isa::scalar::Stop;

use super::Core;
use super::scalar_bus::{ScalarBus, Shadows};
use crate::debug::{Access, Happening, Onlooker};
use crate::port::SharedMemory;

impl Core {
    /// Does what the hart's own loop does. Also says whether a load was put off for its shadow.
    #[cold]
    pub(super) fn run_in_steps(
        &mut self,
        gm: &SharedMemory,
        [until, limit]: [u64; 2],
        mut is_retry: bool,
        onlooker: &mut Onlooker,
    ) -> (Stop, bool) {
        loop {
            let (flow, site) = (self.hart.next_flow(&self.code), self.hart.site());
            let access = flow.access.map(|it| (Region::new(it.address, it.bytes.into()), it.writes));
            // The last instruction is tried again for as long as the core drains.
            if let Some(tell) = onlooker.as_mut().filter(|_| !self.has_returned) {
                tell(self, Happening::Instruction(access.map(|it| it.0)));
            }
            let keeps_shadows = self.hart.shadows().is_some();
            let mut bus =
                ScalarBus::new(&mut self.cx, &mut self.cache, &mut self.pipes, gm, limit, keeps_shadows, is_retry);
            let stop = self.hart.step(&self.code, &mut bus, until);
            let wants_shadows = matches!(bus.shadows, Shadows::Wanted);
            is_retry = bus.is_retry;
            drop(bus);
            self.has_returned = stop == Some(Stop::Returned);
            if stop.is_none_or(|stop| stop == Stop::Limit) {
                self.cx.record_flow(&flow, site, &self.hart);
                if let Some((tell, (region, writes))) = onlooker.as_mut().zip(access) {
                    let access = Access { region, writes, is_write_back: false, pipe: Pipe::Scalar, site };
                    tell(self, Happening::Access(access));
                }
            }
            if let Some(stop) = stop {
                return (stop, wants_shadows);
            }
        }
    }

    /// Completes the oldest job of `pipe`, and tells of its accesses. Its writes to GM have yet to reach the port.
    #[cold]
    pub(super) fn complete_watched(&mut self, pipe: Pipe, gm: &SharedMemory, onlooker: &mut Onlooker) {
        let accesses = self.pipes.next_accesses(pipe);
        self.pipes.complete(pipe, &mut self.cx, gm);
        onlooker.iter_mut().for_each(|tell| accesses.iter().for_each(|&access| tell(self, Happening::Access(access))));
    }
}
