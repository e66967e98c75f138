//! Trials: a copy of a core runs alone against the port's dry run, and memory can show it other contents.

use rustc_hash::FxHashSet;
use sim_cache::Region;
use sim_cache::hazard::{Access, AccessKind};
use sim_cache::order::Snapshot;
use sim_isa::Site;

use super::sites::PollSites;
use crate::core::Core;
use crate::device::watch::Watch;
use crate::port::{Port, Request};
use crate::sites::unpack;

/// A loop that counts its passes never repeats a state. After this many it is taken to go on for ever.
pub(super) const PASSES_OF_A_WAIT: usize = 256;
/// The most requests of one pass.
const MOST_PASS_STEPS: usize = 1024;
/// A core runs this long at a time, so that it stops soon after a request.
const SLICE_CYCLES: u64 = 512;

/// A request, without what differs between the passes of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// A cached access counts with its whole line.
    Access(AccessKind, Region),
    Signal,
    /// No step can follow this or the rest.
    Await,
    Exit,
    Abort,
    /// The core asks for nothing in a long time.
    Silence,
}

impl Step {
    /// The step of `request`, unless it only goes with another or is left from before the read at `since`.
    pub fn of(request: &Request, since: &Access, port: &Port) -> Option<Self> {
        let access = match request {
            Request::Signal(_) => return Some(Self::Signal),
            Request::Await { .. } => return Some(Self::Await),
            Request::Exit => return Some(Self::Exit),
            Request::Abort => return Some(Self::Abort),
            Request::Touched(note) => note.hit.access,
            Request::Fill(read) => read.access,
            _ => request.accesses().first().filter(|it| it.access.origin.order > since.origin.order)?.access,
        };
        Some(Self::of_access(&access, port))
    }

    pub fn of_access(access: &Access, port: &Port) -> Self {
        let region = if access.kind.is_cached() { access.region.lines(port.line_bytes()) } else { access.region };
        Self::Access(access.kind, region)
    }

    /// Whether it changes what a read of `region` sees. A dry run does not show that, so a trial means nothing after it.
    pub fn writes_to(self, region: Region) -> bool {
        matches!(self, Self::Access(kind, bytes) if kind.writes() && bytes.overlap(&region).is_some())
    }

    pub fn reads(self, region: Region) -> bool {
        matches!(self, Self::Access(kind, bytes) if !kind.writes() && bytes.covers(&region))
    }

    /// Whether it is of a kind that only tells other cores something.
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Signal | Self::Access(AccessKind::BypassStore | AccessKind::Atomic, _))
    }

    fn is_last(self) -> bool {
        !matches!(self, Self::Access(..) | Self::Signal)
    }
}

/// A core that has just asked for a short read.
#[derive(Clone, Debug)]
pub(super) struct Start {
    core: Core,
    request: Request,
    pub read: Access,
}

/// Changes the bytes, from an address on, that a read of a region is given.
pub(super) type Alter<'a> = &'a mut dyn FnMut(Region, u64, &mut [u8]);

struct Trial<'a> {
    start: &'a Start,
    port: &'a Port,
    alter: Alter<'a>,
    core: Core,
    /// The latest request, which has not been served, and whether it was the latest step.
    pending: Option<(u64, Request)>,
    is_at_pending: bool,
    /// The position up to which issued instructions have been given as steps.
    issued: u64,
    most_step_cycles: u64,
}

impl Trial<'_> {
    /// An instruction is a step as soon as it is issued, since the scalar unit can be far ahead of its pipes.
    fn next_step(&mut self) -> Step {
        loop {
            if std::mem::take(&mut self.is_at_pending) {
                self.serve();
            }
            if let Some((position, access)) = self.core.next_unsent(self.issued) {
                self.issued = position;
                return access.map_or(Step::Signal, |(kind, region)| Step::Access(kind, region));
            }
            let Some((_, request)) = &mut self.pending else { return Step::Silence };
            request.hasten_load(|| true);
            self.is_at_pending = true;
            if let Some(step) = Step::of(request, &self.start.read, self.port) {
                return step;
            }
        }
    }

    /// Serves the pending request, and runs the core until it has another.
    fn serve(&mut self) {
        let Some((at, request)) = self.pending.take() else { return };
        let read = request.short_read().map(|read| read.access.region);
        let alter = |address, bytes: &mut [u8]| read.into_iter().for_each(|it| (self.alter)(it, address, bytes));
        self.core.receive(at, self.port.dry_run(at, request, alter), Snapshot::default());
        let from = at.max(self.core.cycle());
        for until in (from..from + self.most_step_cycles).step_by(SLICE_CYCLES as usize) {
            if !self.core.requests().is_empty() || self.core.advance(self.port.gm(), until + SLICE_CYCLES) == u64::MAX {
                break;
            }
        }
        self.pending = self.core.take_request(0);
    }

    /// The latest step's read, if it is a short one from memory.
    fn read(&self) -> Option<Access> {
        Some(self.pending.as_ref().filter(|_| self.is_at_pending)?.1.short_read()?.access)
    }

    /// That read, if it is the first one again.
    fn new_pass(&self) -> Option<Access> {
        self.read().filter(|read| (read.kind, read.region) == (self.start.read.kind, self.start.read.region))
    }
}

/// How much of other work a loop may hold, before the search for it is given up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Patience {
    /// Different steps that are no reads of known polls.
    pub other_steps: usize,
    /// Between two steps.
    pub cycles: u64,
}

