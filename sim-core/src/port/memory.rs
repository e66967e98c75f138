//! Serves reads and writes of GM.

use sim_cache::hazard::Way;
use sim_cache::order::Snapshot;
use sim_cache::{DirtyLine, LineBytes, Region};
use sim_isa::Pipe;
use smallvec::{SmallVec, smallvec};

use crate::core::{Abort, Core, Moment, Parcel, Reply, Request, Seen, Setup, Shared, Stage, region_of, sample};
use crate::diagnosis::unpack;
use crate::report::Counters;
use crate::timing::{Demand, Fabric};
use crate::{Activity, Device, LineAccess, SpanId};

/// A load of up to this many bytes takes them when it is served, so it is known which writes it saw and it can be a
/// poll. A longer one takes them when it completes, on its core's own thread.
pub(super) const MOST_POLLED_BYTES: u64 = 2048;

/// The reads that `request` makes of GM.
pub(crate) fn reads_of(core: &Core, request: &Request) -> SmallVec<[Seen; 1]> {
    match request {
        Request::Fill(seen) | Request::BypassLoad(seen) => smallvec![seen.clone()],
        Request::Transfer { pipe, serial, .. } => {
            core.back.global_accesses(*pipe, *serial).filter(|seen| !seen.access.way.writes()).collect()
        }
        _ => SmallVec::new(),
    }
}

/// Gives `core` what it asked to read, complete at `done`. `alter` sees the address and the bytes first.
pub(super) fn deliver(
    core: &mut Core,
    request: &Request,
    done: u64,
    shared: &Shared,
    alter: impl FnOnce(u64, &mut [u8]),
) {
    let back = &mut core.back;
    let region = match request {
        Request::Fill(seen) => seen.access.region.lines(back.cached.dcache.line_bytes()),
        Request::BypassLoad(seen) => seen.access.region,
        Request::Transfer { pipe, serial, .. } => {
            let job = back.pipes[*pipe].job(*serial);
            job.stage = Stage::Due(done + job.cost.latency);
            if let Some(hull) = job.loaded_hull.filter(|hull| hull.span() <= MOST_POLLED_BYTES) {
                alter(
                    hull.start(),
                    job.sample.insert(sample(&hull, shared, back.spare_samples.pop().unwrap_or_default())),
                );
            }
            return back.unsettle(*pipe);
        }
        _ => return,
    };
    let mut bytes: LineBytes = smallvec![0; region.span() as usize];
    shared.memory.read(region.start(), &mut bytes);
    alter(region.start(), &mut bytes);
    back.reply = Some(Reply { when: Moment { at: done, ..Moment::default() }, bytes, learnt: Snapshot::default() });
}

/// When an access is complete. Under a stepper every access takes the same time, and L2 is left alone.
fn time_access(fabric: &mut Option<Fabric>, setup: &Setup, demand: &Demand, counters: &mut Counters) -> u64 {
    let Some(fabric) = fabric else { return demand.sent.end + u64::from(*setup.product.l2.latency_cycles) };
    let (done, traffic) = fabric.access(setup.options.seed, demand);
    counters.memory_bytes += traffic.fetched_bytes + traffic.stored_bytes;
    let (moved, hit) = if demand.writes {
        (&mut counters.gm_written_bytes, &mut counters.l2_write_hit_bytes)
    } else {
        (&mut counters.gm_read_bytes, &mut counters.l2_read_hit_bytes)
    };
    *moved += traffic.hit_bytes + traffic.miss_bytes;
    *hit += traffic.hit_bytes;
    done
}

impl Device {
    /// Serves a fill, a bypass load or a transfer.
    pub(super) fn serve_read(&mut self, slot: usize, at: u64, request: Request) {
        let mut reads = reads_of(self.slots[slot].core(), &request);
        let mut learnt = Snapshot::default();
        match &mut reads[..] {
            [] => {}
            [read] if read.access.region.span() <= MOST_POLLED_BYTES => {
                if self.falls_asleep(slot, &read.access) {
                    return self.park(slot, at, request);
                }
                learnt = self.learn_from_read(slot, read, &request);
            }
            _ => self.forget_reads(slot),
        }
        let done = match &request {
            Request::Transfer { pipe, serial, .. } => self.time_transfer(slot, at, *pipe, *serial),
            _ => {
                let Seen { access, .. } = &reads[0];
                if self.shared.is_unknown(access.region.start()) {
                    self.slots[slot].core_mut().back.abort = Some(Abort::NeedsValues);
                    return self.abort_from(slot, at);
                }
                let line_bytes = if access.way.is_cached() { self.line_bytes() } else { 1 };
                let how = if access.way.is_cached() { LineAccess::Fill } else { LineAccess::BypassLoad };
                self.time_scalar_access(slot, at, how, access.region.lines(line_bytes), access.origin.site)
            }
        };
        // The checker hears of a cached access when it is tried again and hits.
        for read in reads.iter().filter(|read| !read.access.way.is_cached()) {
            self.check(slot, read, None);
        }
        let core = self.slots[slot].core_mut();
        deliver(core, &request, done, &self.shared, |_, _| {});
        match (&request, &mut core.back.reply) {
            (Request::Fill(_) | Request::BypassLoad(_), Some(reply)) => reply.learnt = learnt,
            _ => core.back.order.acquire(&learnt),
        }
        self.wake(slot, done);
    }

