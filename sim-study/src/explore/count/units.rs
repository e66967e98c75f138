//! Divides the contested bytes into cells and units, and pairs each read with the write that may depend on it.
//!
//! A *cell* is a run of bytes that each write covers whole or not at all. A *unit* is the cells that share a chain: a
//! line that is written back whole, the bytes of a read-modify-write, or else one cell.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use sim_cache::Region;
use sim_core::MoveKind;

use super::Obstacle;
use super::recording::{Event, Recording};

pub(super) struct Cell {
    pub bytes: Range<u64>,
    /// All that it may hold, the first contents first. A value goes by its index here.
    pub values: Vec<Vec<u8>>,
    pub unit: usize,
    pub is_observed: bool,
    /// The events that store to it.
    pub writers: Vec<usize>,
}

/// What one event does to one unit.
pub(super) struct Write {
    pub event: usize,
    /// The event at which it read the unit, if that was earlier. Then it replaces all of the unit.
    pub opener: Option<usize>,
    /// The cells that it depends on, and those that it stores to.
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    /// From the values of the first to those of the second.
    pub table: BTreeMap<Vec<u32>, Vec<u32>>,
}

/// An event that gives a core contested bytes.
pub(super) struct Read {
    pub event: usize,
    pub cells: Vec<usize>,
    /// Those of them that a write can have changed by then.
    pub inputs: Vec<usize>,
    /// The only write that may depend on them.
    pub write: Option<usize>,
}

pub(super) struct Units {
    /// By address.
    pub cells: Vec<Cell>,
    pub writes: Vec<Write>,
    pub reads: Vec<Read>,
    pub count: usize,
}

impl Cell {
    /// The index of `value`, which is added if it is new.
    pub fn index_of(&mut self, value: &[u8]) -> u32 {
        let index = self.values.iter().position(|known| known == value).unwrap_or(self.values.len());
        self.values.extend((index == self.values.len()).then(|| value.to_vec()));
        index as u32
    }

    /// Its offsets in the `length` bytes at `address`, if it lies in those.
    pub fn place_in(&self, address: u64, length: usize) -> Option<Range<usize>> {
        Some(self.bytes.start.checked_sub(address)? as usize..(self.bytes.end - address) as usize)
            .filter(|it| it.end <= length)
    }

    /// Its part of `stores`, which cover it.
    pub fn part_of<'a>(&self, stores: &'a [(u64, Vec<u8>)]) -> &'a [u8] {
        let part = |(address, bytes): &'a (u64, Vec<u8>)| Some(&bytes[self.place_in(*address, bytes.len())?]);
        stores.iter().rev().find_map(part).unwrap_or_default()
    }
}

impl Units {
    pub fn new(recording: &Recording) -> Result<Self, Obstacle> {
        let mut units = Self { cells: cells(recording), writes: Vec::new(), reads: Vec::new(), count: 0 };
        let mut written = vec![Vec::new(); recording.events.len()];
        for (index, cell) in units.cells.iter().enumerate() {
            cell.writers.iter().for_each(|&event| written[event].push(index));
        }
        units.find_reads(recording)?;
        let openers = units.pair(recording, &written)?;
        for (event, cells) in written.iter().enumerate() {
            let by_unit = cells.iter().copied().into_group_map_by(|&cell| units.cells[cell].unit);
            for (unit, outputs) in by_unit.into_iter().sorted() {
                units.add_write(recording, event, outputs, openers.get(&(event, unit)).copied());
            }
        }
        Ok(units)
    }

    pub fn unit_of(&self, write: &Write) -> usize {
        self.cells[write.outputs[0]].unit
    }

    /// The cells that have bytes in `range`.
    pub fn within(&self, range: &Range<u64>) -> Range<usize> {
        let first = self.cells.partition_point(|cell| cell.bytes.end <= range.start);
        first..self.cells.partition_point(|cell| cell.bytes.start < range.end).max(first)
    }

    fn find_reads(&mut self, recording: &Recording) -> Result<(), Obstacle> {
        let loads = recording.cached_loads()?;
        for (index, event) in recording.events.iter().enumerate().filter(|(_, event)| !event.writes()) {
            let bytes: Vec<_> = match event.kind {
                MoveKind::Fill => {
                    let own = loads.get(&(event.launch, event.actor)).into_iter().flatten();
                    own.filter_map(|bytes| event.region.overlap(&bytes.clone().into())).collect()
                }
                _ => event.effect.accesses.iter().flat_map(|it| it.access.region.runs()).collect(),
            };
            let cells = Vec::from_iter(bytes.iter().flat_map(|run| self.within(run)).unique());
            let can_differ = |&cell: &usize| self.cells[cell].writers.iter().any(|&it| !recording.precedes(index, it));
            let inputs = Vec::from_iter(cells.iter().copied().filter(can_differ).sorted());
            if event.effect.reads_late && !inputs.is_empty() {
                return Err(Obstacle::Steered);
            }
            self.reads.push(Read { event: index, cells, inputs, write: None });
        }
        Ok(())
    }

