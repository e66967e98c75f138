//! The counters by which cores signal each other.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{Hash, Hasher};

use sim_cache::order::{Actor, SCALAR_LANE, Snapshot, Stamp, View};
use sim_isa::{CoreKind, Pipe};

use crate::Device;
use crate::core::{Moment, Reply, Signal};
use crate::device::Roster;
use crate::diagnosis::{Causes, Witness};
use crate::product::Feature;
use crate::report::{Action, Detail, FindingKind, Severity};

/// Some cores that must all set a flag before the counters of some cores rise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Group {
    /// Mode 0: all cores of a kind, among themselves.
    All(CoreKind),
    /// Mode 1: the vector cores of a block, among themselves.
    Siblings(u32),
    /// Mode 2: a block's cores of one kind, to its others.
    Across(u32, CoreKind),
}

impl Group {
    fn of(mode: u8, actor: Actor, roster: &Roster) -> Option<Self> {
        let (block, kind) = (roster.block(actor), roster.kind(actor));
        match mode {
            0 => Some(Self::All(kind)),
            1 => (kind == CoreKind::Vector).then_some(Self::Siblings(block)),
            2 => roster.members(block).any(|other| roster.kind(other) != kind).then_some(Self::Across(block, kind)),
            _ => None,
        }
    }

    fn setters(self, roster: &Roster) -> Vec<Actor> {
        let (actors, kind) = match self {
            Self::All(kind) => (0..roster.actors(), kind),
            Self::Siblings(block) => (roster.members(block), CoreKind::Vector),
            Self::Across(block, kind) => (roster.members(block), kind),
        };
        actors.filter(|&actor| roster.kind(actor) == kind).collect()
    }

    fn targets(self, roster: &Roster) -> Vec<Actor> {
        match self {
            Self::Across(block, kind) => roster.members(block).filter(|&actor| roster.kind(actor) != kind).collect(),
            _ => self.setters(roster),
        }
    }
}

/// One rise of a counter.
#[derive(Clone, Debug)]
struct Credit {
    when: Moment,
    learnt: Snapshot,
    /// The set that completed it.
    set: Witness,
}

#[derive(Clone, Debug, Default)]
struct Counter {
    credits: VecDeque<Credit>,
    rises: u64,
    /// The latest waits, as many as the counter holds.
    waits: VecDeque<Stamp>,
    wait_count: u64,
    /// Whether the last wait is still held.
    is_awaited: bool,
}

impl Counter {
    /// Whether a rise that knows `learnt` must follow enough waits to stay within `limit`, whatever the timing.
    fn has_room(&self, learnt: &Snapshot, limit: u32) -> bool {
        let Some(needed) = (self.rises + 1).checked_sub(limit.into()).filter(|&needed| needed > 0) else { return true };
        let wait = self.wait_count.checked_sub(needed).and_then(|later| self.waits.iter().rev().nth(later as usize));
        wait.is_some_and(|wait| learnt.clock_of(wait.actor).0[SCALAR_LANE] >= wait.count)
    }
}

/// The cross-core flags of one launch.
#[derive(Clone, Debug, Default)]
pub(crate) struct CrossCore {
    /// Sets that wait for the rest of their group.
    gathering: BTreeMap<(u8, Group), BTreeMap<Actor, VecDeque<Signal>>>,
    counters: BTreeMap<(Actor, u8), Counter>,
}

fn witness(signal: &Signal) -> Witness {
    Witness { actor: signal.view.actor, pipe: signal.pipe, action: Action::Set, site: signal.site, place: None }
}

impl CrossCore {
    /// Takes one set from each member of `group`, if all have made one.
    fn gather(&mut self, group: Group, signal: Signal, members: usize) -> Option<Credit> {
        let (key, set) = ((signal.id, group), witness(&signal));
        let arrived = self.gathering.entry(key).or_default();
        arrived.entry(signal.view.actor).or_default().push_back(signal);
        if arrived.len() < members {
            return None;
        }
        let signals: Vec<_> = arrived.values_mut().filter_map(VecDeque::pop_front).collect();
        arrived.retain(|_, waiting| !waiting.is_empty());
        let when = signals.iter().fold(Moment::default(), |latest, signal| latest.latest(signal.arrival));
        Some(Credit { when, learnt: Snapshot::of(signals.iter().map(|signal| &signal.view)), set })
    }

