//! The counters by which cores signal each other.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use sim_cache::order::{Actor, Snapshot, View};
use sim_isa::CoreKind;

use super::event::Event;
use super::request::{Reply, Signal};
use crate::layout::BlockLayout;
use crate::log::RawParty;
use crate::observer::Moment;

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
    fn of(mode: u8, actor: Actor, layout: &BlockLayout) -> Option<Self> {
        let (block, kind) = (layout.block(actor), layout.kind(actor));
        match mode {
            0 => Some(Self::All(kind)),
            1 => (kind == CoreKind::Vector).then_some(Self::Siblings(block)),
            2 => layout.members(block).any(|other| layout.kind(other) != kind).then_some(Self::Across(block, kind)),
            _ => None,
        }
    }

    fn setters(self, layout: &BlockLayout) -> Vec<Actor> {
        let (actors, kind) = match self {
            Self::All(kind) => (0..layout.actors(), kind),
            Self::Siblings(block) => (layout.members(block), CoreKind::Vector),
            Self::Across(block, kind) => (layout.members(block), kind),
        };
        actors.filter(|&actor| layout.kind(actor) == kind).collect()
    }

    fn targets(self, layout: &BlockLayout) -> Vec<Actor> {
        match self {
            Self::Across(block, kind) => layout.members(block).filter(|&actor| layout.kind(actor) != kind).collect(),
            _ => self.setters(layout),
        }
    }
}

/// One rise of a counter.
#[derive(Clone, Debug)]
struct Credit {
    when: Moment,
    learnt: Snapshot,
    /// The set that completed it.
    set: RawParty,
}

#[derive(Clone, Debug, Default)]
struct Counter {
    credits: VecDeque<Credit>,
    /// Whether its core waits for it.
    is_awaited: bool,
}

/// The cross-core flags of one launch.
#[derive(Clone, Debug)]
pub(crate) struct CrossCore {
    layout: Arc<BlockLayout>,
    /// Sets that wait for the rest of their group.
    gathering: BTreeMap<(u8, Group), BTreeMap<Actor, VecDeque<Signal>>>,
    counters: BTreeMap<(Actor, u8), Counter>,
}

impl CrossCore {
    pub(super) fn new(layout: Arc<BlockLayout>) -> Self {
        Self { layout, gathering: BTreeMap::new(), counters: BTreeMap::new() }
    }

    pub(super) fn set(&mut self, signal: Signal, emit: &mut impl FnMut(Event)) -> Reply {
        let (id, group) = (signal.id, Group::of(signal.mode, signal.view.actor, &self.layout));
        emit(Event::Signalled { signal: &signal, has_receivers: group.is_some() });
        let Some(group) = group else { return Reply::Nothing };
        let Some(credit) = self.gather(group, signal) else { return Reply::Nothing };
        let mut released = Vec::new();
        for owner in group.targets(&self.layout) {
            emit(Event::CounterRose { owner, id, set: credit.set, known: &credit.learnt });
            let counter = self.counters.entry((owner, id)).or_default();
            if std::mem::take(&mut counter.is_awaited) {
                released.push(owner);
            } else {
                counter.credits.push_back(credit.clone());
            }
        }
        Reply::Release(released, credit.when, credit.learnt)
    }

    pub(super) fn wait(&mut self, id: u8, view: &View, emit: &mut impl FnMut(Event)) -> Reply {
        emit(Event::Awaited { id, view });
        let counter = self.counters.entry((view.actor, id)).or_default();
        counter.is_awaited = counter.credits.is_empty();
        counter.credits.pop_front().map_or(Reply::Nothing, |credit| Reply::Resume(credit.when, credit.learnt))
    }

    /// Takes one set from each member of `group`, if all have made one.
    fn gather(&mut self, group: Group, signal: Signal) -> Option<Credit> {
        let members = match group {
            Group::All(kind) => self.layout.count_of(kind),
            _ => group.setters(&self.layout).len(),
        };
        let (key, set) = ((signal.id, group), signal.set);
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
    pub fn missing(&self, waiter: Actor, id: u8) -> Vec<Actor> {
        let layout = &self.layout;
        let begun = self.gathering.iter().find(|((flag, group), arrived)| {
            *flag == id && !arrived.is_empty() && group.targets(layout).contains(&waiter)
        });
        match begun {
            Some(((_, group), arrived)) => {
                group.setters(layout).into_iter().filter(|it| !arrived.contains_key(it)).collect()
            }
            None => Group::Across(layout.block(waiter), layout.kind(waiter)).targets(layout),
        }
    }

    /// The flags of `actor` whose counters are above 0, with those counts.
    pub fn raised(&self, actor: Actor) -> Vec<(u8, usize)> {
        let own = self.counters.range((actor, 0)..=(actor, u8::MAX));
        own.map(|(key, counter)| (key.1, counter.credits.len())).filter(|it| it.1 > 0).collect()
    }

    /// The sets that nothing waited for: the last of each kind, its flag, and how many there are.
    pub fn leftovers(&self) -> impl Iterator<Item = (RawParty, u8, usize)> {
        let counted =
            self.counters.iter().filter_map(|(key, it)| Some((it.credits.back()?.set, key.1, it.credits.len())));
        let ungathered = self.gathering.values().flat_map(BTreeMap::values);
        counted.chain(ungathered.filter_map(|sets| sets.back().map(|last| (last.set, last.id, sets.len()))))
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