    /// What a read learns from the writes that it sees. Only bypass loads and polls learn.
    fn learn_from_read(&mut self, slot: usize, read: &mut Seen, request: &Request) -> Snapshot {
        let buffer = self.buffer_of(read.access.region.start());
        let history = self.seated(slot).1.history.as_mut().filter(|_| read.access.way != Way::Store);
        let unseen =
            history.map(|history| history.unseen_writes(buffer, &read.access.region, &read.view)).unwrap_or_default();
        let is_poll = !unseen.is_empty() && self.is_poll(slot, &read.access, request);
        if is_poll {
            read.view.others = read.view.others.joined(&unseen);
        }
        if is_poll || read.access.way == Way::BypassLoad { unseen } else { Snapshot::default() }
    }

    fn time_transfer(&mut self, slot: usize, at: u64, pipe: Pipe, serial: u32) -> u64 {
        let back = &mut self.slots[slot].core_mut().back;
        let job = back.pipes[pipe].job(serial);
        let (sent, mut done) = (at..at + job.cost.occupancy, 0);
        for access in job.global_accesses() {
            let demand = Demand {
                core: slot,
                sent: sent.clone(),
                region: region_of(access),
                writes: access.usage.writes(),
                bypasses_l2: access.operand.bypasses_l2,
                is_atomic: job.plan.atomic.is_some(),
            };
            done = done.max(time_access(&mut self.fabric, &back.setup, &demand, &mut back.timeline.counters));
        }
        done
    }

    fn time_scalar_access(&mut self, slot: usize, at: u64, how: LineAccess, region: Region, site: u64) -> u64 {
        let writes = matches!(how, LineAccess::WriteBack | LineAccess::BypassStore);
        let demand = Demand { core: slot, sent: at..at, region, writes, bypasses_l2: false, is_atomic: false };
        let back = &mut self.slots[slot].core_mut().back;
        let done = time_access(&mut self.fabric, &back.setup, &demand, &mut back.timeline.counters);
        let (start, activity) = (Moment { at, by: SpanId::NONE }, Activity::Line(how, region));
        back.timeline.spend(Pipe::Scalar, unpack(site), start, done - at, activity);
        done
    }

    pub(super) fn serve_write_back(&mut self, slot: usize, at: u64, seen: &Seen, line: &DirtyLine) {
        self.write_line(slot, at, line);
        self.acknowledge(slot, at, LineAccess::WriteBack, seen);
    }

    /// Writes all of `line`, whichever of its bytes were stored to.
    pub(crate) fn write_line(&mut self, slot: usize, at: u64, line: &DirtyLine) {
        let launch = self.launch_index(slot);
        let launch = &mut self.launches[launch];
        self.shared.memory.update(line.address, &line.bytes, |current, incoming| {
            launch.lost.note_write_back(line, current);
            current.copy_from_slice(incoming);
        });
        launch.footprint.iter_mut().for_each(|footprint| footprint.add_stored(line));
        self.note_written(slot, at, &Region::new(line.address, line.bytes.len() as u64));
    }

    fn acknowledge(&mut self, slot: usize, at: u64, how: LineAccess, seen: &Seen) {
        let done = self.time_scalar_access(slot, at, how, seen.access.region, seen.access.origin.site);
        self.slots[slot].core_mut().back.cached.acknowledge(done);
        self.wake(slot, done);
    }

    pub(super) fn serve_bypass_store(&mut self, slot: usize, at: u64, seen: &Seen, value: u64) {
        let region = seen.access.region;
        self.shared.memory.update(
            region.start(),
            &value.to_le_bytes()[..region.span() as usize],
            <[u8]>::copy_from_slice,
        );
        self.seated(slot).1.lost.note_write(region.start()..region.end());
        self.check(slot, seen, None);
        self.note_written(slot, at, &region);
        if self.fabric.is_some() {
            self.acknowledge(slot, at, LineAccess::BypassStore, seen)
        } else {
            self.resume(slot, at)
        }
    }

    /// Lets a scalar unit go on that waited for nothing but its turn.
    pub(super) fn resume(&mut self, slot: usize, at: u64) {
        self.slots[slot].core_mut().back.reply = Some(Reply::default());
        self.wake(slot, at);
    }

    pub(super) fn serve_commit(&mut self, slot: usize, at: u64, pipe: Pipe, mut parcel: Box<Parcel>) {
        let launch = self.launch_index(slot);
        let mut contents = &parcel.bytes[..];
        for &(address, bytes) in &parcel.pieces {
            let incoming = contents.split_off(..bytes).unwrap_or_default();
            self.shared.memory.update(address, incoming, |current, incoming| match parcel.atomic {
                Some(atomic) => atomic.combine(current, incoming),
                None => current.copy_from_slice(incoming),
            });
            self.launches[launch].lost.note_write(address..address + bytes as u64);
        }
        for seen in &parcel.accesses {
            if parcel.unknown {
                self.shared.unknown.insert(self.buffer_of(seen.access.region.start()));
            }
            self.check(slot, seen, None);
            self.note_written(slot, at, &seen.access.region);
        }
        parcel.clear();
        let back = &mut self.slots[slot].core_mut().back;
        back.spare_parcels.push(parcel);
        if !back.setup.is_timed() {
            back.pipes[pipe].jobs[0].stage = Stage::Landed(at);
            back.unsettle(pipe);
            self.wake(slot, at);
        }
    }
}
