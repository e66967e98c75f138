//! Says in short what each unit can end as, and which of its elements lose their stores.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;
use num_bigint::BigUint;

use super::Obstacle;
use super::groups::{Group, Solver};
use super::recording::Recording;
use super::units::{Units, Write};
use crate::explore::census::{Census, LineOutcomes, Pattern};

/// Adds `unit` to `census`. `group` has its outcomes alone.
pub(super) fn describe(
    (recording, units): (&Recording, &Units),
    solver: &mut Solver,
    (unit, group): (usize, &Group),
    census: &mut Census,
) -> Result<(), Obstacle> {
    let writes = solver.writes(unit).to_vec();
    let observed = Vec::from_iter(group.cells.iter().positions(|&cell| units.cells[cell].is_observed));
    let values_in = |group: &Group, place: usize| {
        let all = 0..units.cells[group.cells[place]].values.len() as u32;
        Vec::from_iter(all.filter(|&value| group.chains.pick(&[(place, value)], || false).is_some()))
    };
    for &place in &observed {
        let (index, cell) = (group.cells[place], &units.cells[group.cells[place]]);
        let own = Vec::from_iter(writes.iter().copied().filter(|write| write.outputs.contains(&index)));
        let intended = match own.iter().all(|write| write.inputs.is_empty()) {
            true => last_values(recording, &own, index),
            false => values_in(&solver.alone(unit, false)?, place),
        };
        let possible = values_in(group, place);
        for bytes in elements(recording, &cell.bytes) {
            let offsets = (bytes.start - cell.bytes.start) as usize..(bytes.end - cell.bytes.start) as usize;
            let part = |&value: &u32| &cell.values[value as usize][offsets.clone()];
            let intended = BTreeSet::from_iter(intended.iter().map(part));
            match possible.iter().map(part).filter(|it| !intended.contains(it)).count() {
                0 => {}
                lost if lost == possible.len() => census.always_lost.push(bytes),
                _ => census.sometimes_lost.push(bytes),
            }
        }
    }

    let (first, last) =
        (&units.cells[group.cells[observed[0]]], &units.cells[group.cells[observed[observed.len() - 1]]]);
    let outcomes = group.chains.count();
    let pattern = match observed[..] {
        _ if outcomes == BigUint::from(1u8) => return Ok(()),
        [only] => Pattern::Values(values_in(group, only).iter().map(|&it| first.values[it as usize].clone()).collect()),
        _ => survival(units, &writes, group),
    };
    census.lines.push(LineOutcomes {
        bytes: first.bytes.start..last.bytes.end,
        blocks: writes.iter().map(|write| recording.events[write.event].block).sorted().dedup().collect(),
        writes: writes.len(),
        outcomes,
        pattern,
    });
    Ok(())
}

/// What those of `writes` store to `cell` that no other one begins after.
fn last_values(recording: &Recording, writes: &[&Write], cell: usize) -> Vec<u32> {
    let start = |write: &Write| write.opener.unwrap_or(write.event);
    let last = writes.iter().filter(|one| writes.iter().all(|other| !recording.precedes(start(one), start(other))));
    let value = |write: &&Write| write.table[&Vec::new()][write.outputs.partition_point(|&other| other < cell)];
    last.map(value).collect()
}

/// The parts of `bytes` that lie in one element each.
fn elements(recording: &Recording, bytes: &Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let buffer = recording.subject.device.memory().allocation_near(bytes.start).map_or(0, |it| it.address());
    let stated = recording.subject.launches.iter().flat_map(|launch| &launch.element_types).find(|it| it.0 == buffer);
    let size = stated.map_or(1, |stated| stated.1.bytes() as u64);
    let edges = (bytes.start - (bytes.start - buffer) % size..bytes.end).step_by(size as usize);
    edges.map(move |start| start.max(bytes.start)..bytes.end.min(start + size))
}

/// If each outcome shows which of `writes` survived, the sets that can.
fn survival(units: &Units, writes: &[&Write], group: &Group) -> Pattern {
    let stored = |write: &Write| {
        let values = write.table.get(&Vec::new()).into_iter().flatten().copied();
        let visible =
            write.outputs.iter().zip(values).filter(|&(&cell, value)| units.cells[cell].is_observed && value != 0);
        Vec::from_iter(visible.filter_map(|(cell, value)| Some((group.cells.binary_search(cell).ok()?, value))))
    };
    let each = Vec::from_iter(writes.iter().map(|write| stored(write)));
    if each.iter().any(Vec::is_empty) || !writes.iter().flat_map(|write| &write.outputs).all_unique() {
        return Pattern::Other;
    }
    let alone = |survivor: Option<usize>| {
        let values = each.iter().enumerate().flat_map(|(index, own)| {
            own.iter().map(move |&(place, value)| (place, if Some(index) == survivor { value } else { 0 }))
        });
        group.chains.pick(&Vec::from_iter(values), || false).is_some()
    };
    match group.chains.count() {
        count if count.clone() + 1u8 == BigUint::from(1u8) << writes.len() && !alone(None) => Pattern::AnyNonEmptySet,
        count if count == writes.len().into() && (0..writes.len()).all(|it| alone(Some(it))) => Pattern::ExactlyOne,
        _ => Pattern::Other,
    }
}
