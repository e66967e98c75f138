//! One run of the launches on the stepper: its contested requests, and the order that every run must give them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Instant;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sim_cache::Region;
use sim_cache::hazard::Access;
use sim_cache::order::Actor;
use sim_core::{Effect, Guide, Move, MoveKind, ObservedAccess, Stepper};
use sim_isa::Pipe;

use super::Obstacle;
use crate::explore::Subject;
use crate::explore::contention::{Contention, Lines};

/// An actor of the launch with that index.
type Reader = (usize, Actor);

/// The order of events takes memory and time by the square of their number.
const MOST_EVENTS: usize = 8192;

/// Tells a move from all others that can be made at the same time.
type Name = (Actor, MoveKind, Region, Pipe);

fn name_of(offered: &Move) -> Name {
    (offered.actor, offered.kind, offered.region, offered.pipe)
}

/// A request for a contested line.
pub(super) struct Event {
    pub launch: usize,
    pub block: u32,
    pub actor: Actor,
    pub kind: MoveKind,
    pub region: Region,
    pipe: Pipe,
    pub effect: Effect,
    /// What memory held under each of its stores before it.
    pub found: Vec<Vec<u8>>,
    /// The latest event that its scalar unit had waited for when it sent this one.
    waited: Option<usize>,
    /// The events that it must follow, apart from those that they follow.
    pub after: Vec<usize>,
}

impl Event {
    pub fn writes(&self) -> bool {
        !self.effect.stores.is_empty()
    }

    pub fn is_of_same_actor(&self, other: &Self) -> bool {
        (self.launch, self.actor) == (other.launch, other.actor)
    }

    fn name(&self) -> Name {
        (self.actor, self.kind, self.region, self.pipe)
    }

    fn stalls_scalar_unit(&self) -> bool {
        self.pipe == Pipe::Scalar && self.kind != MoveKind::WriteBack
    }
}

pub(super) struct Recording<'a> {
    pub subject: Subject<'a>,
    pub deadline: Instant,
    pub contested: Lines,
    /// Whether a copy of more than one line met another access.
    pub has_wide_copy: bool,
    /// In the order of this run.
    pub events: Vec<Event>,
    /// For each event, all that must come before it.
    earlier: Vec<FixedBitSet>,
    /// The stepper when the run had ended.
    pub end: Stepper,
}

/// Stops at the contested lines until a deadline, and keeps what it is given a place for.
pub(super) struct Guided<'a> {
    contested: Lines,
    deadline: Instant,
    contention: Option<&'a mut Contention>,
    hits: Vec<(usize, Access)>,
}

impl Guide for Guided<'_> {
    fn is_contested(&self, region: &Region) -> bool {
        self.contested.meet(region)
    }

    fn observe(&mut self, access: ObservedAccess) {
        self.contention.iter_mut().for_each(|contention| contention.note(access.clone()));
    }

    fn observe_hit(&mut self, launch: usize, load: &Access) {
        self.hits.extend(self.contested.meet(&load.region).then_some((launch, *load)));
    }

    fn gives_up(&mut self) -> bool {
        Instant::now() > self.deadline
    }
}

fn start(subject: Subject, checks: bool) -> Stepper {
    let mut device = subject.device.clone();
    device.options_mut().checks = checks;
    Stepper::new(&device, subject.launches, false)
}

/// The moves that can be made next; none once the launches have ended.
fn moves(stepper: &mut Stepper, guide: &mut Guided) -> Result<Vec<Move>, Obstacle> {
    match stepper.run_to_choice(guide) {
        Ok(moves) if moves.is_empty() && !stepper.has_ended() => Err(Obstacle::TooLarge),
        Ok(moves) if stepper.reports().all(|report| report.completed) => Ok(moves),
        _ => Err(Obstacle::Unfinished),
    }
}

impl<'a> Recording<'a> {
    /// Runs again for as long as that shows more lines to be contested.
    pub fn new(subject: Subject<'a>, deadline: Instant) -> Result<Self, Obstacle> {
        let line_bytes = u64::from(*subject.device.product().dcache.line_bytes);
        let mut contention = Contention::new(line_bytes, false, subject.device.options().exit_flush);
        loop {
            let (contested, mut end) = (contention.contested.clone(), start(subject, false));
            end.course = (!contested.0.is_empty()).then_some(0);
            let events =
                record(&mut end, &mut Guided { contested, deadline, contention: Some(&mut contention), hits: vec![] })?;
            if !contention.widen() {
                let Contention { contested, has_wide_copy, .. } = contention;
                let mut recording =
                    Self { subject, deadline, contested, has_wide_copy, events, earlier: Vec::new(), end };
                recording.find_order(line_bytes);
                return recording.confirm_order().map(|()| recording);
            }
        }
    }

    /// Whether `first` comes before `second` in every run.
    pub fn precedes(&self, first: usize, second: usize) -> bool {
        self.earlier[second].contains(first)
    }

    fn find_order(&mut self, line_bytes: u64) {
        for index in 0..self.events.len() {
            let (mut earlier, mut after) = (FixedBitSet::with_capacity(index), Vec::new());
            for other in (0..index).rev() {
                if !earlier.contains(other)
                    && must_follow(&self.events[index], (other, &self.events[other]), line_bytes)
                {
                    earlier.union_with(&self.earlier[other]);
                    earlier.insert(other);
                    after.push(other);
                }
            }
            self.events[index].after = after;
            self.earlier.push(earlier);
        }
    }

