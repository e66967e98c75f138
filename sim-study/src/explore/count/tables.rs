//! Learns how each write depends on what was read, by showing the real engine every value that a read might find.
//!
//! All cores are shown other values in the same run. A run that differs from the recording in anything but the paired
//! writes shows that contested values steer the kernel, and then nothing can be counted.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;

use super::Obstacle;
use super::recording::Recording;
use super::units::{Read, Units};

/// The bytes of each of some cells.
type Contents = Vec<Vec<u8>>;

/// The most combinations of values that one block's reads may find.
const MOST_COMBINATIONS: usize = 1 << 14;

/// The values of some cells.
type Values = Vec<u32>;

/// How a cell can come to hold a value.
#[derive(Clone, Default)]
struct Origin {
    /// The fewest read-modify-writes on the way.
    depth: usize,
    writers: BTreeSet<usize>,
}

/// For each cell, by value. This errs on the side of more values.
struct Origins(Vec<BTreeMap<u32, Origin>>);

impl Units {
    /// Fills in the tables of the writes that have inputs.
    pub fn tabulate(&mut self, recording: &Recording) -> Result<(), Obstacle> {
        let mut origins = Origins(vec![BTreeMap::from([(0, Origin::default())]); self.cells.len()]);
        let mut tried = vec![BTreeSet::new(); self.reads.len()];
        loop {
            let has_grown = origins.extend(self);
            let possible = self.reads.iter().map(|read| origins.inputs(self, recording, read.event, &read.inputs));
            let possible: Vec<_> = possible.try_collect()?;
            self.combinations(recording, &possible)?;
            let untried = |(all, tried): (&Vec<Values>, &mut BTreeSet<Values>)| {
                Vec::from_iter(all.iter().filter(|it| !it.is_empty() && tried.insert((*it).clone())).cloned())
            };
            let untried = Vec::from_iter(possible.iter().zip(&mut tried).map(untried));
            let runs = untried.iter().map(Vec::len).max().unwrap_or(0);
            self.try_values(recording, runs, |run, read| untried[read].get(run).unwrap_or(&possible[read][0]))?;
            if !self.tabulate_atomics(recording, &origins)? && runs == 0 && !has_grown {
                // A write must not depend on its block's other reads, so every combination of those is tried.
                let (runs, strides) = self.combinations(recording, &possible)?;
                let runs = if strides.iter().all(|&stride| stride == 1) { 0 } else { runs };
                self.try_values(recording, runs, |run, read| {
                    &possible[read][run / strides[read] % possible[read].len()]
                })?;
                self.drop_idle_inputs();
                return Ok(());
            }
        }
    }

    /// How many runs give each block all combinations of `possible` inputs, and after how many each read's changes.
    fn combinations(&self, recording: &Recording, possible: &[Vec<Values>]) -> Result<(usize, Vec<usize>), Obstacle> {
        let (mut products, mut strides) = (BTreeMap::new(), Vec::new());
        for (read, inputs) in self.reads.iter().zip(possible) {
            let event = &recording.events[read.event];
            let product = products.entry((event.launch, event.actor)).or_insert(1);
            strides.push(if inputs.len() == 1 { 1 } else { *product });
            *product = Some(*product * inputs.len()).filter(|&it| it <= MOST_COMBINATIONS).ok_or(Obstacle::Values)?;
        }
        Ok((products.into_values().max().unwrap_or(0), strides))
    }

