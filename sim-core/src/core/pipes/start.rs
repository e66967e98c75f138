//! Lets entries leave the queues: jobs start, waits pass and flags are raised.

use sim_cache::order::SCALAR_LANE;
use sim_isa::{Memory, Pipe};

use super::Pipes;
use super::queue::{Announcement, Pending, Queued, Task};
use crate::core::context::Context;
use crate::core::job::{Stage, region_of};
use crate::core::order::TENSOR_LANE;
use crate::observer::{Activity, Moment};
use crate::port::{Request, Signal};
use crate::report::Action;
use crate::timing::Demand;

impl Pipes {
    /// Starts, signals and passes all that can be.
    #[inline]
    pub fn settle(&mut self, cx: &mut Context) {
        while self.unsettled != 0 {
            let pipe = Pipe::ALL[self.unsettled.trailing_zeros() as usize];
            self.unsettled &= self.unsettled - 1;
            while self.leave_queue(pipe, cx).is_some() {}
            while self.announce_pending(pipe, cx).is_some() {}
            let state = &self.states[pipe];
            self.completions[pipe] = match state.jobs.front().map(|job| job.stage) {
                Some(Stage::Due(at) | Stage::Landed(at)) => at.max(state.last_done.at),
                _ => u64::MAX,
            };
            if state.follows.0 == state.completed + 1 {
                self.completions[pipe] =
                    self.followed_done(pipe).map_or(u64::MAX, |it| it.at.max(self.completions[pipe]));
            }
        }
    }

    #[inline]
    fn leave_queue(&mut self, pipe: Pipe, cx: &mut Context) -> Option<()> {
        let depth = cx.setup.limits.queue_depths[pipe];
        let state = &mut self.states[pipe];
        let &Queued { task, site, issued, ref clock } = state.queue.front()?;
        let (ready, lane) = (state.free.latest(issued), pipe as usize);
        let mut start = ready;
        match task {
            Task::Start { after } => {
                let awaited = after.max(state.jobs[(state.started - state.completed) as usize].makes_room);
                if state.completed < awaited {
                    return None;
                } else if state.completed == awaited {
                    start = start.latest(state.last_done);
                }
                let clock = *clock;
                if matches!(pipe, Pipe::Cube | Pipe::Fixpipe) {
                    start = self.pass_unit_flags(pipe, start)?;
                }
                let state = &mut self.states[pipe];
                state.clock.join(&clock);
                state.clock.0[lane] = state.clock.0[lane].max(after);
                self.start_job(pipe, start, cx);
            }
            Task::Wait(flag, index) => {
                let flag_state = self.flags.at(index);
                let (raised, learnt) = flag_state.raised.take()?;
                start = start.latest(raised);
                state.clock.join(&learnt);
                let wait = Activity::Wait { flag, set: raised.by, held: start.at - ready.at };
                state.free = cx.timeline.spend(pipe, site, start, 1, wait);
                flag_state.lowered = state.free;
                self.unsettle(flag.from);
            }
            Task::Barrier if state.completed < state.started => return None,
            Task::Barrier => {
                start = start.latest(state.last_done);
                state.clock.0[lane] = state.started;
                state.free = cx.timeline.spend(pipe, site, start, 0, Activity::Barrier { held: start.at - ready.at });
            }
            Task::Announce(announcement) => {
                state.clock.join(clock);
                let mut clock = state.clock;
                clock.0[lane] = state.started;
                state.pending.push_back(Pending { announcement, site, ready, clock });
                state.free = ready;
            }
        }
        let state = &mut self.states[pipe];
        state.queue.pop_front();
        if state.departures.len() == depth {
            state.departures.pop_front();
        }
        state.departures.push_back(Moment { at: start.at, by: state.free.by });
        cx.timeline.counters.waiting[pipe] += start.at - ready.at;
        cx.timeline.counters.instructions[pipe] += 1;
        Some(())
    }

    fn start_job(&mut self, pipe: Pipe, start: Moment, cx: &mut Context) {
        let state = &mut self.states[pipe];
        state.started += 1;
        let (serial, clock, span) = (state.started, state.clock, cx.timeline.new_id());
        let has_values = pipe == Pipe::Vector && cx.local.non_finite.is_some();
        let reach = has_values.then(|| state.reach(serial, cx.local.memories.get(Memory::Ub))).flatten();
        let (job, stamp) = (state.job(serial), cx.order.job_stamp(pipe, serial));
        (job.clock, job.start, job.span, job.reach) = (clock, start, span, reach);
        let sent = start.at + job.cost.occupancy;
        if job.first_global.is_some() {
            let mut transfer = self.spare_transfers.pop().unwrap_or_default();
            (transfer.serial, transfer.cost, transfer.loaded_hull) = (serial, job.cost, job.loaded_hull);
            for access in job.global_accesses() {
                let (writes, bypasses_l2) = (access.usage.writes(), access.operand.bypasses_l2);
                let (is_atomic, is_wide) = (job.plan.atomic.is_some(), job.cost.is_wide);
                let demand = Demand { region: region_of(access), writes, bypasses_l2, is_atomic, is_wide };
                transfer.demands.push((demand, Default::default()));
                if !writes {
                    transfer.reads.push(job.gm_access(access, stamp, &cx.order));
                }
            }
            cx.outbox.send(start.at, Request::Transfer(pipe, transfer));
        } else {
            job.stage = Stage::Due(sent + job.cost.latency);
        }
        cx.local.check_job(job, stamp, &mut cx.log);
        state.free = Moment { at: sent, by: span };
    }

    #[inline]
    fn announce_pending(&mut self, pipe: Pipe, cx: &mut Context) -> Option<()> {
        let state = &self.states[pipe];
        let first = state.pending.front().filter(|first| first.clock.0[pipe as usize] <= state.completed)?;
        self.announce(pipe, Pending { ready: first.ready.latest(state.last_done), ..*first }, cx)?;
        self.states[pipe].pending.pop_front().map(drop)
    }

    /// `None` if it must wait for its flag to be lowered.
    #[inline]
    pub fn announce(&mut self, pipe: Pipe, set: Pending, cx: &mut Context) -> Option<()> {
        let Pending { announcement, site, ready, mut clock } = set;
        let sync = &cx.setup.product.sync;
        match announcement {
            Announcement::Flag(flag, index) => {
                let state = self.flags.at(index);
                if state.raised.is_some() {
                    return None;
                }
                let (start, cycles) = (ready.latest(state.lowered), u64::from(*sync.flag_cycles));
                state.raised = Some((cx.timeline.spend(pipe, site, start, cycles, Activity::Set(flag)), clock));
                self.unsettle(flag.to);
            }
            Announcement::CrossCore { mode, id, epoch } => {
                (clock.0[SCALAR_LANE], clock.0[TENSOR_LANE]) = (epoch, epoch);
                let arrival =
                    cx.timeline.spend(pipe, site, ready, (*sync.cross_core_cycles).into(), Activity::CrossCoreSet(id));
                let (set, view) = (cx.party(pipe, Action::Set, site), cx.order.view_at(clock));
                cx.outbox.send(ready.at, Request::Signal(Box::new(Signal { mode, id, set, view, arrival })));
            }
        }
        Some(())
    }
}