    /// A copy that waits can fill its pipe's queue and so hold up more than the clocks tell. This shows that none does.
    fn confirm_order(&self) -> Result<(), Obstacle> {
        let all = 0..self.events.len();
        all.clone().into_par_iter().filter(|&held| self.events[held].pipe != Pipe::Scalar).try_for_each(|held| {
            let others = Vec::from_iter(all.clone().filter(|&other| other != held && !self.precedes(held, other)));
            self.follow(&others).map(drop).map_err(|why| if why == Obstacle::TooLarge { why } else { Obstacle::Queues })
        })
    }

    /// Makes the events in `order` happen, and gives the index of each among the moves that there were.
    pub fn follow(&self, order: &[usize]) -> Result<Vec<u32>, Obstacle> {
        self.drive(&mut start(self.subject, false), order, &mut self.guide(), |_, stepper, chosen, guide| {
            stepper.take(chosen, guide)
        })
    }

    /// Repeats the run, with each event made by `take`. Fails unless it makes the same requests in all other ways.
    pub fn repeat(&self, take: impl FnMut(usize, &mut Stepper, &Move, &mut Guided)) -> Result<(), Obstacle> {
        let (mut stepper, guide) = (start(self.subject, false), &mut self.guide());
        stepper.course = Some(0);
        let driven = self.drive(&mut stepper, &Vec::from_iter(0..self.events.len()), guide, take);
        match driven.and_then(|_| moves(&mut stepper, guide)) {
            Ok(left) if left.is_empty() && stepper.course == self.end.course => Ok(()),
            Err(Obstacle::TooLarge) => Err(Obstacle::TooLarge),
            _ => Err(Obstacle::Steered),
        }
    }

    /// For each launch and actor, the contested bytes that it loads from its DCache.
    pub fn cached_loads(&self) -> Result<BTreeMap<Reader, Vec<Range<u64>>>, Obstacle> {
        let (mut loads, mut guide) = (BTreeMap::<_, Vec<_>>::new(), self.guide());
        if self.events.iter().any(|event| event.kind == MoveKind::Fill) {
            let (mut stepper, order) = (start(self.subject, true), Vec::from_iter(0..self.events.len()));
            self.drive(&mut stepper, &order, &mut guide, |_, stepper, chosen, guide| stepper.take(chosen, guide))?;
            moves(&mut stepper, &mut guide)?;
        }
        for (launch, Access { region, stamp, .. }) in guide.hits {
            loads.entry((launch, stamp.actor)).or_default().push(region.start()..region.end());
        }
        loads.values_mut().for_each(|bytes| sim_cache::merge_ranges(bytes, 0));
        Ok(loads)
    }

    fn guide(&self) -> Guided<'static> {
        Guided { contested: self.contested.clone(), deadline: self.deadline, contention: None, hits: Vec::new() }
    }

    fn drive(
        &self,
        stepper: &mut Stepper,
        order: &[usize],
        guide: &mut Guided,
        mut take: impl FnMut(usize, &mut Stepper, &Move, &mut Guided),
    ) -> Result<Vec<u32>, Obstacle> {
        let step = |&event: &usize| {
            let (offered, name) = (moves(stepper, guide)?, self.events[event].name());
            let index = offered.iter().position(|it| name_of(it) == name).ok_or(Obstacle::Steered)?;
            take(event, stepper, &offered[index], guide);
            Ok(index as u32)
        };
        order.iter().map(step).collect()
    }
}

/// Lets the cores take turns, so that a loop that waits for another core does not starve it.
fn record(stepper: &mut Stepper, guide: &mut Guided) -> Result<Vec<Event>, Obstacle> {
    let (mut events, mut last_core) = (Vec::<Event>::new(), None);
    let (mut waited, mut sent) = (FxHashMap::default(), FxHashMap::default());
    loop {
        let (offered, launch) = (moves(stepper, guide)?, stepper.reports().count());
        let Some(chosen) = offered.iter().find(|it| Some(it.core) > last_core).or(offered.first()) else {
            return Ok(events);
        };
        if events.len() == MOST_EVENTS {
            return Err(Obstacle::TooLarge);
        }
        for it in &offered {
            sent.entry(name_of(it)).or_insert_with(|| waited.get(&(launch, it.actor)).copied());
        }
        let (&Move { block, actor, kind, region, pipe, .. }, effect) = (chosen, stepper.effect(chosen));
        let contents = |(address, bytes): &(u64, Vec<u8>)| {
            let mut found = bytes.clone();
            stepper.memory().read(*address, &mut found);
            found
        };
        let (found, own) = (effect.stores.iter().map(contents).collect(), sent.remove(&name_of(chosen)).flatten());
        let event = Event { launch, block, actor, kind, region, pipe, effect, found, waited: own, after: Vec::new() };
        waited.extend(event.stalls_scalar_unit().then_some(((launch, actor), events.len())));
        events.push(event);
        last_core = Some(chosen.core);
        stepper.take(chosen, guide);
    }
}

/// Whether the stepper cannot serve `later` before `earlier`, which is given with its index.
fn must_follow(later: &Event, (index, earlier): (usize, &Event), line_bytes: u64) -> bool {
    let [first, second] = [earlier, later].map(|event| &event.effect.accesses[0]);
    if !earlier.is_of_same_actor(later) {
        return earlier.launch < later.launch || second.view.knows(first.access.stamp);
    }
    let shares_a_line = || earlier.region.lines(line_bytes).overlap(&later.region.lines(line_bytes)).is_some();
    match (earlier.stalls_scalar_unit(), later.pipe) {
        (true, Pipe::Scalar) => Some(index) <= later.waited,
        (true, _) => first.access.origin.order < second.access.origin.order,
        (false, pipe) => {
            pipe == earlier.pipe && (pipe != Pipe::Scalar || shares_a_line()) || second.view.knows(first.access.stamp)
        }
    }
}
