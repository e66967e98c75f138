//! Runs the scalar unit ahead of the fills that its stores wait for, and then puts the waits back into its time.
//!
//! Meanwhile it does only what depends on neither the time nor the port: arithmetic, plain accesses to UB, and stores
//! to GM. At anything else it sends its [`Trail`] and stalls. So the run is the same as if it had waited at each miss.

use sim_cache::Region;
use sim_isa::Pipe;
use sim_isa::scalar::Stop;

use super::Core;
use super::context::Attempt;
use crate::observer::{Activity, LineAccess, Moment};
use crate::port::{Request, SharedMemory, Trail};

impl Core {
    /// Goes on from `stop`, at which a trail is open, as far as it can.
    #[inline(never)]
    pub(super) fn run_ahead(&mut self, mut stop: Stop, gm: &SharedMemory, [until, limit]: [u64; 2]) -> Attempt {
        while let Some(trail) = self.cache.trail.as_mut().filter(|_| stop == Stop::Limit && self.hart.cycle < until) {
            let (cycle, length) = (self.hart.cycle, self.cx.timeline.sample_cycles(self.hart.cycle));
            let cuts = trail.misses.last().map(|miss| miss.cycle).max(trail.samples.last().map(|sample| sample.1));
            let mut start = cuts.unwrap_or(cycle);
            if cycle - start >= length {
                trail.samples.push((self.hart.site(), cycle, trail.misses.len()));
                start = cycle;
            }
            stop = self.run_hart(gm, [until, limit], &mut until.min(start + length), false).0;
        }
        self.has_returned_ahead = stop == Stop::Returned;
        let Some(trail) = self.cache.trail.take() else { return Ok(()) };
        Err(self.cx.ask(trail.next_time().unwrap_or(self.hart.cycle), Request::Trail(trail)))
    }

    /// Takes in what the port has served of `trail`, and returns the scalar unit's time.
    pub(super) fn rejoin(&mut self, trail: &Trail) -> u64 {
        self.cache.prefetch_after(trail);
        let (timeline, line_bytes) = (&mut self.cx.timeline, self.cache.dcache().line_bytes());
        let (mut samples, mut waited) = (trail.samples.iter().peekable(), 0);
        let mut victims = trail.victims.iter().peekable();
        for (index, miss) in trail.misses.iter().take_while(|miss| miss.filled > 0).enumerate() {
            let at = miss.cycle + waited;
            let mut pass = |how, line, at, done: u64| {
                let (start, activity) =
                    (Moment { at, ..Moment::default() }, Activity::Line(how, Region::new(line, line_bytes)));
                timeline.spend(Pipe::Scalar, miss.site, start, done - at, activity);
            };
            pass(LineAccess::Fill, miss.line, at, miss.filled);
            if let Some(victim) = victims.next_if(|_| miss.written > 0) {
                pass(LineAccess::WriteBack, victim.address, miss.filled, miss.written);
            }
            timeline.wait_for_memory(miss.site, at..miss.filled);
            waited = miss.filled - miss.cycle;
            while let Some(&(site, cycle, _)) = samples.next_if(|sample| sample.2 == index + 1) {
                timeline.cut_scalar(site, cycle + waited);
            }
        }
        timeline.count_scalar(trail.traffic[0], false);
        timeline.count_scalar(trail.traffic[1], true);
        self.cache.close_trail(trail);
        (self.hart.cycle, self.cx.stall) = (self.hart.cycle + waited, None);
        self.hart.cycle
    }
}
