//! Why the scalar unit stops, and when it goes on. A stalled instruction is simply tried again.

use sim_isa::Pipe;

use super::{Core, Moment};
use crate::Activity;
use crate::report::PipeFlag;

/// What the scalar unit waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stall {
    /// A flag to be raised.
    Flag(PipeFlag),
    /// A flag to be lowered, so that it can raise it.
    RaisedFlag(PipeFlag),
    /// Room in a pipe's queue.
    Room(Pipe),
    /// The completion of a pipe's job with this serial number.
    Job(Pipe, u32),
    /// Every pipe to be idle. At the end of a kernel, a set that finds its flag raised does not count.
    Drain { at_exit: bool },
    /// An answer from memory.
    Memory,
    /// A cross-core flag.
    CrossCore(u8),
    /// Its write-backs and bypass stores to arrive.
    Writes,
    /// Nothing: it is in an endless loop.
    Spin,
    /// Nothing: the kernel has ended.
    Ended,
}

impl Stall {
    /// Without the serial number, which differs between passes through a loop.
    pub(super) fn essence(self) -> Self {
        if let Self::Job(pipe, _) = self { Self::Job(pipe, 0) } else { self }
    }
}

impl Core {
    #[inline]
    pub(super) fn try_resume(&mut self) {
        let back = &self.back;
        let Some(stall) = back.stall else { return };
        let release = match stall {
            Stall::Flag(flag) => back.flags.get(flag).and_then(|flag| flag.raised.map(|raised| raised.0)),
            Stall::RaisedFlag(flag) => back.flags.get(flag).and_then(|it| it.raised.is_none().then_some(it.lowered)),
            Stall::Room(pipe) => back.pipes[pipe].room(back.setup.limits.queue_depths[pipe]),
            Stall::Job(pipe, serial) => (back.pipes[pipe].completed >= serial).then_some(back.pipes[pipe].last_done),
            Stall::Drain { at_exit } => back.drained(at_exit),
            Stall::Memory | Stall::CrossCore(_) => back.reply.as_ref().map(|reply| reply.when),
            Stall::Writes => back.cached.writes_landed(),
            Stall::Spin | Stall::Ended => None,
        };
        if let Some(release) = release {
            self.back.stall = None;
            self.hold_until(release, stall);
        }
    }

    /// Moves the scalar unit's clock on to `release`, and books the time under `stall`.
    #[inline]
    pub(super) fn hold_until(&mut self, release: Moment, stall: Stall) {
        if release.at > self.hart.cycle {
            self.book_stall(release, stall);
        }
    }

    fn book_stall(&mut self, release: Moment, stall: Stall) {
        let (site, held) = (self.hart.site(), release.at - self.hart.cycle);
        let timeline = &mut self.back.timeline;
        let stopped = timeline.cut_scalar(site, self.hart.cycle);
        let counters = &mut timeline.counters;
        let (counter, activity) = match stall {
            Stall::Memory | Stall::Writes => (&mut counters.busy[Pipe::Scalar], Activity::MemoryStall),
            Stall::Room(pipe) => (&mut counters.queue_full[pipe], Activity::QueueFull { pipe, held }),
            Stall::CrossCore(id) => (&mut counters.cross_core_waiting, Activity::CrossCoreWait { id, held }),
            Stall::Flag(flag) => (&mut counters.waiting[Pipe::Scalar], Activity::Wait { flag, set: release.by, held }),
            _ => (&mut counters.waiting[Pipe::Scalar], Activity::Barrier { held }),
        };
        *counter += held;
        let (start, cycles) = if activity == Activity::MemoryStall { (stopped, held) } else { (release, 0) };
        let resumed = timeline.spend(Pipe::Scalar, site, start, cycles, activity);
        timeline.restart_scalar(resumed);
        self.hart.cycle = release.at;
    }
}
