//! The stepper: runs launches with no regard to time, and leaves the order of contested requests to its caller.
//!
//! It is the controlled scheduler that a model checker needs, over the same cores and port as a timed run. Any request of
//! a core may be served next, except that a pipe's copies keep their order, and so do the scalar unit's requests for one
//! line. Whatever must come after a request waits for it inside the core. It does not vary the order of pipes within a
//! core, and it moves each copy whole, so outcomes that need either are missed.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use sim_cache::{GlobalMemory, Region};
use sim_isa::Pipe;
use sim_isa::image::Frame;
use xxhash_rust::xxh3::{Xxh3Default, Xxh3DefaultBuilder};

use super::Device;
use super::blocks::Ending;
use super::moves::{Effect, Guide, Move, MoveKind, ObservedAccess, accesses_of};
use crate::core::Scheduling;
use crate::launch::{Launch, LaunchError};
use crate::port::{Request, pipe_of};
use crate::report::Report;

/// How long one core runs before the others get a turn.
const TURN_CYCLES: u64 = 1 << 15;
/// A poll is recognised within this many passes.
const PASSES_TO_SLEEP: usize = 3;

/// A device part of the way through some launches. Clones share what they have not changed.
#[derive(Clone, Debug)]
pub struct Stepper {
    device: Device,
    launches: Arc<[Launch]>,
    reports: Vec<Arc<Report>>,
    /// Once it is `Some`, a digest of the requests that were served: their accesses and, unless contested, their bytes.
    pub course: Option<u64>,
}

/// Whether `later` must not be served before `earlier`, which the same core sent first.
fn must_follow(later: &Request, earlier: &Request, line_bytes: u64) -> bool {
    let lines = |request: &Request| Some(request.scalar_access()?.1.access.region.lines(line_bytes));
    matches!((later, earlier), (Request::Transfer(one, _), Request::Transfer(other, _)) if one == other)
        || lines(later).zip(lines(earlier)).is_some_and(|(later, earlier)| later.overlap(&earlier).is_some())
}

impl Stepper {
    /// Prepares to run `launches` one after another on a clone of `device`. With `evictions`, a dirty line that is
    /// contested can leave its cache at any moment.
    pub fn new(device: &Device, launches: &[Launch], evictions: bool) -> Self {
        let mut device = device.clone();
        device.port.set_timed(false);
        device.loader.scheduling = Scheduling::Stepped { pauses: evictions };
        (device.options.timing_only, device.options.seed, device.launches.records_spans) = (false, 0, false);
        Self { device, launches: launches.into(), reports: Vec::new(), course: None }
    }

    /// Runs until only contested moves are left, and returns them. With none, the launches have ended or `guide` has
    /// given up.
    pub fn run_to_choice(&mut self, guide: &mut dyn Guide) -> Result<Vec<Move>, LaunchError> {
        loop {
            if let Some(finished) = self.device.launches.finished.pop_front() {
                self.reports.push(Arc::new(finished.result?));
            }
            if self.has_ended() || guide.gives_up() {
                return Ok(Vec::new());
            } else if self.device.launches.running.is_empty() {
                self.device.enqueue(&self.launches[self.reports.len()], self.device.now)?;
                self.device.dispatch(self.device.now);
            }
            let mut progressed = false;
            for slot in self.device.slots.busy().to_vec() {
                if self.device.slots[slot].moves.is_some() {
                    continue;
                } else if self.give_turn(slot, guide) {
                    progressed = true;
                } else if !self.device.slots[slot].is_free() {
                    self.device.slots[slot].moves = Some(self.moves_of(slot, guide).into());
                }
            }
            if !progressed {
                let (slots, mut moves) = (&self.device.slots, Vec::new());
                slots.busy().iter().flat_map(|&slot| &slots[slot].moves).for_each(|own| moves.extend_from_slice(own));
                if !moves.is_empty() {
                    return Ok(moves);
                }
                self.device.end_stuck_launch();
            }
        }
    }

