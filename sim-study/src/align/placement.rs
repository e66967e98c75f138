//! Moves a kernel's buffers off their line boundaries, to see whether it is safe only by luck of placement.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;
use sim_cache::Region;
use sim_cache::hazard::AccessKind;
use sim_core::report::{Finding, FindingKind, Severity};
use sim_core::{Device, Guide, Launch, ObservedAccess, Stepper};

use super::MapError;
use crate::explore::{run_all, unchecked_in};

/// Neighbouring lines that the same blocks write.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SharedLines {
    /// Their addresses.
    pub bytes: Range<u64>,
    /// The blocks.
    pub blocks: Vec<u32>,
    /// Whether any writes through its DCache. Otherwise only its own bytes move, and sharing is harmless.
    pub cached: bool,
}

/// One buffer at one distance from its line boundary.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shift {
    /// The buffer's usual address.
    pub buffer: u64,
    /// How far it was moved.
    pub bytes: u16,
    /// The errors of cache lines that the kernel then has.
    pub findings: Vec<Finding>,
}

/// How a kernel fares as its buffers move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placement {
    /// All findings with every buffer in its usual place.
    pub findings: Vec<Finding>,
    /// The violations there.
    pub violations: Vec<sim_core::report::Violation>,
    /// The kernels in which the checker then reached one of its limits.
    pub unchecked: BTreeSet<String>,
    /// The lines that several cores of one launch write, in the usual places.
    pub shared_lines: Vec<SharedLines>,
    /// For each buffer that is accessed through a DCache, from a shift of 0 on. No other can have such a hazard.
    pub shifts: Vec<Shift>,
}

/// Collects who writes which lines.
#[derive(Default)]
struct Writers {
    line_bytes: u64,
    /// By launch: at each address, the actors whose lines begin or end there, with their block and way.
    edges: BTreeMap<(usize, u64), Vec<(i32, Writer)>>,
    cached_lines: BTreeSet<u64>,
}

/// An actor, its block, and whether it writes through its cache.
type Writer = (u32, u32, bool);

impl Guide for Writers {
    fn is_contested(&self, _: &Region) -> bool {
        false
    }

    fn observe(&mut self, ObservedAccess { launch, block, access, .. }: ObservedAccess) {
        if access.kind.is_cached() {
            self.cached_lines.insert(access.region.start());
        }
        for run in access.region.runs().filter(|_| access.kind.writes()) {
            let (lines, writer) = (
                Region::from(run).lines(self.line_bytes),
                (access.stamp.actor, block, access.kind == AccessKind::Store),
            );
            self.edges.entry((launch, lines.start())).or_default().push((1, writer));
            self.edges.entry((launch, lines.end())).or_default().push((-1, writer));
        }
    }

    fn gives_up(&mut self) -> bool {
        false
    }
}

impl Writers {
    fn shared_lines(&self) -> Vec<SharedLines> {
        let mut open: BTreeMap<Writer, i32> = BTreeMap::new();
        let mut shared: Vec<SharedLines> = Vec::new();
        for ((&(_, start), changes), &(_, end)) in self.edges.iter().zip(self.edges.keys().skip(1)) {
            changes.iter().for_each(|&(change, writer)| *open.entry(writer).or_default() += change);
            open.retain(|_, depth| *depth > 0);
            if open.keys().next().map(|first| first.0) == open.keys().next_back().map(|last| last.0) {
                continue;
            }
            let (mut blocks, cached) = (open.keys().map(|it| it.1).collect::<Vec<_>>(), open.keys().any(|it| it.2));
            blocks.dedup();
            match shared.last_mut() {
                Some(last) if (last.bytes.end, &last.blocks, last.cached) == (start, &blocks, cached) => {
                    last.bytes.end = end
                }
                _ => shared.push(SharedLines { bytes: start..end, blocks, cached }),
            }
        }
        shared
    }
}

/// Runs `launches` with each buffer in turn moved by each multiple of its element's size, up to a line.
pub fn placement(device: &Device, launches: &[Launch]) -> Result<Placement, MapError> {
    let mut device = device.clone();
    device.options_mut().checks = true;
    let line_bytes = *device.product().dcache.line_bytes;
    let mut writers = Writers { line_bytes: line_bytes.into(), ..Writers::default() };
    Stepper::new(&device, launches, false).run_to_choice(&mut writers)?;

    let holder = |&line: &u64| device.memory().allocation_near(line).map(|buffer| buffer.address());
    let buffers: BTreeSet<_> = writers.cached_lines.iter().filter_map(holder).collect();
    let step = |buffer: u64| {
        let stated = launches.iter().flat_map(|launch| &launch.element_types).find(|stated| stated.0 == buffer);
        stated.map_or(4, |stated| stated.1.bytes())
    };
    let points: Vec<_> =
        buffers.into_iter().flat_map(|it| (0..line_bytes as u16).step_by(step(it)).map(move |by| (it, by))).collect();
    let shifts = points
        .into_par_iter()
        .map(|(buffer, bytes)| shift(&device, launches, buffer, bytes))
        .collect::<Result<_, _>>()?;
    let reports = run_all(&mut device, launches)?;
    let violations = crate::explore::violations_in(&reports);
    let (unchecked, findings) =
        (unchecked_in(&reports), reports.into_iter().flat_map(|report| report.findings).collect());
    Ok(Placement { findings, violations, unchecked, shared_lines: writers.shared_lines(), shifts })
}

fn shift(device: &Device, launches: &[Launch], buffer: u64, bytes: u16) -> Result<Shift, MapError> {
    let (mut moved, mut launches) = (device.clone(), launches.to_vec());
    if let Some(old) = device.memory().allocation(buffer) {
        let address = moved.memory_mut().allocate_shifted(old.name(), old.len(), bytes)?;
        moved.memory_mut().update(address, old.contents(), <[u8]>::copy_from_slice);
        let relocate =
            |pointer: u64| if (buffer..=old.end()).contains(&pointer) { pointer - buffer + address } else { pointer };
        for launch in &mut launches {
            for word in launch.arguments.as_chunks_mut().0 {
                *word = relocate(u64::from_le_bytes(*word)).to_le_bytes();
            }
            launch.workspace = relocate(launch.workspace);
            launch.element_types.iter_mut().for_each(|stated| stated.0 = relocate(stated.0));
        }
    }
    use FindingKind::{FalseSharing, StaleRead, UnflushedWrite, WritebackClobber};
    let is_of_lines = |it: &Finding| {
        it.severity == Severity::Error
            && matches!(it.kind, FalseSharing | WritebackClobber | StaleRead | UnflushedWrite)
    };
    let findings =
        run_all(&mut moved, &launches)?.into_iter().flat_map(|report| report.findings).filter(is_of_lines).collect();
    Ok(Shift { buffer, bytes, findings })
}
