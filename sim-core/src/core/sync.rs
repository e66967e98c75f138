//! The scalar unit's side of flags, barriers and cross-core signals.

use sim_cache::order::Clock;
use sim_isa::{Pipe, system};

use super::Core;
use super::context::{Attempt, Incomplete, Stall};
use super::pipes::{Announcement, Pending, Task};
use crate::port::Request;
use crate::report::{Action, Detail, FindingKind, PipeFlag};

impl Core {
    #[inline]
    fn pipe_flag(&mut self, flag: system::Flag) -> Attempt<(PipeFlag, usize)> {
        let Some(flag) = flag.from.pipe().zip(flag.to.pipe()).map(|(from, to)| PipeFlag { from, to, id: flag.id })
        else {
            let detail = Detail::BadArgument("a flag cannot name PIPE_ALL".into());
            return Err(self.fail(FindingKind::IllegalInstruction, detail));
        };
        Ok((flag, self.pipes.flags.index_of(flag)))
    }

    #[inline]
    pub(super) fn wait_for_room(&mut self, pipe: Pipe) -> Attempt {
        self.wait_for(self.pipes.room(pipe, &self.cx), Stall::Room(pipe))
    }

    #[inline]
    fn enqueue(&mut self, pipe: Pipe, task: Task) -> Attempt {
        self.wait_for_room(pipe)?;
        self.pipes.enqueue(pipe, task, self.hart.site(), self.hart.cycle, &self.cx);
        Ok(())
    }

    fn announce(&mut self, announcement: Announcement, clock: Clock) -> Attempt {
        let (site, ready) = (self.hart.site(), self.cx.timeline.scalar_at(self.hart.cycle));
        self.pipes
            .announce(Pipe::Scalar, Pending { announcement, site, ready, clock }, &mut self.cx)
            .ok_or(Incomplete::Waits)
    }

    #[inline]
    pub(super) fn set_flag(&mut self, flag: system::Flag) -> Attempt {
        let (flag, index) = self.pipe_flag(flag)?;
        if flag.from != Pipe::Scalar {
            self.enqueue(flag.from, Task::Announce(Announcement::Flag(flag, index)))?;
        } else if !self.pipes.flags.is_outstanding(index) {
            // A second set is only reported: it would wait for ever if the wait came later in the program.
            let state = self.pipes.flags.at(index);
            let lowered = state.raised.is_none().then_some(state.lowered);
            self.wait_for(lowered, Stall::RaisedFlag(flag))?;
            let clock = self.cx.order.end_epoch();
            self.announce(Announcement::Flag(flag, index), clock)?;
        }
        self.pipes.flags.count_set(flag, index, self.hart.site(), &mut self.cx);
        Ok(())
    }

    #[inline]
    pub(super) fn wait_flag(&mut self, flag: system::Flag) -> Attempt {
        let (flag, index) = self.pipe_flag(flag)?;
        if flag.to != Pipe::Scalar {
            self.enqueue(flag.to, Task::Wait(flag, index))?;
        } else {
            let raised = self.pipes.flags.at(index).raised.take();
            let (when, clock) = raised.ok_or_else(|| self.cx.stall_on(Stall::Flag(flag)))?;
            self.hold_until(when, Stall::Flag(flag));
            self.pipes.flags.at(index).lowered = self.cx.timeline.scalar_at(self.hart.cycle);
            self.cx.order.learn(&clock);
            self.pipes.unsettle(flag.from);
        }
        self.pipes.flags.count_wait(index);
        Ok(())
    }

    #[inline]
    pub(super) fn barrier(&mut self, pipe: Option<Pipe>) -> Attempt {
        match pipe {
            Some(Pipe::Scalar) => Ok(()),
            Some(pipe) => self.enqueue(pipe, Task::Barrier),
            None => self.drain(false),
        }
    }

    /// Waits for every pipe, after which each knows all that the others did.
    pub(super) fn drain(&mut self, at_exit: bool) -> Attempt {
        self.wait_for(self.pipes.drained(at_exit), Stall::Drain { at_exit })?;
        self.pipes.join(&mut self.cx);
        Ok(())
    }

    pub(super) fn signal(&mut self, set: system::CrossCoreSet) -> Attempt {
        let (mode, id) = ((set.config >> 4 & 3) as u8, (set.config >> 8 & 15) as u8);
        self.last_signal = self.cx.order.position;
        if set.pipe.pipe().is_none() {
            self.drain(false)?;
        }
        let announcement = Announcement::CrossCore { mode, id, epoch: self.cx.order.epoch() };
        if let Some(pipe) = set.pipe.pipe().filter(|&pipe| pipe != Pipe::Scalar) {
            self.enqueue(pipe, Task::Announce(announcement))?;
            self.cx.order.end_epoch();
            self.note_signal(mode, id);
            return Ok(());
        }
        let party = self.cx.party(Pipe::Scalar, Action::Set, self.hart.site());
        self.cx.log.warn(FindingKind::FlagMisuse, party, Detail::CrossCoreUnavailable { mode, bad_pipe: true });
        let clock = self.cx.order.end_epoch();
        self.announce(announcement, clock)
    }

    pub(super) fn await_signal(&mut self, id: u8) -> Attempt {
        let cx = &mut self.cx;
        let Some(answer) = cx.answer.take() else {
            // The wait gets an epoch of its own, by which a later set can be known to follow it.
            cx.order.end_epoch();
            cx.outbox.send(self.hart.cycle, Request::Await { id, view: cx.order.view().into() });
            return Err(cx.stall_on(Stall::CrossCore(id)));
        };
        cx.order.acquire(&answer.learnt);
        self.note_awaited(id);
        Ok(())
    }
}
