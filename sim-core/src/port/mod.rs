//! The port, at which cores meet. It owns GM, L2 and the cross-core counters, and knows nothing of a core's insides.
//!
//! It serves one [`Request`] at a time, in whatever order its caller picks, and returns a [`Reply`]. The fabric says how
//! long that takes, `memory` moves the bytes, and each [`Event`] goes to the caller, to be judged elsewhere.

mod coherence;
mod cross_core;
mod event;
mod landing;
mod memory;
mod request;
#[cfg(test)]
mod tests;
mod trail;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

pub(crate) use cross_core::CrossCore;
pub(crate) use event::Event;
use landing::Landings;
pub(crate) use memory::SharedMemory;
pub(crate) use request::{
    Charge, Departure, Flush, GmAccess, Loaded, Note, Reply, Request, Signal, StoreData, Transfer, pipe_of,
};
use sim_cache::hazard::Access;
use sim_cache::{CacheLine, Directory, GlobalMemory, LineBytes, Region, Traffic, prefetch};
use sim_isa::address::GLOBAL_BASE;
pub(crate) use trail::{Hit, Hits, Miss, Trail};

use crate::launch::LaunchId;
use crate::layout::BlockLayout;
use crate::observer::{LineAccess, Moment};
use crate::product::Product;
use crate::timing::Fabric;

/// The name of the allocation whose address a host program gets for the cross-core counters.
pub const COUNTERS: &str = "the cross-core counters";

/// Whose request is served.
#[derive(Clone, Copy)]
pub(crate) struct Sender {
    pub launch: LaunchId,
    /// The index of the physical core.
    pub core: usize,
    /// The launch's seed, which moves latencies.
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Port {
    product: Arc<Product>,
    gm: SharedMemory,
    landings: Landings,
    /// L2 and the links. Without them every access takes the same time.
    fabric: Option<Fabric>,
    directory: Option<Directory>,
    counters: BTreeMap<LaunchId, CrossCore>,
}

impl Port {
    pub fn new(product: Arc<Product>) -> Self {
        let gm =
            SharedMemory { memory: GlobalMemory::new(GLOBAL_BASE, *product.memory.bytes), unknown: BTreeSet::new() };
        let (fabric, directory) = (Some(Fabric::new(&product)), coherence::directory(&product));
        Self { gm, landings: Landings::default(), fabric, directory, counters: BTreeMap::new(), product }
    }

    pub fn gm(&self) -> &SharedMemory {
        &self.gm
    }

    /// The size of a DCache's lines.
    pub fn line_bytes(&self) -> u64 {
        self.product.dcache_line_bytes()
    }

    /// GM for the host, which needs no requests.
    pub fn memory_mut(&mut self) -> &mut GlobalMemory {
        &mut self.gm.memory
    }

    /// Starts to model time, with a cold L2, or stops.
    pub fn set_timed(&mut self, timed: bool) {
        self.fabric = timed.then(|| Fabric::new(&self.product));
    }

    pub fn take_l2_from(&mut self, other: &Self) {
        if let (Some(mine), Some(theirs)) = (&mut self.fabric, &other.fabric) {
            mine.take_contents_from(theirs);
        }
    }

    /// Notes that `code` runs, and says whether it has to come from memory.
    pub fn fetch_code(&mut self, code: &Arc<sim_isa::scalar::Code>) -> bool {
        self.fabric.as_mut().is_some_and(|fabric| fabric.fetch_code(code))
    }

    /// Gives `launch` its cross-core counters.
    pub fn open(&mut self, launch: LaunchId, layout: Arc<BlockLayout>) {
        self.counters.insert(launch, CrossCore::new(layout));
    }

    /// The counters of `launch`, which is open.
    pub fn counters(&self, launch: LaunchId) -> &CrossCore {
        &self.counters[&launch]
    }

    pub fn close(&mut self, launch: LaunchId) {
        self.counters.remove(&launch);
    }

    /// How many bytes of stores have yet to [`land`](Self::land).
    pub fn bytes_in_flight(&self) -> usize {
        self.landings.bytes()
    }

    /// Brings GM up to date with the long stores that have been served.
    #[inline]
    pub fn land(&mut self) {
        self.land_by(|copies| copies.into_iter().for_each(|(to, from)| to.copy_from_slice(from)));
    }

    /// The same, where `copy` carries out the copies.
    #[inline]
    pub fn land_by(&mut self, copy: impl FnOnce(Vec<(&mut [u8], &[u8])>)) {
        if !self.landings.is_empty() {
            self.landings.land(&mut self.gm.memory, copy);
        }
    }

