//! Queues flags while the hart runs on. They are most of a small tile's instructions.
//!
//! It takes only a flag that holds nothing up. Any other stops the hart, and is issued as all instructions are.

use std::ops::Range;

use sim_isa::{Pipe, Site, system};

use super::context::Context;
use super::icache::ICache;
use super::pipes::{Announcement, Pipes, Task};
use crate::report::PipeFlag;

pub(super) struct FlagIssuer<'a> {
    pub icache: &'a ICache,
    /// How far the core may run.
    pub until: u64,
    /// How far the hart may, which also stops to have its time sampled.
    pub hart_until: u64,
}

impl FlagIssuer<'_> {
    /// Issues the set of `flag`, or the wait for it, in these `cycles`. Gives the hart's new limit if it did.
    #[inline(always)]
    pub fn issue(
        &mut self,
        flag: system::Flag,
        sets: bool,
        site: Site,
        cycles: Range<u64>,
        pipes: &mut Pipes,
        cx: &mut Context,
    ) -> Option<u64> {
        let flag = PipeFlag { from: flag.from.pipe()?, to: flag.to.pipe()?, id: flag.id };
        let pipe = if sets { flag.from } else { flag.to };
        if pipe == Pipe::Scalar
            || cycles.end >= self.hart_until
            || !self.icache.is_at(site.pc, &cx.setup)
            || pipes.room(pipe, cx)?.at > cycles.start
        {
            return None;
        }
        let index = pipes.flags.index_of(flag);
        cx.order.position += 2;
        if sets {
            pipes.enqueue(pipe, Task::Announce(Announcement::Flag(flag, index)), site, cycles.start, cx);
            pipes.flags.count_set(flag, index, site, cx);
        } else {
            pipes.enqueue(pipe, Task::Wait(flag, index), site, cycles.start, cx);
            pipes.flags.count_wait(index);
        }
        self.hart_until = self.until.min(cx.timeline.sample_scalar(Site { pc: site.pc + 4, ..site }, cycles.end));
        Some(self.hart_until)
    }
}
