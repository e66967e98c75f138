//! Carries one request from its core to the port, the port's events to the checker, and the reply back.

use sim_cache::Region;
use sim_cache::hazard::AccessKind;
use sim_cache::order::Snapshot;

use super::Device;
use super::blocks::Ending;
use crate::launch::LaunchError;
use crate::port::{MOST_POLLED_BYTES, Reply, Request, Sender};
use crate::sites::unpack;

impl Device {
    /// Serves the request at `index` in the outbox of the core in `slot`.
    pub(super) fn serve(&mut self, slot: usize, index: usize) {
        let Some((at, mut request)) = self.slots[slot].take_request(index) else { return };
        let mut learnt = Snapshot::default();
        match (&request, request.accesses()) {
            (Request::Exit, _) => return self.end_block(slot, at),
            (Request::Abort, _) => return self.abort_from(slot, at),
            (Request::Signal(_) | Request::Await { .. }, _) => self.watchers.forget_reads(slot),
            (Request::WriteBack(..) | Request::BypassStore(..) | Request::Commit(..), writes) => {
                writes.iter().for_each(|write| self.note_written(slot, at, &write.access.region))
            }
            (_, []) => {}
            (_, [read]) if read.access.region.span() <= MOST_POLLED_BYTES => {
                if self.watchers.falls_asleep(slot, &read.access, self.slots[slot].core()) {
                    self.launches
                        .get(self.slots[slot].launch)
                        .polls
                        .mark(self.watchers.readers(slot, read.access.region));
                    self.watchers.park(slot, request);
                    return self.slots.wake(slot, at);
                }
                learnt = self.learn_from_read(slot, &mut request);
            }
            _ => self.watchers.forget_reads(slot),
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
    }

    /// Makes the core in `slot` lose `line` from its DCache, and writes it back if it was dirty.
    pub(super) fn evict(&mut self, slot: usize, line: &Region) {
        let Some(dirty) = self.slots[slot].core_mut().evict(line.start()) else { return };
        let (stacks, launch) = (self.slots[slot].core().stacks(), self.launches.get(self.slots[slot].launch));
        self.port.evict(&dirty, &mut |event| launch.checker.consume(event, stacks));
        self.note_written(slot, self.now, line);
    }

    fn note_written(&mut self, writer: usize, at: u64, region: &Region) {
        self.watchers.forget_reads(writer);
        self.watchers.disturb(at, Some(region), &mut self.slots);
    }

    /// What the one short read of `request` learns from the writes that it sees. Only bypass loads and polls learn.
    fn learn_from_read(&mut self, slot: usize, request: &mut Request) -> Snapshot {
        let (read, launch) = (&request.accesses()[0], self.launches.get(self.slots[slot].launch));
        let (region, kind, site) = (read.access.region, read.access.kind, unpack(read.access.origin.site));
        if kind == AccessKind::Store {
            return Snapshot::default();
        }
        let unseen = launch.checker.unseen_writes(self.port.gm().buffer_of(region.start()), read);
        let is_poll = !unseen.is_empty() && launch.polls.judge(site, self.slots[slot].core(), request, &self.port);
        if is_poll {
            launch.polls.mark(self.watchers.readers(slot, region));
            request.order_read_after(&unseen);
        }
        if is_poll || kind == AccessKind::BypassLoad { unseen } else { Snapshot::default() }
    }
}
