//! Tells polls from other reads, and orders a poll after just the writes without which it could not have ended.
//!
//! A read is a poll if the core keeps coming back to it with some contents of its bytes, and goes on with others. Both
//! questions are settled by counterfactuals, as actual causes are (Lewis, 1973). In a `trial` the core runs again from the
//! start of its `wait`, on memory without one write and all that follows it (`evidence`).
//! If it still gets out, that write orders nothing.
//!
//! A write that comes too late for a poll in this run is put to it in the same way, so the seed decides nothing.
//! Only the latest [`ENDED_KEPT`] waits are asked, and writes are left out one at a time.

mod evidence;
mod sites;
mod trial;
mod wait;

use std::collections::VecDeque;
use std::sync::Arc;

use evidence::{Absent, Evidence, GUESSES, Write};
use rustc_hash::FxHashMap;
use sim_cache::Region;
use sim_cache::hazard::AccessKind;
use sim_cache::order::{Actor, Snapshot, Stamp, View};
use sites::PollSites;
use trial::{Course, PASSES_OF_A_WAIT, Patience, Start, Step};
use wait::{Exit, Needs, Wait};

use crate::checker::{Checker, party};
use crate::core::Core;
use crate::log::RawParty;
use crate::port::{GmAccess, Port, Request, Trail};
use crate::report::{Action, Detail, FindingKind, Severity};
use crate::sites::unpack;

/// Each holds a copy of a core. Of one core's waits on the same bytes, only the latest counts.
const ENDED_KEPT: usize = 256;
/// The longest copy that is tried as a poll before it has met any write.
const FLAG_BYTES: u64 = 64;
/// How many passes a core is first followed ahead.
const FIRST_LOOKAHEAD: usize = 4;

/// A wait that a core is in.
#[derive(Clone, Debug)]
struct Open {
    wait: Arc<Wait>,
    /// How many of its reads can pass before it might end, unless its bytes are written.
    quiet_reads: usize,
    /// How many passes to follow it ahead then; none if it is known to have ended by then.
    lookahead: usize,
}

#[derive(Clone, Debug)]
struct Ended {
    wait: Arc<Wait>,
    exit: Exit,
    /// Whoever knows of this comes after the wait.
    end: Stamp,
    needs: Needs,
}

/// What is known of a launch's reads.
#[derive(Clone, Debug, Default)]
pub(super) struct Polls {
    pub sites: PollSites,
    open: FxHashMap<Actor, Open>,
    /// The latest last.
    ended: VecDeque<Ended>,
}

impl Ended {
    fn can_meet(&self, GmAccess { access, view }: &GmAccess) -> bool {
        view.misses(self.end) && self.wait.polls(&access.region)
    }
}

impl Polls {
    /// Notes that `core` makes `request`, by which it may leave its loop.
    #[inline]
    pub fn follow(&mut self, core: &Core, request: &Request, port: &Port) {
        if !self.open.is_empty()
            && let Some(Open { wait, .. }) = self.open.get(&core.here().actor)
            && Step::of(request, &wait.start.read, port).is_some_and(|step| !wait.idle.seen.contains(&step))
        {
            self.open.remove(&core.here().actor);
        }
    }

    /// The same for all the requests on a core's `trail`.
    pub fn follow_trail(&mut self, trail: &Trail, port: &Port) {
        let GmAccess { access: write, view } = &trail.write;
        let Some(Open { wait, .. }) = self.open.get(&view.actor) else { return };
        let victims = trail.victims.iter().map(|victim| victim.address);
        let victims = victims.filter(|_| write.origin.order > wait.start.read.origin.order);
        let mut lines = trail.hits.stores.iter().map(|hit| hit.access.region.start()).chain(victims);
        let step = |address| Step::Access(AccessKind::Store, Region::new(address, 1).lines(port.line_bytes()));
        if lines.any(|address| !wait.idle.seen.contains(&step(address))) {
            self.open.remove(&view.actor);
        }
    }

    /// Notes that `region`, or any bytes, may have changed.
    #[inline]
    pub fn disturb(&mut self, region: Option<&Region>) {
        for open in self.open.values_mut().filter(|open| region.is_none_or(|region| open.wait.polls(region))) {
            (open.quiet_reads, open.lookahead) = (0, FIRST_LOOKAHEAD);
        }
    }

    /// What `core` learns from the short read of `request`: nothing, unless that ends a poll.
    pub fn judge(&mut self, core: &Core, request: &Request, checker: &mut Checker, port: &Port) -> Snapshot {
        let read = &request.accesses()[0];
        if read.access.kind == AccessKind::Store || !checker.orders_cores() {
            return Snapshot::default();
        } else if self.open.get(&read.view.actor).is_none_or(|open| (open.quiet_reads, open.lookahead) == (0, 0)) {
            self.open.remove(&read.view.actor);
            self.try_to_open(core, request, checker, port);
        }
        let Some(open) = self.open.get_mut(&read.view.actor) else { return Snapshot::default() };
        if open.quiet_reads > 0 {
            open.quiet_reads -= 1;
            return Snapshot::default();
        }
        let course = Start::new(core, request).look_ahead(port, &open.wait.idle, open.lookahead);
        open.quiet_reads = usize::MAX;
        match course {
            Course::Stays { for_ever: true } => {}
            Course::Stays { for_ever: false } => {
                (open.quiet_reads, open.lookahead) = (open.lookahead / 2, PASSES_OF_A_WAIT.min(2 * open.lookahead));
            }
            Course::GoesRound => _ = self.open.remove(&read.view.actor),
            Course::Leaves(step, reads) => {
                (open.quiet_reads, open.lookahead) = (reads, 0);
                let wait = open.wait.clone();
                return self.end(wait, step, core, checker, port).unwrap_or_default();
            }
        }
        Snapshot::default()
    }

