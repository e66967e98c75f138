//! The ledger's sums by pipe, by source line, by reason for waiting and by kind of core.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sim_core::product::Product;
use sim_core::report::{CoreName, CoreReport, PerPipe, PipeFlag, Report};
use sim_isa::{CoreKind, Pipe};

use super::{ActivityKind, Instruction, Location, share};

/// Where the cycles of the critical path went. The parts add up to the launch's cycles.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CriticalPath {
    /// The launch's cycles.
    pub cycles: u64,
    /// The work of each pipe. For the scalar unit that includes its waits for GM.
    pub pipes: PerPipe<u64>,
    /// The kind of core that did most of each pipe's part.
    pub kinds: PerPipe<Option<CoreKind>>,
    /// The time that flags take to arrive.
    pub flags: u64,
    /// The rest: the core's late start, and the gaps between its blocks.
    pub idle: u64,
    /// The core on which it ends.
    pub core: Option<CoreName>,
}

impl CriticalPath {
    pub(super) fn new(instructions: &[Instruction], core: Option<CoreName>, report: &Report) -> Self {
        let mut path = Self { cycles: report.cycles, core, ..Self::default() };
        for it in instructions {
            *if it.doing.is_busy() { &mut path.pipes[it.pipe] } else { &mut path.flags } += it.totals.critical;
        }
        for pipe in Pipe::ALL {
            let work = || instructions.iter().filter(|it| it.pipe == pipe && it.doing.is_busy());
            let cycles_on =
                |kind: &CoreKind| work().filter(|it| it.kind == *kind).map(|it| it.totals.critical).sum::<u64>();
            path.kinds[pipe] = [CoreKind::Cube, CoreKind::Vector, CoreKind::Coupled]
                .into_iter()
                .max_by_key(cycles_on)
                .filter(|_| path.pipes[pipe] > 0);
        }
        path.idle = report.cycles.saturating_sub(path.flags + path.pipes.0.iter().sum::<u64>());
        path
    }

    /// The pipes that have cycles on it, the one with the most first.
    pub fn ranking(&self) -> Vec<Pipe> {
        let mut pipes: Vec<Pipe> = Pipe::ALL.into_iter().filter(|&pipe| self.pipes[pipe] > 0).collect();
        pipes.sort_by_key(|&pipe| Reverse(self.pipes[pipe]));
        pipes
    }

    /// The pipe with the most cycles on it.
    pub fn bottleneck(&self) -> Option<Pipe> {
        self.ranking().first().copied()
    }

    /// How much of it `cycles` are.
    pub fn share(&self, cycles: u64) -> f64 {
        share(cycles, self.cycles)
    }
}

/// The time of one source line, and of all that it calls in the API. Scalar time is sampled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineProfile {
    /// The line.
    pub location: Location,
    /// Its cycles on the critical path, by the pipe that spent them.
    pub critical: PerPipe<u64>,
    /// The cycles for which it kept each pipe busy, over all cores.
    pub busy: PerPipe<u64>,
    /// The cycles for which it held a pipe, over all cores.
    pub stalled: u64,
}

impl LineProfile {
    /// All its cycles on the critical path.
    pub fn critical_cycles(&self) -> u64 {
        self.critical.0.iter().sum()
    }

    /// The pipe that has the most of them.
    pub fn pipe(&self) -> Pipe {
        Pipe::ALL.into_iter().max_by_key(|&pipe| (self.critical[pipe], self.busy[pipe])).unwrap_or(Pipe::Scalar)
    }
}

pub(super) fn lines(instructions: &[Instruction]) -> Vec<LineProfile> {
    let mut lines = BTreeMap::new();
    for Instruction { pipe, stack, totals, .. } in instructions {
        let Some(location) = stack.first().filter(|_| totals.critical + totals.busy + totals.held > 0) else {
            continue;
        };
        let line = lines.entry(location).or_insert_with(|| LineProfile {
            location: location.clone(),
            critical: PerPipe::default(),
            busy: PerPipe::default(),
            stalled: 0,
        });
        line.critical[*pipe] += totals.critical;
        line.busy[*pipe] += totals.busy;
        line.stalled += totals.held;
    }
    let mut lines: Vec<LineProfile> = lines.into_values().collect();
    lines.sort_by_key(|line| Reverse(line.critical_cycles()));
    lines
}

/// The line of the instructions that has the most `weight`.
pub(super) fn heaviest_line<'a>(
    instructions: impl Iterator<Item = &'a Instruction>,
    weight: fn(&Instruction) -> u64,
) -> Option<Location> {
    let mut lines = BTreeMap::<&Location, u64>::new();
    for (location, weight) in instructions.filter_map(|it| Some((it.stack.first()?, weight(it)))) {
        *lines.entry(location).or_default() += weight;
    }
    lines.into_iter().rev().max_by_key(|line| line.1).filter(|line| line.1 > 0).map(|line| line.0.clone())
}

/// One reason for which one pipe was held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stall {
    /// The pipe.
    pub pipe: Pipe,
    /// The reason. Flags are not told apart by their IDs, which are 0 here.
    pub reason: ActivityKind,
    /// For how long, over all cores.
    pub cycles: u64,
    /// How much that is of all the cores' time.
    pub share: f64,
    /// The line that waited longest.
    pub location: Option<Location>,
}

pub(super) fn stalls(instructions: &[Instruction], report: &Report) -> Vec<Stall> {
    let kind = |it: &Instruction| match it.doing {
        ActivityKind::Wait(flag) => (it.pipe, ActivityKind::Wait(PipeFlag { id: 0, ..flag })),
        ActivityKind::CrossCoreWait(_) => (it.pipe, ActivityKind::CrossCoreWait(0)),
        doing => (it.pipe, doing),
    };
    let core_cycles = report.cores.iter().map(|core| core.cycles).sum();
    let mut stalls: Vec<Stall> = Vec::new();
    for (pipe, reason) in instructions.iter().filter(|it| it.totals.held > 0).map(kind) {
        if stalls.iter().all(|known| (known.pipe, known.reason) != (pipe, reason)) {
            let alike = || instructions.iter().filter(|it| kind(it) == (pipe, reason));
            let (cycles, location) =
                (alike().map(|it| it.totals.held).sum(), heaviest_line(alike(), |it| it.totals.held));
            stalls.push(Stall { pipe, reason, cycles, share: share(cycles, core_cycles), location });
        }
    }
    stalls.sort_by_key(|stall| Reverse(stall.cycles));
    stalls
}

/// How evenly the cores of one kind were loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Balance {
    /// The kind.
    pub kind: CoreKind,
    /// How many ran.
    pub used: u32,
    /// How many the product has.
    pub available: u32,
    /// The one that ran longest.
    pub slowest: CoreName,
    /// Its cycles.
    pub most: u64,
    /// The cycles of the one that was done soonest.
    pub least: u64,
    /// The average over those that ran.
    pub mean: u64,
}

pub(super) fn balance(product: &Product, report: &Report) -> Vec<Balance> {
    let of_kind = |cores: &[CoreReport]| {
        let slowest = cores.iter().rev().max_by_key(|core| core.cycles)?;
        Some(Balance {
            kind: slowest.name.kind,
            used: cores.len() as u32,
            available: *product.cores.get(&slowest.name.kind)?.count,
            slowest: slowest.name,
            most: slowest.cycles,
            least: cores.iter().map(|core| core.cycles).min()?,
            mean: cores.iter().map(|core| core.cycles).sum::<u64>() / cores.len() as u64,
        })
    };
    report.cores.chunk_by(|one, other| one.name.kind == other.name.kind).filter_map(of_kind).collect()
}
