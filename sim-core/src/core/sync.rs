//! The scalar unit's side of flags, barriers and cross-core signals.

use sim_isa::{Pipe, system};

use super::issue::{DONE, Outcome};
use super::pipe::{Announcement, Task};
use super::{Core, Request, Stall};
use crate::report::{Action, Detail, FindingKind, PipeFlag, Severity};

impl Core {
    #[inline]
    pub(super) fn pipe_flag(&mut self, flag: system::Flag) -> Option<PipeFlag> {
        let named = flag.from.pipe().zip(flag.to.pipe()).map(|(from, to)| PipeFlag { from, to, id: flag.id });
        if named.is_none() {
            self.fail(FindingKind::IllegalInstruction, Detail::BadArgument("a flag cannot name PIPE_ALL".into()));
        }
        named
    }

    #[inline]
    pub(super) fn set_flag(&mut self, flag: PipeFlag) -> Outcome {
        let (index, site) = (self.back.flags.index_of(flag), self.hart.site());
        let announcement = Announcement::Flag(flag, index);
        if flag.from != Pipe::Scalar {
            self.wait_for_room(flag.from)?;
            self.back.count_set(flag, index, site);
            return self.enqueue(flag.from, Task::Announce(announcement));
        }
        // The scalar unit would wait here for ever if the wait came later in the program, so the set is judged first.
        if self.back.flags.is_outstanding(index) {
            self.back.count_set(flag, index, site);
            return DONE;
        }
        let state = self.back.flags.at(index);
        let lowered = state.raised.is_none().then_some(state.lowered);
        self.wait_for(lowered, Stall::RaisedFlag(flag))?;
        self.back.count_set(flag, index, site);
        let (now, clock) = (self.back.timeline.scalar_at(self.hart.cycle), self.back.order.end_epoch());
        self.back.announce(Pipe::Scalar, announcement, site, now, clock).map(|()| None)
    }

    #[inline]
    pub(super) fn wait_flag(&mut self, flag: PipeFlag) -> Outcome {
        let index = self.back.flags.index_of(flag);
        if flag.to != Pipe::Scalar {
            self.wait_for_room(flag.to)?;
            self.back.count_wait(index);
            return self.enqueue(flag.to, Task::Wait(flag, index));
        }
        let raised = self.back.flags.at(index).raised.take();
        self.wait_for(raised.map(|raised| raised.0), Stall::Flag(flag))?;
        let back = &mut self.back;
        back.flags.at(index).lowered = back.timeline.scalar_at(self.hart.cycle);
        back.count_wait(index);
        back.order.learn(&raised?.1);
        back.unsettle(flag.from);
        DONE
    }

    #[inline]
    pub(super) fn barrier(&mut self, pipe: Option<Pipe>) -> Outcome {
        match pipe {
            Some(Pipe::Scalar) => DONE,
            Some(pipe) => {
                self.wait_for_room(pipe)?;
                if pipe == Pipe::Vector {
                    self.back.auto_sync.vector_drained = self.back.pipes[pipe].issued();
                }
                self.enqueue(pipe, Task::Barrier)
            }
            None => self.drain(false).map(|()| None),
        }
    }

    /// Waits for every pipe, after which each knows all that the others did.
    pub(super) fn drain(&mut self, at_exit: bool) -> Option<()> {
        self.wait_for(self.back.drained(at_exit), Stall::Drain { at_exit })?;
        let back = &mut self.back;
        for pipe in &Pipe::ALL[1..] {
            back.order.clock.0[*pipe as usize] = back.pipes[*pipe].completed;
        }
        back.auto_sync.vector_drained = back.pipes[Pipe::Vector].completed;
        back.order.publish();
        Some(())
    }

    pub(super) fn signal(&mut self, set: system::CrossCoreSet) -> Outcome {
        let (mode, id) = ((set.config >> 4 & 3) as u8, (set.config >> 8 & 15) as u8);
        let pipe = set.pipe.pipe().filter(|&pipe| pipe != Pipe::Scalar);
        match pipe {
            Some(pipe) => self.wait_for_room(pipe)?,
            None if set.pipe.pipe().is_none() => self.drain(false)?,
            None => {}
        }
        let (site, back) = (self.hart.site(), &mut self.back);
        let announcement = Announcement::CrossCore { mode, id, epoch: back.order.epoch() };
        let clock = back.order.end_epoch();
        if let Some(pipe) = pipe {
            return self.enqueue(pipe, Task::Announce(announcement));
        }
        let witness = back.witness(Pipe::Scalar, Action::Set, site);
        back.report(
            FindingKind::FlagMisuse,
            Severity::Warning,
            witness,
            Detail::CrossCoreUnavailable { mode, bad_pipe: true },
        );
        back.announce(Pipe::Scalar, announcement, site, back.timeline.scalar_at(self.hart.cycle), clock).map(|()| None)
    }

    pub(super) fn await_signal(&mut self, id: u8) -> Outcome {
        let back = &mut self.back;
        let Some(reply) = back.reply.take() else {
            // The wait gets an epoch of its own, by which a later set can be known to follow it.
            back.order.end_epoch();
            back.outbox.send(self.hart.cycle, Request::Await { id, view: back.order.view() });
            back.stall = Some(Stall::CrossCore(id));
            return None;
        };
        back.order.acquire(&reply.learnt);
        DONE
    }
}