    /// Serves `request`, which was sent at cycle `at`. Earlier stores must have landed, unless it [`can_overtake`](Request::can_overtake) them.
    #[inline(always)]
    pub fn serve(&mut self, from: Sender, at: u64, mut request: Request, emit: &mut impl FnMut(Event)) -> Reply {
        match request {
            Request::Signal(signal) => return self.counters_mut(from).set(*signal, emit),
            Request::Await { id, view } => return self.counters_mut(from).wait(id, &view, emit),
            Request::Fill(read) | Request::Load(read) if self.gm.is_unknown(read.access.region.start()) => {
                return Reply::NeedsValues;
            }
            _ if self.is_coherent(&request) => {
                let charge = self.charge(from, at, &request);
                self.gm.apply(&request, self.product.dcache_policy(), emit);
                return self.coherent_reply(&request, charge, |_, _| {});
            }
            _ => {}
        }
        if let Some(directory) = self.directory.as_mut().filter(|_| request.writes()) {
            request.accesses().iter().for_each(|write| directory.invalidate(&write.access.region));
        }
        let (done, traffic) = self.time(from, at, &mut request);
        if let Request::Commit(_, store) = &mut request
            && let Some(place) = self.landings.place_of(store, &self.gm.memory)
        {
            self.gm.announce_commit(store, emit);
            self.landings.add(place, store);
        } else {
            if request.writes() {
                self.land();
            }
            self.gm.apply(&request, self.product.dcache_policy(), emit);
        }
        self.reply(request, done, traffic, |_, _| {})
    }

    /// Has the host start to fetch what `request` will touch, if that is a short copy.
    #[inline]
    pub fn prefetch(&self, request: &Request) {
        const MOST_BYTES: usize = 256;
        let fetch =
            |address, bytes: usize| self.gm.memory.stored(address, bytes.min(MOST_BYTES)).inspect(|it| prefetch(*it));
        match request {
            Request::Transfer(_, transfer) => {
                prefetch(&**transfer);
                transfer.loaded_hull.and_then(|hull| fetch(hull.start(), hull.span() as usize));
            }
            Request::Commit(_, store) => {
                prefetch(&**store);
                prefetch(&store.bytes[..store.filled.min(MOST_BYTES)]);
                store.pieces.first().and_then(|&(address, bytes)| fetch(address, bytes));
            }
            _ => {}
        }
    }

    /// Serves a `note`, which takes no time and has no reply.
    #[inline(always)]
    pub fn hear(&mut self, note: &Request, emit: &mut impl FnMut(Event)) {
        self.gm.apply(note, self.product.dcache_policy(), emit);
    }

    /// The reply to `request` if it took next to no time and changed nothing. `alter` can change the bytes that it reads.
    pub fn dry_run(&self, at: u64, request: Request, alter: impl FnOnce(u64, &mut [u8])) -> Reply {
        if self.is_coherent(&request) {
            return self.coherent_reply(&request, Charge { done: at + 1, ..Charge::default() }, alter);
        }
        let writes = request.scalar_access().is_some_and(|(how, _)| how.writes());
        self.reply(request, at + u64::from(!writes), Traffic::default(), alter)
    }

    /// Writes back a line that no instruction flushed. Nothing waits for it, so it takes no time.
    #[inline]
    pub fn evict(&mut self, line: &CacheLine, emit: &mut impl FnMut(Event)) {
        self.gm.write_back(line, self.product.dcache_policy(), emit);
    }

    fn counters_mut(&mut self, from: Sender) -> &mut CrossCore {
        self.counters.get_mut(&from.launch).expect("a launch is open while its cores run")
    }

    /// The scalar unit's access that `request` makes, with all the bytes that move.
    #[inline]
    pub fn line_access(&self, request: &Request) -> Option<(LineAccess, Access)> {
        let (how, &GmAccess { access, .. }) = request.scalar_access()?;
        let unit = if how == LineAccess::Fill { self.product.dcache_line_bytes() } else { 1 };
        Some((how, Access { region: access.region.lines(unit), ..access }))
    }

    /// When `request` is complete, and what it moves in L2. A transfer keeps its own traffic.
    #[inline]
    fn time(&mut self, from: Sender, at: u64, request: &mut Request) -> (u64, Traffic) {
        if let Request::Transfer(_, transfer) = request {
            let (sent, mut done) = (at..at + transfer.cost.occupancy, at);
            for (demand, traffic) in &mut transfer.demands {
                let passed = match &mut self.fabric {
                    Some(fabric) => fabric.access(from.seed, from.core, sent.clone(), demand),
                    None => self.untimed(sent.end),
                };
                (done, *traffic) = (done.max(passed.0), passed.1);
            }
            return (done, Traffic::default());
        } else if let Request::WriteBack(_, line, _) = request {
            return self.time_write_back(from, at, line);
        }
        let Some((how, access)) = self.line_access(request) else { return (at, Traffic::default()) };
        let (done, traffic) = self.time_scalar(from, at, access.region, how.writes());
        (done + if how.writes() && access.kind.is_cached() { self.merging_cycles() } else { 0 }, traffic)
    }

