//! Carries one request from its core to the port, the port's events to the checker, and the reply back.

use sim_cache::Region;
use sim_cache::order::Snapshot;

use super::Device;
use super::blocks::Ending;
use super::running::Running;
use crate::launch::LaunchError;
use crate::port::{Reply, Request, Sender};

impl Device {
    /// Serves the request at `index` in the outbox of the core in `slot`.
    pub(super) fn serve(&mut self, slot: usize, index: usize) {
        self.serve_without_landing(slot, index);
        self.port.land();
    }

    /// The same, but the bytes of long stores may stay on their way.
    pub(super) fn serve_without_landing(&mut self, slot: usize, index: usize) {
        let Some((at, mut request)) = self.slots[slot].take_request(index) else { return };
        if request.is_note() {
            let (core, launch) = (self.slots[slot].core(), self.launches.get(self.slots[slot].launch));
            launch.polls.follow(core, &request, &self.port);
            return self.port.hear(&request, &mut |event| launch.checker.consume(event, core.stacks()));
        }
        if let Request::Trail(trail) = request {
            return self.begin_trail(slot, trail);
        }
        request.hasten_load(|| self.slots[slot].core().awaits_pipes());
        if !request.can_overtake() {
            self.port.land();
        }
        let polls = &mut self.launches.get(self.slots[slot].launch).polls;
        polls.follow(self.slots[slot].core(), &request, &self.port);
        let (mut learnt, mut late_writes) = (Snapshot::default(), Vec::new());
        match (&request, request.short_read()) {
            (Request::Exit, _) => return self.end_block(slot, at),
            (Request::Abort, _) => return self.abort_from(slot, at),
            (Request::Signal(_) | Request::Await { .. }, _) => self.watchers.forget_reads(slot),
            _ if request.writes() => {
                late_writes.extend(request.accesses().iter().filter(|write| polls.concerns_ended(write)).cloned());
                request.accesses().iter().for_each(|write| self.note_written(slot, at, &write.access.region));
            }
            (_, Some(read)) if self.watchers.falls_asleep(slot, &read.access, self.slots[slot].core()) => {
                polls.sites.mark(self.watchers.readers(slot, read.access.region));
                self.watchers.park(slot, request);
                return self.slots.wake(slot, at);
            }
            (_, Some(_)) => learnt = self.learn_from_read(slot, &mut request),
            _ if !request.accesses().is_empty() => self.watchers.forget_reads(slot),
            _ => {}
        }
        let (stacks, launch) = (self.slots[slot].core().stacks(), self.launches.get(self.slots[slot].launch));
        let from = Sender { launch: launch.id, core: slot, seed: launch.setup().options.seed };
        match self.port.serve(from, at, request, &mut |event| launch.checker.consume(event, stacks)) {
            Reply::Nothing => {}
            Reply::NeedsValues => self.end_launch(from.launch, at, Ending::Error(LaunchError::NeedsValues)),
            Reply::Release(actors, when, known) => {
                for name in actors.into_iter().map(|actor| launch.started()[actor as usize]) {
                    let (slot, reply) = (self.slots.index_of(name), Reply::Resume(when, known.clone()));
                    self.slots.deliver(slot, at, reply, Snapshot::default());
                }
            }
            reply => self.slots.deliver(slot, at, reply, learnt),
        }
        for write in &late_writes {
            self.port.land();
            let Running { polls, checker, .. } = self.launches.get(from.launch);
            polls.reconsider(write, checker, &self.port);
        }
    }

    /// Makes the core in `slot` lose `line` from its DCache, and writes it back if it was dirty.
    pub(super) fn evict(&mut self, slot: usize, line: &Region) {
        let Some(dirty) = self.slots[slot].core_mut().evict(line.start()) else { return };
        let (stacks, launch) = (self.slots[slot].core().stacks(), self.launches.get(self.slots[slot].launch));
        self.port.evict(&dirty, &mut |event| launch.checker.consume(event, stacks));
        self.note_written(slot, self.now, line);
    }

    #[inline]
    pub(super) fn note_written(&mut self, writer: usize, at: u64, region: &Region) {
        self.watchers.forget_reads(writer);
        self.watchers.disturb(at, Some(region), &mut self.slots);
        self.launches.running.iter_mut().for_each(|launch| launch.polls.disturb(Some(region)));
    }

    /// What the short read of `request` learns from the writes that it sees. Only a poll that ends learns anything.
    fn learn_from_read(&mut self, slot: usize, request: &mut Request) -> Snapshot {
        let Running { polls, checker, .. } = self.launches.get(self.slots[slot].launch);
        let learnt = polls.judge(self.slots[slot].core(), request, checker, &self.port);
        if !learnt.is_empty() {
            polls.sites.mark(self.watchers.readers(slot, request.accesses()[0].access.region));
            request.order_read_after(&learnt);
        }
        learnt
    }
}
