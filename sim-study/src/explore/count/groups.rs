//! Finds the groups of units whose outcomes combine freely.
//!
//! Units constrain each other only through the order of their events, and can conflict only if that has a cycle through
//! them. Even then they cannot if blocks and units form a tree. Otherwise each gets a *timetable*: all reads are put in
//! one order, and each write in a window between them, so that the units no longer meet. If that costs no unit an outcome,
//! they are independent after all. If it does, they are solved together, and if they are too large for that, the
//! timetable gives a lower bound.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::Obstacle;
use super::chains::{Chains, Part, Problem, Risk, Step, Values};
use super::recording::Recording;
use super::units::{Units, Write};

/// The most nodes that a problem may pass through, which take some ten seconds, and the same if a bound can do instead.
const MOST_WORK: usize = 60_000_000;
const MOST_WORK_FOR_EXACTNESS: usize = 10_000_000;

/// Some units, solved together.
#[derive(Clone)]
pub(super) struct Group {
    /// The cells of `chains`, by their indices outside it.
    pub cells: Vec<usize>,
    /// The event of each step, with its opener if that has no step of its own.
    steps: Vec<(usize, Option<usize>)>,
    pub chains: Arc<Chains>,
}

impl Group {
    fn events(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().flat_map(|&(event, opener)| opener.into_iter().chain([event]))
    }

    /// An order of its events that ends in `outcome`.
    pub fn order(&self, outcome: &Values) -> Option<Vec<usize>> {
        let (mut order, mut in_episode) = (Vec::new(), None);
        for (step, is_lost) in self.chains.order(outcome)? {
            let (event, opener) = self.steps[step];
            let own = Vec::from_iter(opener.into_iter().chain([event]));
            match in_episode.filter(|_| is_lost) {
                Some(place) => _ = order.splice(place..place, own),
                None => {
                    order.extend(own);
                    in_episode = opener.map(|_| order.len() - 1).or(in_episode);
                }
            }
        }
        Some(order)
    }
}

/// The order that a problem keeps.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    /// That of every run.
    Forced,
    Timetable,
}

/// A level, and the place of a read on it. A level starts before its first read.
type Time = (usize, Option<(u32, usize)>);

pub(super) struct Solver<'a> {
    recording: &'a Recording<'a>,
    units: &'a Units,
    /// By unit.
    writes: Vec<Vec<&'a Write>>,
    /// For each event, the earliest and the latest time that the timetable gives it.
    windows: Vec<(Time, Time)>,
    solved: FxHashMap<Problem, Result<Arc<Chains>, Obstacle>>,
}

impl<'a> Solver<'a> {
    pub fn new(recording: &'a Recording<'a>, units: &'a Units) -> Self {
        let mut writes = vec![Vec::new(); units.count];
        units.writes.iter().for_each(|write| writes[units.unit_of(write)].push(write));
        Self { recording, units, writes, windows: timetable(recording), solved: FxHashMap::default() }
    }

    pub fn writes(&self, unit: usize) -> &[&'a Write] {
        &self.writes[unit]
    }

    /// The size of all diagrams.
    pub fn nodes(&self) -> u64 {
        self.solved.values().flatten().map(|chains| chains.nodes()).sum()
    }

    /// The outcomes of `unit` alone, or only those in which no write is lost.
    pub fn alone(&mut self, unit: usize, allows_loss: bool) -> Result<Group, Obstacle> {
        self.solve(&[unit], allows_loss, Order::Forced, MOST_WORK)
    }

