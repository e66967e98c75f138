//! When a stalled scalar unit goes on, and what a stuck one waits for. A stalled instruction is simply tried again.

use sim_isa::Pipe;

use super::Core;
use super::context::{Attempt, Stall};
use crate::log::RawParty;
use crate::observer::{Activity, Moment};
use crate::report::{Action, Awaited};

impl Core {
    /// Holds the scalar unit until `release`, or stalls it if that is not known yet.
    #[inline]
    pub(super) fn wait_for(&mut self, release: Option<Moment>, stall: Stall) -> Attempt {
        release.map(|release| self.hold_until(release, stall)).ok_or_else(|| self.cx.stall_on(stall))
    }

    #[inline]
    pub(super) fn try_resume(&mut self) {
        let (Some(stall), pipes) = (self.cx.stall, &self.pipes) else { return };
        let release = match stall {
            Stall::Flag(flag) => pipes.flags.get(flag).and_then(|flag| flag.raised.map(|raised| raised.0)),
            Stall::RaisedFlag(flag) => pipes.flags.get(flag).and_then(|it| it.raised.is_none().then_some(it.lowered)),
            Stall::Room(pipe) => pipes.room(pipe, &self.cx),
            Stall::Job(pipe, serial) => pipes.done(pipe, serial),
            Stall::Drain { at_exit } => pipes.drained(at_exit),
            Stall::Memory | Stall::CrossCore(_) => self.cx.answer.as_ref().map(|answer| answer.when),
            Stall::Writes => self.cache.writes_landed(),
            Stall::Spin | Stall::Ended => None,
        };
        if let Some(release) = release {
            self.cx.stall = None;
            self.hold_until(release, stall);
        }
    }

    /// What each pipe waits for when nothing can happen any more. The core may be asleep in a `poll`.
    pub fn waiters(&self, poll: Option<RawParty>) -> Vec<(RawParty, Awaited)> {
        let waiter = |pipe, (on, site)| {
            let action = if matches!(on, Awaited::RaisedFlag(_)) { Action::Set } else { Action::Wait };
            (self.cx.party(pipe, action, site), on)
        };
        let mut waiters: Vec<_> = self.pipes.stuck().map(|(pipe, on)| waiter(pipe, on)).collect();
        let scalar = |on| waiter(Pipe::Scalar, (on, self.hart.site()));
        let load = |(site, region)| self.cx.party(Pipe::Scalar, Action::Load, site).at(self.cx.local.place(&region));
        let own = match self.cx.stall {
            _ if poll.is_some() => poll.map(|poll| (poll, Awaited::Poll)),
            Some(Stall::Spin) => Some((self.cache.last_load.map_or(self.here(), load), Awaited::Spin)),
            Some(Stall::Flag(flag)) => Some(scalar(Awaited::Flag(flag))),
            Some(Stall::RaisedFlag(flag)) => Some(scalar(Awaited::RaisedFlag(flag))),
            Some(Stall::Room(pipe) | Stall::Job(pipe, _)) => Some(scalar(Awaited::Pipe(pipe))),
            Some(Stall::Drain { at_exit: false }) => waiters.first().map(|first| scalar(Awaited::Pipe(first.0.pipe))),
            Some(Stall::CrossCore(id)) => Some(scalar(Awaited::CrossCore { id, ended: Vec::new(), not_started: 0 })),
            _ => None,
        };
        waiters.extend(own);
        waiters
    }

    /// Moves the scalar unit's clock on to `release`, and books the time under `stall`.
    #[inline]
    pub(super) fn hold_until(&mut self, release: Moment, stall: Stall) {
        if release.at > self.hart.cycle {
            self.book_stall(release, stall);
        }
    }

    fn book_stall(&mut self, release: Moment, stall: Stall) {
        let (site, stopped) = (self.hart.site(), std::mem::replace(&mut self.hart.cycle, release.at));
        let (timeline, held) = (&mut self.cx.timeline, release.at - stopped);
        if matches!(stall, Stall::Memory | Stall::Writes) {
            return timeline.wait_for_memory(site, stopped..release.at);
        }
        timeline.cut_scalar(site, stopped);
        let counters = &mut timeline.counters;
        let (counter, activity) = match stall {
            Stall::Room(pipe) => (&mut counters.queue_full[pipe], Activity::QueueFull { pipe, held }),
            Stall::CrossCore(id) => (&mut counters.cross_core_waiting, Activity::CrossCoreWait { id, held }),
            Stall::Flag(flag) => (&mut counters.waiting[Pipe::Scalar], Activity::Wait { flag, set: release.by, held }),
            _ => (&mut counters.waiting[Pipe::Scalar], Activity::Barrier { held }),
        };
        *counter += held;
        let resumed = timeline.spend(Pipe::Scalar, site, release, 0, activity);
        timeline.restart_scalar(resumed);
    }
}