/// A loop in which a core keeps coming back to a read.
#[derive(Clone, Debug, Default)]
pub(super) struct Loop {
    /// The steps that recur, and all those on the way to them.
    pub steps: FxHashSet<Step>,
    pub seen: FxHashSet<Step>,
    /// The short reads among them, without repeats.
    pub reads: Vec<(Region, Site)>,
    pub steps_per_pass: usize,
    /// The core repeated a state or gave up with a fault, so it is sure not to go on by itself.
    pub is_certain: bool,
}

/// What a core that is in a loop does next.
pub(super) enum Course {
    /// It makes this step, which is none of the loop's, after this many more reads.
    Leaves(Step, usize),
    /// It does other work and comes back, as it does without the writes that it sees.
    GoesRound,
    /// It stays for as many passes as were tried, or for ever.
    Stays { for_ever: bool },
}

impl Patience {
    /// For a read that is likely to be a poll, or else a race.
    pub const FULL: Self = Self { other_steps: 256, cycles: 100_000 };
    /// For one whose loop is known to be short.
    pub const SHORT: Self = Self { other_steps: 4, ..Self::FULL };
    /// For one that is most likely neither.
    pub const GLANCE: Self = Self { cycles: 4096, ..Self::SHORT };
}

impl Start {
    pub fn new(core: &Core, request: &Request) -> Self {
        Self { core: core.lean_copy(), request: request.clone(), read: request.accesses()[0].access }
    }

    fn trial<'a>(&'a self, port: &'a Port, alter: Alter<'a>, most_step_cycles: u64) -> Trial<'a> {
        let pending = Some((self.core.cycle(), self.request.clone()));
        Trial {
            start: self,
            port,
            alter,
            core: self.core.clone(),
            pending,
            is_at_pending: true,
            issued: self.read.origin.order,
            most_step_cycles,
        }
    }

    /// The loop that the core stays in, if it does.
    pub fn find_loop<'a>(
        &'a self,
        port: &'a Port,
        alter: Alter<'a>,
        sites: &PollSites,
        patience: Patience,
    ) -> Option<Loop> {
        let (mut trial, mut found, mut watch) =
            (self.trial(port, alter, patience.cycles), Loop::default(), Watch::default());
        let first = Step::of_access(&self.read, port);
        let (mut pass, mut last_pass, mut hits) = (vec![first], Vec::new(), vec![Step::Signal]);
        let (mut passes, mut other_steps, mut only_polls) = (0, 0, true);
        found.reads.push((self.read.region, unpack(self.read.origin.site)));
        found.seen.insert(first);
        loop {
            let step = trial.next_step();
            if step == Step::Abort && passes > 1 {
                (found.is_certain, pass) = (true, Vec::new());
                break;
            } else if step.is_last()
                || found.reads.iter().any(|read| step.writes_to(read.0))
                || pass.len() == MOST_PASS_STEPS
                || other_steps > patience.other_steps
            {
                return None;
            }
            let read = trial.read().map(|read| (read.region, unpack(read.origin.site)));
            found.reads.extend(read.filter(|read| !found.reads.contains(read)));
            if let Some(read) = trial.new_pass() {
                passes += 1;
                found.is_certain = only_polls && pass == last_pass && sites.is_poll(unpack(read.origin.site))
                    || watch.repeats_itself(&read, &trial.core);
                if found.is_certain || passes == PASSES_OF_A_WAIT {
                    break;
                }
                (last_pass, only_polls) = (std::mem::take(&mut pass), true);
            }
            let is_hit = read.is_none() && matches!(step, Step::Access(AccessKind::Load, _));
            let is_poll = is_hit || read.is_some_and(|(_, site)| sites.is_poll(site));
            only_polls &= is_poll;
            other_steps += usize::from(found.seen.insert(step) && !is_poll);
            // The checker hears of a hit only once in an epoch, so it need not recur.
            if is_hit { hits.push(step) } else { pass.push(step) }
        }
        found.steps_per_pass = pass.len().max(last_pass.len()) + hits.len() / passes;
        found.steps = [pass, last_pass, hits].into_iter().flatten().filter(|step| found.seen.contains(step)).collect();
        found.reads.retain(|&(region, _)| found.steps.iter().any(|step| step.reads(region)));
        Some(found)
    }

    /// What the core does in its next `passes` through `idle`, with memory as it is.
    pub fn look_ahead(&self, port: &Port, idle: &Loop, passes: usize) -> Course {
        let (alter, mut watch, mut has_strayed) = (&mut |_, _, _: &mut [u8]| {}, Watch::default(), false);
        let mut trial = self.trial(port, alter, Patience::FULL.cycles);
        let mut reads = 0;
        for _ in 0..passes * idle.steps_per_pass {
            let step = trial.next_step();
            if !idle.seen.contains(&step) {
                // A loop that serves several senders may answer each in the same way, and then go different ways.
                let mut after =
                    std::iter::successors(Some(step), |it| it.is_answer().then(|| trial.next_step())).take(4);
                return Course::Leaves(
                    after.find(|it| !it.is_answer()).filter(|it| !idle.seen.contains(it)).unwrap_or(step),
                    reads,
                );
            }
            reads += usize::from(trial.read().is_some());
            has_strayed |= !idle.steps.contains(&step);
            match trial.new_pass() {
                Some(_) if has_strayed => return Course::GoesRound,
                Some(read) if watch.repeats_itself(&read, &trial.core) => return Course::Stays { for_ever: true },
                _ => {}
            }
        }
        Course::Stays { for_ever: false }
    }

    /// The steps that the core makes.
    pub fn course<'a>(&'a self, port: &'a Port, alter: Alter<'a>) -> impl Iterator<Item = Step> {
        let (mut trial, mut has_ended) = (self.trial(port, alter, Patience::FULL.cycles), false);
        std::iter::from_fn(move || (!has_ended).then(|| trial.next_step()).inspect(|step| has_ended = step.is_last()))
    }
}