    /// Groups for the units in `alone` whose outcomes all combine, and whether those are all combinations.
    pub fn combine(&mut self, alone: &BTreeMap<usize, Group>) -> Result<(Vec<Group>, bool), Obstacle> {
        let (mut groups, mut is_exact) = (Vec::new(), true);
        for units in self.cycles(alone) {
            if units.len() == 1 || self.form_a_tree(&Vec::from_iter(units.iter().map(|unit| &alone[unit]))) {
                groups.extend(units.iter().map(|unit| alone[unit].clone()));
                continue;
            }
            let share_no_event = units.iter().flat_map(|unit| alone[unit].events()).all_unique();
            let by_timetable = |&unit: &usize| self.solve(&[unit], true, Order::Timetable, MOST_WORK).ok();
            let apart: Option<Vec<_>> = share_no_event.then(|| units.iter().map(by_timetable).collect()).flatten();
            let most_work = if apart.is_some() { MOST_WORK_FOR_EXACTNESS } else { MOST_WORK };
            let loses_nothing = |apart: &[Group]| {
                units.iter().zip(apart).all(|(unit, it)| it.chains.count() == alone[unit].chains.count())
            };
            match apart {
                Some(apart) if loses_nothing(&apart) => groups.extend(apart),
                _ => match self.solve(&units, true, Order::Forced, most_work) {
                    Ok(together) => groups.push(together),
                    Err(obstacle) => {
                        groups.extend(apart.ok_or(obstacle)?);
                        is_exact = false;
                    }
                },
            }
        }
        Ok((groups, is_exact))
    }

    /// The sets of units that each must precede each other in some event.
    fn cycles(&self, alone: &BTreeMap<usize, Group>) -> Vec<Vec<usize>> {
        let (events, mut graph) = (&self.recording.events, DiGraphMap::<usize, ()>::new());
        for (index, event) in events.iter().enumerate() {
            graph.extend(event.after.iter().map(|&earlier| (earlier, index)));
        }
        for (unit, group) in alone {
            graph.extend(group.events().flat_map(|it| [(it, events.len() + unit), (events.len() + unit, it)]));
        }
        let units =
            |nodes: Vec<usize>| Vec::from_iter(nodes.iter().filter_map(|it| it.checked_sub(events.len())).sorted());
        kosaraju_scc(&graph).into_iter().map(units).filter(|units| !units.is_empty()).sorted().collect()
    }

    /// Whether no order links two blocks, each block takes each unit in one order, and no blocks link units in a ring.
    /// A cycle would then have to leave a unit and come back through one block, against that block's own order.
    fn form_a_tree(&self, groups: &[&Group]) -> bool {
        let (recording, mut actors) = (self.recording, BTreeMap::new());
        let mut sets = UnionFind::new(groups.len());
        for (unit, group) in groups.iter().enumerate() {
            for (actor, own) in group.events().sorted().into_group_map_by(|&it| recording.events[it].actor) {
                let is_ring = actors.insert(actor, unit).is_some_and(|other| !sets.union(other, unit));
                if is_ring || own.iter().tuple_windows().any(|(&one, &next)| !recording.precedes(one, next)) {
                    return false;
                }
            }
        }
        let events = Vec::from_iter(groups.iter().flat_map(|group| group.events()).sorted());
        let is_one_block = |one: usize, other: usize| recording.events[one].is_of_same_actor(&recording.events[other]);
        events
            .iter()
            .tuple_combinations()
            .all(|(&one, &other)| !recording.precedes(one, other) || is_one_block(one, other))
    }

    /// If the writes of `unit` fall into stages that follow each other and have no order inside, each one's stage.
    fn stages(&self, unit: usize) -> Option<Vec<usize>> {
        let (writes, start) = (&self.writes[unit], |write: &Write| write.opener.unwrap_or(write.event));
        let stages = Vec::from_iter(writes.iter().map(|write| self.windows[start(write)].0.0));
        let fits = |(one, other): (usize, usize)| match stages[one].cmp(&stages[other]) {
            Ordering::Less => self.recording.precedes(writes[one].event, start(writes[other])),
            Ordering::Equal => one == other || !self.recording.precedes(start(writes[one]), writes[other].event),
            Ordering::Greater => true,
        };
        (0..writes.len()).cartesian_product(0..writes.len()).all(fits).then_some(stages)
    }