    /// Numbers the units, and gives the opener of each event that has one in a unit.
    fn pair(
        &mut self,
        recording: &Recording,
        written: &[Vec<usize>],
    ) -> Result<BTreeMap<(usize, usize), usize>, Obstacle> {
        let (events, mut sets) = (&recording.events, UnionFind::new(self.cells.len()));
        let mut episodes = Vec::new();
        for (index, event) in events.iter().enumerate() {
            if event.effect.is_whole_line {
                let is_fill =
                    |it: &Event| it.is_of_same_actor(event) && (it.kind, it.region) == (MoveKind::Fill, event.region);
                let fill = events[..index].iter().rposition(is_fill).ok_or(Obstacle::Freedom)?;
                episodes.push((fill, index, Vec::from_iter(self.within(&(event.region.start()..event.region.end())))));
            } else if event.effect.accesses[0].atomic.is_some() {
                written[index].iter().tuple_windows().for_each(|(&one, &next)| _ = sets.union(one, next));
            }
        }
        let fills = BTreeSet::from_iter(episodes.iter().map(|episode| episode.0));
        for read in self.reads.iter().filter(|read| !read.inputs.is_empty() && !fills.contains(&read.event)) {
            let replaces = |&later: &usize| {
                let event = &events[later];
                event.is_of_same_actor(&events[read.event])
                    && recording.precedes(read.event, later)
                    && !event.effect.is_whole_line
                    && event.effect.accesses[0].atomic.is_none()
                    && read.inputs.iter().all(|cell| written[later].contains(cell))
            };
            episodes.extend(
                (read.event..events.len()).find(replaces).map(|write| (read.event, write, read.inputs.clone())),
            );
        }
        episodes.iter().flat_map(|it| it.2.iter().tuple_windows()).for_each(|(&one, &next)| _ = sets.union(one, next));

        let (mut numbers, mut sizes) = (BTreeMap::new(), vec![0; self.cells.len()]);
        for (index, cell) in self.cells.iter_mut().enumerate() {
            let next = numbers.len();
            cell.unit = *numbers.entry(sets.find(index)).or_insert(next);
            sizes[cell.unit] += 1;
        }
        self.count = numbers.len();
        let mut openers = BTreeMap::new();
        for (opener, write, cells) in episodes {
            let unit = self.cells[cells[0]].unit;
            if sizes[unit] != cells.len() || openers.insert((write, unit), opener).is_some() {
                return Err(Obstacle::Steered);
            }
        }
        Ok(openers)
    }

    fn add_write(&mut self, recording: &Recording, event: usize, outputs: Vec<usize>, opener: Option<usize>) {
        let (effect, mut inputs) = (&recording.events[event].effect, Vec::new());
        if effect.accesses[0].atomic.is_some() {
            inputs.clone_from(&outputs);
        } else if let Some(read) = opener.and_then(|it| self.reads.binary_search_by_key(&it, |read| read.event).ok()) {
            self.reads[read].write = Some(self.writes.len());
            inputs.clone_from(&self.reads[read].inputs);
        }
        let mut table = BTreeMap::new();
        if inputs.is_empty() {
            let value = |&cell: &usize| {
                let cell = &mut self.cells[cell];
                cell.index_of(cell.part_of(&effect.stores))
            };
            table.insert(Vec::new(), outputs.iter().map(value).collect());
        }
        self.writes.push(Write { event, opener, inputs, outputs, table });
    }
}

fn cells(recording: &Recording) -> Vec<Cell> {
    let Recording { events, contested, subject, .. } = recording;
    let stores = events.iter().flat_map(|event| &event.effect.stores).map(|(at, bytes)| *at..at + bytes.len() as u64);
    let lines = events.iter().filter(|it| it.effect.is_whole_line).map(|it| it.region.start()..it.region.end());
    let ranges = stores.chain(lines).chain(contested.0.iter().chain(subject.observed).cloned());
    let edges = Vec::from_iter(ranges.flat_map(|range| [range.start, range.end]).sorted().dedup());
    let mut cells = BTreeMap::new();
    for (index, event) in events.iter().enumerate() {
        for ((address, bytes), found) in event.effect.stores.iter().zip(&event.found) {
            let later = edges[edges.partition_point(|edge| edge < address)..].iter().copied().tuple_windows();
            let parts =
                later.map(|(start, end)| start..end).take_while(|part| part.end <= address + bytes.len() as u64);
            for part in parts.filter(|part| contested.meet(&Region::from(part.clone()))) {
                let cell = cells.entry(part.start).or_insert_with(|| Cell {
                    values: vec![found[(part.start - address) as usize..(part.end - address) as usize].to_vec()],
                    unit: 0,
                    is_observed: subject.observed.iter().any(|range| range.contains(&part.start)),
                    writers: Vec::new(),
                    bytes: part,
                });
                cell.writers.extend((cell.writers.last() != Some(&index)).then_some(index));
            }
        }
    }
    cells.into_values().collect()
}
