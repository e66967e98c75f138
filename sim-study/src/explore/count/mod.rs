//! Counts outcomes without trying schedules, which is what makes 48 cores possible.
//!
//! A core's use of a line is an *episode*: fill, stores, write-back. What the line holds at the end is a *chain* of
//! episodes, each filled from the one before; all others are overwritten. If no contested value steers the kernel, one
//! run shows every episode and the order that all runs keep (`recording`). The bytes are divided into `units`, the real
//! engine fills in `tables` for read-modify-writes, each unit's `chains` go into a decision diagram, and `groups` shows
//! that they combine. An outcome is listed only after the engine has replayed it.

mod chains;
mod describe;
mod groups;
mod recording;
mod tables;
mod units;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::Range;
use std::time::Instant;

use chains::Values;
use groups::{Group, Solver};
use itertools::Itertools;
use num_bigint::BigUint;
use rangemap::RangeSet;
use rayon::prelude::*;
use recording::Recording;
use sim_core::report::Report;
use units::Units;

use super::census::{Census, MOST_LISTED, Obstacle, Reach, Wanted};
use super::{Caveat, Outcome, Schedule, Subject, Survey, uses};

/// How many outcomes a sample has, unless more are needed to show every value. Costly runs get the fewest.
const SAMPLED: (u64, u64) = (8, 256);
/// What a sample's runs may cost, in about a microsecond each.
const SAMPLING_WORK: u64 = 3_000_000;

/// Later outcomes get no story, which a replay tells as well.
const MOST_STEPS_TOLD: usize = 1 << 15;

/// An outcome of each group.
type Choice = Vec<Values>;

struct Counted<'a> {
    recording: &'a Recording<'a>,
    units: &'a Units,
    /// Each unit that can end in several ways, by itself.
    alone: BTreeMap<usize, Group>,
    groups: Vec<Group>,
    /// The observed bytes of the recorded run, in which each outcome changes those of the groups.
    recorded: Vec<Vec<u8>>,
}

pub(super) fn count(subject: Subject, wanted: &[Wanted], deadline: Instant) -> Result<Survey, Obstacle> {
    if !subject.device.options().exit_flush && subject.launches.len() > 1 {
        return Err(Obstacle::Freedom);
    }
    let recording = &Recording::new(subject, deadline)?;
    check_queues(recording)?;
    let mut units = Units::new(recording)?;
    units.tabulate(recording)?;

    let (mut solver, mut census, mut alone) = (Solver::new(recording, &units), Census::default(), BTreeMap::new());
    for unit in units.cells.iter().filter(|cell| cell.is_observed).map(|cell| cell.unit).unique() {
        let group = solver.alone(unit, true)?;
        describe::describe((recording, &units), &mut solver, (unit, &group), &mut census)?;
        alone.extend((group.chains.count() > 1u8.into()).then_some((unit, group)));
    }
    let (groups, is_exact) = solver.combine(&alone)?;
    census.total = groups.iter().map(|group| group.chains.count()).product();
    census.at_most = (!is_exact).then(|| alone.values().map(|group| group.chains.count()).product());
    census.is_counted = true;

    let counted =
        Counted { recording, units: &units, alone, groups, recorded: subject.observe(recording.end.memory()) };
    let mut choices = if census.total <= BigUint::from(MOST_LISTED) { counted.all() } else { counted.sample() };
    choices.sort_by_cached_key(|choice| counted.contents(choice));
    let has_story = |index: usize| index * recording.events.len() < MOST_STEPS_TOLD;
    let told: Vec<_> = choices.par_iter().enumerate().map(|(index, it)| counted.replay(it, has_story(index))).collect();
    // What was replayed in time is kept.
    let is_late = told.iter().any(|it| matches!(it, Err(Obstacle::TooLarge))) && told.iter().any(Result::is_ok);
    let told = told.into_iter().filter(|it| !is_late || !matches!(it, Err(Obstacle::TooLarge)));
    let told: Vec<(Outcome, _)> = told.try_collect()?;
    census.always_lost.extend(told.iter().take(1).flat_map(|it| outside(&it.0.lost, &recording.contested.0)));
    census.reach = (!wanted.is_empty()).then(|| counted.reach(wanted, is_exact));
    let caveats = [(!is_exact, Caveat::Coupled), (is_late, Caveat::OutOfTime)];
    Ok(Survey {
        told,
        caveats: caveats.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat)).collect(),
        states: solver.nodes().max(1),
        contested: recording.contested.0.clone(),
        has_wide_copy: recording.has_wide_copy,
        census,
    })
}

/// The parts of `lost` that are not `contested`. Every run loses those alike.
fn outside(lost: &[Range<u64>], contested: &[Range<u64>]) -> Vec<Range<u64>> {
    let contested = RangeSet::from_iter(contested.iter().cloned());
    lost.iter().flat_map(|bytes| contested.gaps(bytes)).collect()
}

/// A block that waits for a core starts after whichever block ends first. That is no constraint if the blocks that
/// meet each other fit on the chip together.
fn check_queues(recording: &Recording) -> Result<(), Obstacle> {
    let Subject { device, launches, .. } = recording.subject;
    for (index, launch) in launches.iter().enumerate() {
        let Some(places) = device.places_for(launch).filter(|&places| places < launch.blocks) else { continue };
        let mut spans = BTreeMap::new();
        for event in recording.events.iter().filter(|event| event.launch == index) {
            for lines in recording.contested.lines_in(&event.region, (*device.product().dcache.line_bytes).into()) {
                let (block, span) = (u64::from(event.block), spans.entry(lines).or_insert((u64::MAX, 0)));
                *span = (span.0.min(block), span.1.max(block));
            }
        }
        let mut spans = Vec::from_iter(spans.into_values().map(|(first, last)| first..last));
        sim_cache::merge_ranges(&mut spans, 0);
        let asks_for_core = !spans.is_empty() && uses(launch, "get_coreid");
        if asks_for_core || spans.iter().any(|span| span.end - span.start >= places.into()) {
            return Err(Obstacle::Queues);
        }
    }
    Ok(())
}