    fn try_to_open(&mut self, core: &Core, request: &Request, checker: &mut Checker, port: &Port) {
        let GmAccess { access, view } = &request.accesses()[0];
        let (site, buffer) = (unpack(access.origin.site), port.gm().buffer_of(access.region.start()));
        // A poll that never has to wait in this run must be known for one too, or a later write would race with it.
        let looks_like_a_poll =
            access.region.span() <= FLAG_BYTES && (!access.kind.is_cached() || core.can_poll_cached());
        let patience = match () {
            _ if self.sites.is_poll(site) => Patience::SHORT,
            _ if self.sites.is_ruled_out(site) => return,
            _ if checker.has_unseen_write(buffer, &access.region, view) => Patience::FULL,
            _ if looks_like_a_poll && self.sites.meet(site) => Patience::GLANCE,
            _ => return,
        };
        self.sites.meet(site);
        let evidence = &mut Evidence::new(checker, port, view, GUESSES[0]);
        match Wait::find(Start::new(core, request), view, evidence, &self.sites, patience) {
            Some(wait) => {
                _ = self.open.insert(view.actor, Open { wait: wait.into(), quiet_reads: 0, lookahead: FIRST_LOOKAHEAD })
            }
            None => self.sites.note_failure(site),
        }
    }

    /// What `core` learns as it leaves `wait` by `step`, if that is a poll.
    fn end(
        &mut self,
        wait: Arc<Wait>,
        step: Step,
        core: &Core,
        checker: &mut Checker,
        port: &Port,
    ) -> Option<Snapshot> {
        let (site, end) = (unpack(wait.start.read.origin.site), core.next_acquisition());
        let evidence = &mut Evidence::new(checker, port, &wait.view, wait.guess);
        let exit =
            wait.exit_at(step, evidence).filter(|&exit| self.sites.is_poll(site) || wait.is_poll(exit, evidence));
        let Some(exit) = exit else {
            self.sites.note_failure(site);
            return None;
        };
        self.sites.mark(wait.idle.reads.iter().map(|read| read.1));
        let needs = wait.needs(exit, end, evidence);
        checker.is_incomplete |= wait.regions().any(|region| evidence.is_incomplete(region));
        checker.sites.learn(core.stacks(), site);
        checker.waits.insert(end.actor, RawParty::new(end.actor, sim_isa::Pipe::Scalar, Action::Wait, site));
        if !needs.learnt.is_empty() {
            checker.records_for_polls().reliances.begin(end, wait.view.others.clone());
        }
        let is_same = |it: &Ended| (it.end.actor, it.wait.start.read.region) == (end.actor, wait.start.read.region);
        let replaced = self.ended.iter().position(is_same).or((self.ended.len() == ENDED_KEPT).then_some(0));
        replaced
            .and_then(|index| self.ended.remove(index))
            .inspect(|old| checker.records_for_polls().reliances.forget(old.end));
        // Learning something, if only of itself, is what gives the end its stamp.
        let learnt = needs.learnt.joined(&Snapshot::of([&View { actor: end.actor, ..View::default() }]));
        self.ended.push_back(Ended { wait, exit, end, needs });
        Some(learnt)
    }

    /// Whether `write` could have come before the end of a poll on its bytes.
    pub fn concerns_ended(&self, write: &GmAccess) -> bool {
        self.ended.iter().any(|ended| ended.can_meet(write))
    }

    /// Asks what the polls that have ended would have done if `late`, which is now in memory, had come before.
    pub fn reconsider(&mut self, late: &GmAccess, checker: &mut Checker, port: &Port) {
        let stamp = if late.access.kind == AccessKind::Store { late.view.epoch() } else { late.access.stamp };
        let write = Write { stamp, view: &late.view };
        for Ended { wait, exit, end, needs } in self.ended.iter_mut().filter(|ended| ended.can_meet(late)) {
            let evidence = &mut Evidence::new(checker, port, &wait.view, wait.guess);
            let hangs = wait.stays_without(Absent::From(&[*end]), *exit, evidence);
            let mut ends_without = |events: &[Stamp]| wait.ends_without(Absent::From(events), *exit, evidence);
            let is_spare = |&needed: &Stamp| !write.follows(needed);
            if hangs {
                if ends_without(&[*end, stamp]) {
                    let shared = wait.regions().find_map(|it| it.overlap(&late.access.region)).unwrap_or_default();
                    let poll = RawParty { action: Action::Wait, ..party(&wait.start.read, shared.clone()) };
                    checker.log.note(
                        FindingKind::CoreRace,
                        Severity::Error,
                        &[poll, party(&late.access, shared)],
                        Detail::Race,
                    );
                }
            } else if needs.writes.is_empty() && !needs.learnt.is_empty() && ends_without(&[*end])
                || needs.writes.iter().copied().filter(is_spare).any(|needed| ends_without(&[*end, needed]))
            {
                *needs = wait.needs(*exit, *end, evidence);
                let hazards = checker.records_for_polls().reliances.doubt(*end, &wait.view.others, &needs.learnt);
                checker.note_hazards(&hazards);
            }
        }
    }
}