    /// Makes `runs` runs, in which each read finds what `inputs` gives for the run and the read.
    fn try_values<'a>(
        &mut self,
        recording: &Recording,
        runs: usize,
        inputs: impl Fn(usize, usize) -> &'a Values + Sync,
    ) -> Result<(), Obstacle> {
        let results = (0..runs).into_par_iter().map(|run| self.run_with(recording, |read| inputs(run, read)));
        for (run, results) in results.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate() {
            for (read, bytes) in results {
                let Some(write) = self.reads[read].write.map(|write| &mut self.writes[write]) else { continue };
                let values =
                    Vec::from_iter(write.outputs.iter().zip(bytes).map(|(&it, bytes)| self.cells[it].index_of(&bytes)));
                if *write.table.entry(inputs(run, read).clone()).or_insert_with(|| values.clone()) != values {
                    return Err(Obstacle::Steered);
                }
            }
        }
        Ok(())
    }

    /// For each read that has inputs and a write, the bytes that this gives to its outputs.
    fn run_with<'a>(
        &self,
        recording: &Recording,
        inputs: impl Fn(usize) -> &'a Values,
    ) -> Result<Vec<(usize, Contents)>, Obstacle> {
        let paired = self.reads.iter().enumerate().filter(|(_, read)| !read.inputs.is_empty());
        let paired = paired.filter_map(|(index, read)| Some((index, &self.writes[read.write?])));
        let (paired, mut results, mut is_same) = (paired.into_group_map_by(|it| it.1.event), Vec::new(), true);
        recording.repeat(|event, stepper, chosen, guide| {
            if let Ok(index) = self.reads.binary_search_by_key(&event, |read| read.event) {
                return stepper.take_showing(chosen, &self.shown(&self.reads[index], inputs(index)), guide);
            }
            let (mut stores, recorded) = (stepper.effect(chosen).stores, &recording.events[event].effect.stores);
            is_same &= stores.iter().map(|it| (it.0, it.1.len())).eq(recorded.iter().map(|it| (it.0, it.1.len())));
            for &(read, write) in paired.get(&event).into_iter().flatten().filter(|_| is_same) {
                let cells = write.outputs.iter().map(|&cell| &self.cells[cell]);
                results.push((read, cells.clone().map(|cell| cell.part_of(&stores).to_vec()).collect()));
                // These bytes alone may differ.
                for cell in cells {
                    for ((address, new), (_, old)) in stores.iter_mut().zip(recorded) {
                        if let Some(part) = cell.place_in(*address, new.len()) {
                            new[part.clone()].copy_from_slice(&old[part]);
                        }
                    }
                }
            }
            is_same &= stores == *recorded;
            stepper.take(chosen, guide);
        })?;
        if is_same { Ok(results) } else { Err(Obstacle::Steered) }
    }

    /// The bytes of all cells of `read`, if its inputs have `values`.
    fn shown(&self, read: &Read, values: &[u32]) -> Vec<(u64, &[u8])> {
        let contents = |cell: &usize| {
            let value = read.inputs.binary_search(cell).map_or(0, |input| values[input]);
            (self.cells[*cell].bytes.start, &self.cells[*cell].values[value as usize][..])
        };
        read.cells.iter().map(contents).collect()
    }

    /// Says whether any row was missing.
    fn tabulate_atomics(&mut self, recording: &Recording, origins: &Origins) -> Result<bool, Obstacle> {
        let mut has_grown = false;
        for index in 0..self.writes.len() {
            let (event, cells) = (self.writes[index].event, self.writes[index].outputs.clone());
            let effect = &recording.events[event].effect;
            let Some(atomic) = effect.accesses[0].atomic else { continue };
            let operand =
                Vec::from_iter(cells.iter().flat_map(|&cell| self.cells[cell].part_of(&effect.stores)).copied());
            for inputs in origins.inputs(self, recording, event, &cells)? {
                if self.writes[index].table.contains_key(&inputs) {
                    continue;
                }
                let found =
                    cells.iter().zip(&inputs).flat_map(|(&cell, &value)| &self.cells[cell].values[value as usize]);
                let mut result = Vec::from_iter(found.copied());
                atomic.combine(&mut result, &operand);
                let mut rest = &result[..];
                let value = |&cell: &usize| {
                    let cell = &mut self.cells[cell];
                    cell.index_of(rest.split_off(..cell.values[0].len()).unwrap_or_default())
                };
                self.writes[index].table.insert(inputs, cells.iter().map(value).collect());
                has_grown = true;
            }
        }
        Ok(has_grown)
    }

    /// Makes a plain store of each write that gives the same whatever was read.
    fn drop_idle_inputs(&mut self) {
        for write in &mut self.writes {
            if let Ok(only) = write.table.values().all_equal_value().cloned() {
                (write.inputs, write.table) = (Vec::new(), [(Vec::new(), only)].into());
            }
        }
    }
}

impl Origins {
    /// Adds what the tables give, and says whether that is news.
    fn extend(&mut self, units: &Units) -> bool {
        let mut has_grown = false;
        for write in &units.writes {
            for (inputs, outputs) in &write.table {
                let depths = write.inputs.iter().zip(inputs).map(|(&cell, value)| self.0[cell][value].depth + 1);
                let depth = depths.max().unwrap_or(0);
                for (&cell, &value) in write.outputs.iter().zip(outputs) {
                    let origin = self.0[cell].entry(value).or_insert(Origin { depth, writers: BTreeSet::new() });
                    has_grown |= origin.writers.insert(write.event) | (depth < origin.depth);
                    origin.depth = origin.depth.min(depth);
                }
            }
        }
        has_grown
    }

    /// Every combination of values that `cells` might hold at `event`.
    fn inputs(
        &self,
        units: &Units,
        recording: &Recording,
        event: usize,
        cells: &[usize],
    ) -> Result<Vec<Values>, Obstacle> {
        let may_precede = |&other: &usize| other != event && !recording.precedes(event, other);
        let values = |&cell: &usize| {
            let updates =
                units.writes.iter().filter(|it| !it.inputs.is_empty() && units.unit_of(it) == units.cells[cell].unit);
            let most = updates.filter(|write| may_precede(&write.event)).count();
            let is_possible =
                |value: u32, it: &Origin| value == 0 || it.depth <= most && it.writers.iter().any(may_precede);
            Vec::from_iter(self.0[cell].iter().filter(|&(&value, origin)| is_possible(value, origin)).map(|it| *it.0))
        };
        let combinations =
            Vec::from_iter(cells.iter().map(values).multi_cartesian_product().take(MOST_COMBINATIONS + 1));
        if combinations.len() > MOST_COMBINATIONS { Err(Obstacle::Values) } else { Ok(combinations) }
    }
}