    /// Lets the core in `slot` run, and serves one of its requests that is not contested.
    fn give_turn(&mut self, slot: usize, guide: &mut dyn Guide) -> bool {
        let device = &mut self.device;
        if device.slots[slot].is_free() {
            return false;
        }
        let runs = device.slots[slot].runnable_from() != u64::MAX;
        if runs {
            let launch = device.slots[slot].launch;
            let from = device.slots[slot].core().cycle().max(device.slots[slot].runnable_from());
            if from > device.launches.get(launch).deadline() {
                device.end_launch(launch, from, Ending::Timeout);
                return true;
            }
            device.slots[slot].advance(device.port.gm(), from.saturating_add(TURN_CYCLES));
        }
        while let Some(note) = device.slots[slot].core().requests().iter().position(|sent| sent.1.is_note()) {
            if let Request::Touched(touched) = &device.slots[slot].core().requests()[note].1
                && let hit = &touched.hit
                && !hit.access.kind.writes()
            {
                guide.observe_hit(self.reports.len(), &hit.access);
            }
            device.serve(slot, note);
        }
        let free = self.enabled(slot).find(|&request| self.contested_move(slot, request, guide).is_none());
        if let Some((request, course)) = free.zip(self.course.as_mut()) {
            let core = self.device.slots[slot].core();
            *course =
                course.wrapping_add(Xxh3DefaultBuilder.hash_one((core.here().actor, &core.requests()[request].1)));
        }
        free.inspect(|&request| self.serve(slot, request, guide)).is_some() || runs
    }

    fn enabled(&self, slot: usize) -> impl Iterator<Item = usize> {
        let (requests, line_bytes) = (self.device.slots[slot].core().requests(), self.line_bytes());
        let is_free = move |&index: &usize| {
            !requests.range(..index).any(|earlier| must_follow(&requests[index].1, &earlier.1, line_bytes))
        };
        (0..requests.len()).filter(is_free)
    }

    fn observed(&self, slot: usize, request: usize) -> impl Iterator<Item = ObservedAccess> {
        let sent = &self.device.slots[slot].core().requests()[request].1;
        let (launch, block) = (self.reports.len(), self.device.slots[slot].core().block());
        let atomic = if let Request::Commit(_, store) = sent { store.atomic } else { None };
        accesses_of(sent, self.line_bytes()).map(move |(access, view)| ObservedAccess {
            launch,
            block,
            pipe: pipe_of(access.stamp),
            access,
            view: view.clone(),
            atomic,
        })
    }

    fn serve(&mut self, slot: usize, request: usize, guide: &mut dyn Guide) {
        let mut course = self.course;
        for access in self.observed(slot, request) {
            course = course.map(|course| course.wrapping_add(Xxh3DefaultBuilder.hash_one(&access)));
            guide.observe(access);
        }
        self.course = course;
        self.device.now = self.device.now.max(self.device.slots[slot].core().requests()[request].0);
        self.device.serve(slot, request);
    }

    fn line_bytes(&self) -> u64 {
        self.device.product.dcache_line_bytes()
    }

    fn make_move(&self, slot: usize, request: usize, kind: MoveKind, region: Region) -> Move {
        let (name, core) = (self.device.slots[slot].name, self.device.slots[slot].core());
        let sent = core.requests().get(request).filter(|_| kind != MoveKind::Evict);
        let pipe = sent.and_then(|sent| sent.1.accesses().first()).map_or(Pipe::Scalar, |it| pipe_of(it.access.stamp));
        Move { core: name, block: core.block(), kind, region, actor: core.here().actor, pipe, slot, request }
    }

    fn contested_move(&self, slot: usize, request: usize, guide: &dyn Guide) -> Option<Move> {
        let sent = &self.device.slots[slot].core().requests()[request].1;
        let (kind, region) = match sent {
            Request::Pause(line) => {
                (MoveKind::Proceed, Some(self.line(*line)).filter(|line| guide.is_contested(line))?)
            }
            Request::Exit => (MoveKind::Proceed, self.evictable(slot, guide).next()?),
            _ => {
                let (access, _) = accesses_of(sent, self.line_bytes()).find(|it| guide.is_contested(&it.0.region))?;
                (MoveKind::of(sent, &access), access.region)
            }
        };
        Some(self.make_move(slot, request, kind, region))
    }

    fn line(&self, address: u64) -> Region {
        Region::new(address, self.line_bytes())
    }

    fn evictable(&self, slot: usize, guide: &dyn Guide) -> impl Iterator<Item = Region> {
        let evicts = self.device.loader.scheduling == Scheduling::Stepped { pauses: true };
        let lines = self.device.slots[slot].core().dcache().lines().take_while(move |_| evicts);
        lines.filter(|line| line.1).map(|line| self.line(line.0)).filter(|line| guide.is_contested(line))
    }

    /// In an order that does not depend on time, so that equal states list equal moves.
    fn moves_of(&self, slot: usize, guide: &dyn Guide) -> Vec<Move> {
        let mut moves: Vec<_> =
            self.enabled(slot).filter_map(|request| self.contested_move(slot, request, guide)).collect();
        moves.extend(self.evictable(slot, guide).map(|line| self.make_move(slot, 0, MoveKind::Evict, line)));
        moves.sort_by_key(|it| it.region);
        moves
    }

