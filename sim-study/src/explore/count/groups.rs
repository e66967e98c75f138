//! Finds the groups of units whose outcomes combine freely.
//!
//! Units constrain each other only through the order of their events. If that order has no cycle through two units, one
//! can go wholly first. Otherwise each gets a *timetable*: all reads are put in one order, and each write in a window
//! between them, so that the units no longer meet. If that costs no unit an outcome, they are independent after all. If it
//! does, they are solved together, and if they are too large for that, the timetable gives a lower bound.

use std::collections::BTreeMap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::Obstacle;
use super::chains::{Chains, Part, Problem, Step};
use super::recording::Recording;
use super::units::{Units, Write};

/// Some units, solved together.
#[derive(Clone)]
pub(super) struct Group {
    /// The cells and the steps of `chains`, by their indices outside it.
    pub cells: Vec<usize>,
    pub events: Vec<usize>,
    pub chains: Arc<Chains>,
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
        self.solve(&[unit], allows_loss, false)
    }

    /// Groups for the units in `alone` whose outcomes all combine, and whether those are all combinations.
    pub fn combine(&mut self, alone: &BTreeMap<usize, Group>) -> Result<(Vec<Group>, bool), Obstacle> {
        let (mut groups, mut is_exact) = (Vec::new(), true);
        for units in self.cycles(alone) {
            if let [only] = units[..] {
                groups.push(alone[&only].clone());
                continue;
            }
            let share_no_event = units.iter().flat_map(|unit| &alone[unit].events).all_unique();
            let apart: Option<Vec<_>> =
                share_no_event.then(|| units.iter().map(|&it| self.solve(&[it], true, true).ok()).collect()).flatten();
            let loses_nothing =
                |apart: &[Group]| units.iter().zip(apart).all(|(unit, it)| it.chains.count() == alone[unit].chains.count());
            match apart {
                Some(apart) if loses_nothing(&apart) => groups.extend(apart),
                _ => match self.solve(&units, true, false) {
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
            graph.extend(group.events.iter().flat_map(|&it| [(it, events.len() + unit), (events.len() + unit, it)]));
        }
        let units = |nodes: Vec<usize>| Vec::from_iter(nodes.iter().filter_map(|it| it.checked_sub(events.len())).sorted());
        kosaraju_scc(&graph).into_iter().map(units).filter(|units| !units.is_empty()).sorted().collect()
    }

    fn solve(&mut self, units: &[usize], allows_loss: bool, keeps_timetable: bool) -> Result<Group, Obstacle> {
        let writes = Vec::from_iter(units.iter().flat_map(|&unit| &self.writes[unit]).copied());
        let by_block = |&event: &usize| (self.recording.events[event].actor, event);
        let events = writes.iter().flat_map(|write| write.opener.into_iter().chain([write.event]));
        let events = Vec::from_iter(events.sorted_by_key(by_block).dedup());
        let cells = Vec::from_iter(writes.iter().flat_map(|write| &write.outputs).copied().sorted().dedup());
        let step_of = FxHashMap::from_iter(events.iter().copied().zip(0..));
        let own = |all: &[usize]| Vec::from_iter(all.iter().flat_map(|cell| cells.binary_search(cell)));

        let precedes = |first: usize, second: usize| match keeps_timetable {
            true => first != second && self.windows[first].1 <= self.windows[second].0,
            false => self.recording.precedes(first, second),
        };
        let mut steps = Vec::from_iter(reduced(&events, precedes).map(|after| Step { after, parts: Vec::new() }));
        for (number, &unit) in units.iter().enumerate() {
            let has_episodes = self.writes[unit].iter().any(|write| write.opener.is_some());
            for Write { event, opener, inputs, outputs, table } in &self.writes[unit] {
                let (unit, opener) = (has_episodes.then_some(number), opener.map(|it| step_of[&it]));
                opener.into_iter().for_each(|opener: usize| steps[opener].parts.push(Part::Open { unit: number }));
                let (inputs, outputs, table) = (own(inputs), own(outputs), table.clone());
                steps[step_of[event]].parts.push(Part::Write { unit, opener, inputs, outputs, table });
            }
        }
        let sweep = (0..events.len()).sorted_by_key(|&step| (self.windows[events[step]].0.0, step)).collect();
        let shapes = cells.iter().map(|&cell| &self.units.cells[cell]).map(|it| (it.values.len(), it.is_observed));
        let (problem, deadline) = (Problem { cells: shapes.collect(), steps, sweep, allows_loss }, self.recording.deadline);
        let chains = self.solved.entry(problem).or_insert_with_key(|it| Chains::new(it, deadline).map(Arc::new));
        Ok(Group { cells, events, chains: chains.clone()? })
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