    fn solve(&mut self, units: &[usize], allows_loss: bool, order: Order, most_work: usize) -> Result<Group, Obstacle> {
        let stages = if let ([unit], Order::Forced) = (units, order) { self.stages(*unit) } else { None };
        let writes = Vec::from_iter(units.iter().flat_map(|&unit| &self.writes[unit]).copied());
        let members = writes.iter().flat_map(|write| match stages {
            Some(_) => vec![(write.event, write.opener)],
            None => write.opener.into_iter().chain([write.event]).map(|event| (event, None)).collect(),
        });
        let members = Vec::from_iter(members.sorted_by_key(|it| (self.recording.events[it.0].actor, it.0)).dedup());
        let events = Vec::from_iter(members.iter().map(|it| it.0));
        let cells = Vec::from_iter(writes.iter().flat_map(|write| &write.outputs).copied().sorted().dedup());
        let step_of = FxHashMap::from_iter(events.iter().copied().zip(0..));
        let own = |all: &[usize]| Vec::from_iter(all.iter().flat_map(|cell| cells.binary_search(cell)));

        let precedes = |first: usize, second: usize| match order {
            Order::Forced => self.recording.precedes(first, second),
            Order::Timetable => first != second && self.windows[first].1 <= self.windows[second].0,
        };
        let mut steps = Vec::from_iter(reduced(&events, precedes).map(|after| Step { after, parts: Vec::new() }));
        for (unit, writes) in units.iter().map(|&unit| &self.writes[unit]).enumerate() {
            let has_episodes = writes.iter().any(|write| write.opener.is_some());
            for (index, Write { event, opener, inputs, outputs, table }) in writes.iter().enumerate() {
                let risk = match &stages {
                    _ if !has_episodes => Risk::None,
                    Some(stages) => Risk::InStage { stage: stages[index], is_episode: opener.is_some() },
                    None => Risk::WhileOpen { unit, opener: opener.map(|it| step_of[&it]) },
                };
                if let Risk::WhileOpen { opener: Some(opener), .. } = risk {
                    steps[opener].parts.push(Part::Open { unit });
                }
                let (inputs, outputs, table) = (own(inputs), own(outputs), table.clone());
                steps[step_of[event]].parts.push(Part::Write { risk, inputs, outputs, table });
            }
        }
        let sweep = (0..events.len()).sorted_by_key(|&step| (self.windows[events[step]].0.0, step)).collect();
        let shapes = cells.iter().map(|&cell| &self.units.cells[cell]).map(|it| (it.values.len(), it.is_observed));
        let (problem, deadline) =
            (Problem { cells: shapes.collect(), steps, sweep, allows_loss }, self.recording.deadline);
        let chains =
            self.solved.entry(problem).or_insert_with_key(|it| Chains::new(it, most_work, deadline).map(Arc::new));
        Ok(Group { cells, steps: members, chains: chains.clone()? })
    }
}

/// For each of `events`, the places of those that directly precede it.
fn reduced(events: &[usize], precedes: impl Fn(usize, usize) -> bool) -> impl Iterator<Item = Vec<usize>> {
    let before = |&event: &usize| FixedBitSet::from_iter(events.iter().positions(|&other| precedes(other, event)));
    let earlier = Vec::from_iter(events.iter().map(before));
    (0..events.len()).map(move |place| {
        let mut direct = earlier[place].clone();
        earlier[place].ones().for_each(|other| direct.difference_with(&earlier[other]));
        direct.ones().collect()
    })
}

/// A new level starts after each write and each wait for another core. On a level, the blocks read one after another.
fn timetable(recording: &Recording) -> Vec<(Time, Time)> {
    let (events, mut windows) = (&recording.events, Vec::<(Time, Time)>::new());
    for (index, event) in events.iter().enumerate() {
        let ends_level = |earlier: usize| events[earlier].writes() || !events[earlier].is_of_same_actor(event);
        let earliest = |&it: &usize| if ends_level(it) { (windows[it].0.0 + 1, None) } else { windows[it].0 };
        let start = event.after.iter().map(earliest).max().unwrap_or((0, None));
        for &write in event.after.iter().filter(|&&earlier| events[earlier].writes()) {
            windows[write].1 = windows[write].1.min((start.0, None));
        }
        let read = (start.0, Some((event.actor, index)));
        windows.push(if event.writes() { (start, (usize::MAX, None)) } else { (read, read) });
    }
    windows
}