    /// Makes `chosen`, one of the moves that [`run_to_choice`](Self::run_to_choice) has just returned.
    pub fn take(&mut self, chosen: &Move, guide: &mut dyn Guide) {
        if chosen.kind == MoveKind::Evict {
            return self.device.evict(chosen.slot, &chosen.region);
        }
        self.serve(chosen.slot, chosen.request, guide);
        if chosen.kind == MoveKind::Fill || matches!(chosen.kind, MoveKind::Direct(kind) if !kind.writes()) {
            self.skip_idle_passes(chosen, guide);
        }
    }

    /// The same for a read, which finds `shown` bytes at their addresses instead of those that are there.
    pub fn take_showing(&mut self, chosen: &Move, shown: &[(u64, &[u8])], guide: &mut dyn Guide) {
        let mut real = Vec::new();
        for &(address, bytes) in shown {
            real.push((address, self.device.bytes_at(address, bytes.len())));
            self.device.port.memory_mut().update(address, bytes, <[u8]>::copy_from_slice);
        }
        self.serve(chosen.slot, chosen.request, guide);
        for (address, bytes) in real {
            self.device.port.memory_mut().update(address, &bytes, <[u8]>::copy_from_slice);
        }
    }

    /// What `chosen`, a request that can be served now, would do.
    pub fn effect(&self, chosen: &Move) -> Effect {
        let sent = &self.device.slots[chosen.slot].core().requests()[chosen.request].1;
        let stores = match sent {
            Request::WriteBack(_, line, _) => line
                .stored_runs()
                .into_iter()
                .map(|run| (line.address + run.start as u64, line.bytes[run].to_vec()))
                .collect(),
            Request::Store(write, value, _) => {
                let region = write.access.region;
                vec![(region.start(), value.to_le_bytes()[..region.span() as usize].to_vec())]
            }
            Request::Commit(_, store) => store.contents().map(|(address, bytes)| (address, bytes.to_vec())).collect(),
            _ => Vec::new(),
        };
        Effect {
            accesses: self.observed(chosen.slot, chosen.request).collect(),
            stores,
            is_whole_line: chosen.kind == MoveKind::WriteBack
                && self.device.product.dcache_policy().writes_whole_lines(),
            reads_late: matches!(sent, Request::Transfer(_, transfer) if !transfer.is_short()),
        }
    }

    /// If the read that was just served is a poll that goes on, puts its core to sleep without a choice for each pass.
    fn skip_idle_passes(&mut self, read: &Move, guide: &mut dyn Guide) {
        let mut ahead: Option<Self> = None;
        for _ in 0..=PASSES_TO_SLEEP {
            let state = ahead.as_mut().unwrap_or(&mut *self);
            while !guide.gives_up() && state.give_turn(read.slot, guide) {}
            if state.device.watchers.sleeping_on(read.slot).is_some() {
                return ahead.into_iter().for_each(|ahead| *self = ahead);
            } else if state.device.slots[read.slot].is_free() {
                return;
            }
            let [again] = &state.moves_of(read.slot, guide)[..] else { return };
            if (again.kind, again.region) != (read.kind, read.region) {
                return;
            }
            let mut next = state.clone();
            next.serve(read.slot, again.request, guide);
            ahead = Some(next);
        }
    }

    /// The call stack of the instruction behind `chosen`, a move that can be made now.
    pub fn frames(&self, chosen: &Move) -> Vec<Frame> {
        if chosen.kind == MoveKind::Evict { Vec::new() } else { self.device.frames(chosen.slot, chosen.request) }
    }

    /// Whether every launch has ended, or one has failed.
    pub fn has_ended(&self) -> bool {
        self.reports.len() == self.launches.len() || self.reports.last().is_some_and(|report| !report.completed)
    }

    /// The reports of the launches that have ended. Their cycles mean little, since no time was modelled.
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.reports.iter().map(Arc::as_ref)
    }

    /// Global memory as it is now.
    pub fn memory(&self) -> &GlobalMemory {
        self.device.memory()
    }

    /// The device as it is now, with cold shared caches and its timed scheduler back.
    pub fn into_device(mut self) -> Device {
        self.device.port.set_timed(true);
        self.device.loader.scheduling = Scheduling::Timed;
        self.device
    }

    /// A digest of all that decides what can happen from here.
    pub fn fingerprint(&mut self) -> u128 {
        let (mut state, device) = (Xxh3Default::new(), &mut self.device);
        let completed = self.reports.last().map(|report| report.completed);
        (self.reports.len(), completed, device.memory(), &device.watchers).hash(&mut state);
        for launch in &device.launches.running {
            (launch.started().len(), device.port.counters(launch.id)).hash(&mut state);
        }
        device.slots.hash_state(&mut state);
        state.digest128()
    }
}