    #[inline]
    fn time_write_back(&mut self, from: Sender, at: u64, line: &CacheLine) -> (u64, Traffic) {
        let policy = self.product.dcache_policy();
        let mut pass = |bytes: Range<usize>| {
            self.time_scalar(from, at, Region::new(line.address + bytes.start as u64, bytes.len() as u64), true)
        };
        let (done, traffic) = if policy.writes_whole_lines() {
            pass(0..line.bytes.len())
        } else {
            let passed = policy.carried(line).into_iter().map(pass);
            passed.fold((at, Traffic::default()), |all, one| (all.0.max(one.0), all.1 + one.1))
        };
        (done + self.merging_cycles(), traffic)
    }

    #[inline]
    fn time_scalar(&mut self, from: Sender, at: u64, region: Region, writes: bool) -> (u64, Traffic) {
        match &mut self.fabric {
            Some(fabric) => fabric.access_by_scalar(from.seed, from.core, at, region, writes),
            None => self.untimed(at),
        }
    }

    fn untimed(&self, sent: u64) -> (u64, Traffic) {
        (sent + u64::from(*self.product.l2.latency_cycles), Traffic::default())
    }

    /// What a write from a DCache adds to its time in L2.
    #[inline]
    fn merging_cycles(&self) -> u64 {
        self.product.dcache_policy().write_cycles(self.product.policy_costs()).into()
    }

    #[inline(always)]
    fn reply(&self, request: Request, done: u64, traffic: Traffic, alter: impl FnOnce(u64, &mut [u8])) -> Reply {
        let resume = || Reply::Resume(Moment::default(), Default::default());
        match request {
            Request::Pause(_) => resume(),
            // With no times, only waiting keeps a core's later requests from overtaking it.
            Request::Store(..) if self.fabric.is_none() => resume(),
            Request::Commit(pipe, store) => Reply::Committed(pipe, store),
            Request::Transfer(pipe, mut transfer) => {
                if let Some(hull) = transfer.loaded_hull.filter(|_| transfer.loads_at_once) {
                    self.gm.copy_out(&hull, &mut transfer.loaded);
                    alter(hull.start(), &mut transfer.loaded);
                }
                Reply::Transferred(pipe, transfer, done)
            }
            _ => {
                let Some((how, access)) = self.line_access(&request) else { return Reply::Nothing };
                let Access { region, origin, .. } = access;
                let loaded = match how {
                    LineAccess::Fill => Loaded::Line(self.read_line(&region, alter)),
                    LineAccess::BypassLoad => Loaded::Word(self.read_word(&region, alter)),
                    LineAccess::WriteBack | LineAccess::BypassStore => Loaded::NOTHING,
                };
                Reply::Line { how, site: origin.site, region, done, traffic, loaded }
            }
        }
    }

    fn coherent_reply(&self, request: &Request, charge: Charge, alter: impl FnOnce(u64, &mut [u8])) -> Reply {
        match request.accesses() {
            [] => Reply::Released(charge),
            [write, ..] if request.writes() => Reply::Coherent(Box::new((write.access, 0, charge))),
            [read, ..] => Reply::Coherent(Box::new((read.access, self.read_word(&read.access.region, alter), charge))),
        }
    }

    fn read_word(&self, region: &Region, alter: impl FnOnce(u64, &mut [u8])) -> u64 {
        let mut word = [0; 8];
        let bytes = &mut word[..region.span() as usize];
        self.gm.memory.read(region.start(), bytes);
        alter(region.start(), bytes);
        u64::from_le_bytes(word)
    }

    #[inline(always)]
    fn read_line(&self, region: &Region, alter: impl FnOnce(u64, &mut [u8])) -> Box<CacheLine> {
        let (memory, count, line) = (&self.gm.memory, region.span() as usize, Box::new_uninit());
        let mut bytes = memory.stored(region.start(), count).map(sim_cache::line_bytes).unwrap_or_else(|| {
            let mut bytes = LineBytes::from_elem(0, count);
            memory.read(region.start(), &mut bytes);
            bytes
        });
        alter(region.start(), &mut bytes);
        Box::write(line, CacheLine::new(region.start(), bytes))
    }
}