impl Counted<'_> {
    fn all(&self) -> Vec<Choice> {
        self.groups.iter().map(|group| Vec::from_iter(group.chains.all())).multi_cartesian_product().collect()
    }

    /// The two extremes, then random outcomes, among which every cell has each of its values.
    fn sample(&self) -> Vec<Choice> {
        let events = self.recording.events.len() as u64;
        let cycles: u64 = self.recording.end.reports().flat_map(|report| &report.cores).map(|core| core.cycles).sum();
        let size = (SAMPLING_WORK / (events * (8 + events / 64) + cycles / 8)).clamp(SAMPLED.0, SAMPLED.1) as usize;
        let values_of = |group: &Group| {
            let cells =
                group.cells.iter().map(|&cell| &self.units.cells[cell]).enumerate().filter(|it| it.1.is_observed);
            let all = cells.flat_map(|(place, cell)| (0..cell.values.len() as u32).map(move |value| (place, value)));
            Vec::from_iter(all.filter(|&given| group.chains.pick(&[given], || false).is_some()))
        };
        let mut unseen = Vec::from_iter(self.groups.iter().map(values_of));
        let (mut rng, mut sample) = (fastrand::Rng::with_seed(0), BTreeSet::new());
        for round in 0..MOST_LISTED {
            if sample.len() >= size && unseen.iter().all(Vec::is_empty) {
                break;
            }
            let share = if round < 2 { round as f32 } else { rng.f32() };
            let pick = |(group, unseen): (&Group, &mut Vec<(usize, u32)>)| {
                let given = unseen.last().copied().filter(|_| round >= 2);
                let values = group.chains.pick(given.as_slice(), || rng.f32() < share)?;
                unseen.retain(|&(place, value)| values[place] != value);
                Some(values)
            };
            sample.extend(self.groups.iter().zip(&mut unseen).map(pick).collect::<Option<Choice>>());
        }
        sample.into_iter().collect()
    }

    /// The observed bytes of `choice`.
    fn contents(&self, choice: &Choice) -> Vec<Vec<u8>> {
        let mut contents = self.recorded.clone();
        for (&cell, &value) in self.groups.iter().zip(choice).flat_map(|(group, values)| group.cells.iter().zip(values))
        {
            let cell = &self.units.cells[cell];
            for (range, bytes) in self.recording.subject.observed.iter().zip(&mut contents) {
                if let Some(place) = cell.place_in(range.start, bytes.len()) {
                    bytes[place].copy_from_slice(&cell.values[value as usize]);
                }
            }
        }
        contents
    }

    /// Has the engine reach `choice`.
    fn replay(&self, choice: &Choice, with_story: bool) -> Result<(Outcome, Vec<Report>), Obstacle> {
        let Recording { subject, contested, .. } = self.recording;
        let taken = self.recording.follow(&self.order(choice).ok_or(Obstacle::Steered)?)?;
        let told = subject.tell(Schedule::of_choices(subject.launches, false, contested, &taken), with_story);
        told.ok().filter(|(it, _)| it.completed && it.contents == self.contents(choice)).ok_or(Obstacle::Steered)
    }

    /// An order of all events that leads to `choice`. Earlier blocks go first, since later ones may wait for a core.
    fn order(&self, choice: &Choice) -> Option<Vec<usize>> {
        let events = &self.recording.events;
        let (mut successors, mut awaited) = (vec![Vec::new(); events.len()], vec![0; events.len()]);
        let mut link = |(first, second): (usize, usize)| {
            successors[first].push(second);
            awaited[second] += 1;
        };
        events.iter().enumerate().for_each(|(index, event)| event.after.iter().for_each(|&it| link((it, index))));
        for (group, values) in self.groups.iter().zip(choice) {
            group.order(values)?.into_iter().tuple_windows().for_each(&mut link);
        }
        let entry = |event: usize| Reverse((events[event].block, event));
        let (mut ready, mut order) =
            (BinaryHeap::from_iter(awaited.iter().positions(|&it| it == 0).map(entry)), Vec::new());
        while let Some(Reverse((_, event))) = ready.pop() {
            order.push(event);
            for &later in &successors[event] {
                awaited[later] -= 1;
                ready.extend((awaited[later] == 0).then(|| entry(later)));
            }
        }
        (order.len() == events.len()).then_some(order)
    }

    fn reach(&self, wanted: &[Wanted], is_exact: bool) -> Reach {
        let observed = self.recording.subject.observed;
        let pick = |group: &Group| {
            let mut given = Vec::new();
            for ((place, &cell), Wanted { range, bytes }) in group.cells.iter().enumerate().cartesian_product(wanted) {
                let cell = &self.units.cells[cell];
                if let Some(part) = cell.place_in(observed[*range].start, bytes.len()) {
                    given.push((place, cell.values.iter().position(|value| *value == bytes[part.clone()])? as u32));
                }
            }
            group.chains.pick(&given, || false)
        };
        match self.groups.iter().map(pick).collect::<Option<Choice>>() {
            Some(choice) if Wanted::are_met(wanted, &self.contents(&choice)) => {
                self.replay(&choice, true).map_or(Reach::Unknown, |(outcome, _)| Reach::Possible(outcome.into()))
            }
            None if !is_exact && self.alone.values().all(|group| pick(group).is_some()) => Reach::Unknown,
            _ => Reach::Impossible,
        }
    }
}