    /// The cores whose set of `id` could still release `waiter`.
    pub fn missing(&self, waiter: Actor, id: u8, roster: &Roster) -> Vec<Actor> {
        let begun = self.gathering.iter().find(|((flag, group), arrived)| {
            *flag == id && !arrived.is_empty() && group.targets(roster).contains(&waiter)
        });
        match begun {
            Some(((_, group), arrived)) => {
                group.setters(roster).into_iter().filter(|it| !arrived.contains_key(it)).collect()
            }
            None => roster
                .members(roster.block(waiter))
                .filter(|&other| roster.kind(other) != roster.kind(waiter))
                .collect(),
        }
    }

    /// What a launch leaves in a counter adds up over later launches, until it overflows.
    pub fn report_leftovers(&self, causes: &mut Causes) {
        let mut report = |set, id, left: usize| {
            causes.note(
                FindingKind::FlagMisuse,
                Severity::Error,
                &[set],
                Detail::CounterLeft { id, left: left as u32 },
            );
        };
        for (&(_, id), counter) in &self.counters {
            counter.credits.back().iter().for_each(|last| report(last.set, id, counter.credits.len()));
        }
        for (&(id, _), arrived) in &self.gathering {
            arrived.values().for_each(|sets| sets.back().iter().for_each(|last| report(witness(last), id, sets.len())));
        }
    }
}

impl Hash for CrossCore {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for (key, arrived) in &self.gathering {
            arrived.iter().for_each(|(actor, sets)| (key, actor, sets.len()).hash(state));
        }
        let pending = self.counters.iter().filter(|(_, counter)| !counter.credits.is_empty());
        pending.for_each(|(key, counter)| (key, counter.credits.len()).hash(state));
    }
}

impl Device {
    pub(super) fn serve_signal(&mut self, slot: usize, signal: Signal) {
        self.forget_reads(slot);
        let limit = *self.product.sync.counter_limit;
        let (core, launch) = self.seated(slot);
        launch.sites.learn(core, signal.site);
        let (id, mode) = (signal.id, signal.mode);
        let group = Group::of(mode, signal.view.actor, &launch.roster);
        if group.is_none() || !launch.roster.can_signal {
            let detail = Detail::CrossCoreUnavailable { mode, bad_pipe: false };
            // The manual asks for a mixed type, but the vendor's own examples join vector cores without one.
            let severity = if group.is_some() && launch.setup().product.has(Feature::CrossCoreFlags) {
                Severity::Warning
            } else {
                Severity::Error
            };
            launch.causes.note(FindingKind::FlagMisuse, severity, &[witness(&signal)], detail);
        }
        let Some(group) = group else { return };
        let members = match group {
            Group::All(kind) => launch.roster.count_of(kind),
            _ => group.setters(&launch.roster).len(),
        };
        let Some(credit) = launch.cross_core.gather(group, signal, members) else { return };
        let mut released = Vec::new();
        for target in group.targets(&launch.roster) {
            let counter = launch.cross_core.counters.entry((target, id)).or_default();
            if !counter.has_room(&credit.learnt, limit) {
                launch.causes.note(
                    FindingKind::FlagOverflow,
                    Severity::Error,
                    &[credit.set],
                    Detail::CounterOverflow { id, limit },
                );
            }
            counter.rises += 1;
            if std::mem::take(&mut counter.is_awaited) {
                released.push(launch.seats[target as usize]);
            } else {
                counter.credits.push_back(credit.clone());
            }
        }
        released.into_iter().for_each(|slot| self.release(slot, 0, credit.clone()));
    }

    pub(super) fn serve_await(&mut self, slot: usize, at: u64, id: u8, view: &View) {
        self.forget_reads(slot);
        let limit = *self.product.sync.counter_limit as usize;
        let counter = self.seated(slot).1.cross_core.counters.entry((view.actor, id)).or_default();
        if counter.waits.len() > limit {
            counter.waits.pop_front();
        }
        counter.waits.push_back(Stamp {
            actor: view.actor,
            lane: Pipe::Scalar as u8,
            count: view.clock.0[SCALAR_LANE],
        });
        counter.wait_count += 1;
        match counter.credits.pop_front() {
            Some(credit) => self.release(slot, at, credit),
            None => counter.is_awaited = true,
        }
    }

    fn release(&mut self, slot: usize, asked_at: u64, credit: Credit) {
        self.slots[slot].core_mut().back.reply =
            Some(Reply { when: credit.when, learnt: credit.learnt, ..Reply::default() });
        self.wake(slot, credit.when.at.max(asked_at));
    }
}
