//! A launch that has not ended: which of its blocks have started, and what those that ended have left.

use std::collections::BTreeMap;
use std::sync::Arc;

use sim_cache::GlobalMemory;
use sim_cache::order::{Actor, Snapshot};
use sim_isa::CoreKind;

use super::loader::Setups;
use super::polling::Polls;
use crate::checker::{Checker, Verdict};
use crate::core::{BlockResult, BlockStart, RawMap, Setup};
use crate::launch::LaunchId;
use crate::layout::BlockLayout;
use crate::observer::Span;
use crate::report::{CoreName, CoreReport, Counters, MemoryMap, Report};

#[derive(Clone, Debug)]
pub(super) struct Running {
    pub id: LaunchId,
    pub layout: Arc<BlockLayout>,
    pub checker: Checker,
    pub polls: Polls,
    /// When it becomes due; `None` once it has.
    pub not_before: Option<u64>,
    /// The spans of blocks that have ended, which the observer has not seen.
    pub spans: Vec<Span>,
    setups: Setups,
    /// When its first core started.
    start: Option<u64>,
    /// The core of each actor that has started.
    started: Vec<CoreName>,
    ended_actors: u32,
    /// Their `start` is on the device's clock until the launch ends.
    cores: BTreeMap<CoreName, Arc<CoreReport>>,
    outputs: BTreeMap<Actor, String>,
    /// The fullest of each memory, with its actor. The first actor wins a tie.
    maps: BTreeMap<(CoreKind, usize), (RawMap, Actor)>,
}

impl Running {
    pub fn new(id: LaunchId, layout: Arc<BlockLayout>, setups: Setups, not_before: u64) -> Self {
        let Setup { launch, product, options, .. } = &*setups[0];
        Self {
            id,
            checker: Checker::new(launch.clone(), product.clone(), layout.clone(), options.checks),
            layout,
            polls: Polls::default(),
            not_before: Some(not_before),
            spans: Vec::new(),
            setups,
            start: None,
            started: Vec::new(),
            ended_actors: 0,
            cores: BTreeMap::new(),
            outputs: BTreeMap::new(),
            maps: BTreeMap::new(),
        }
    }

    pub fn setup(&self) -> &Setup {
        &self.setups[0]
    }

    /// The core of each actor that has started.
    pub fn started(&self) -> &[CoreName] {
        &self.started
    }

    pub fn has_used(&self, core: CoreName) -> bool {
        self.cores.contains_key(&core)
    }

    pub fn blocks_left(&self) -> u32 {
        self.layout.blocks - self.layout.block(self.started.len() as Actor)
    }

    pub fn is_complete(&self) -> bool {
        self.ended_actors == self.layout.actors()
    }

    /// The time at which it runs out of cycles.
    pub fn deadline(&self) -> u64 {
        self.start.map_or(u64::MAX, |start| start.saturating_add(self.setup().options.max_cycles))
    }

    /// Notes that its next actor starts on the core `name` at `start`.
    pub fn start_actor(&mut self, name: CoreName, sub_block: u32, start: u64, runs_ahead: bool) -> BlockStart {
        let actor = self.started.len() as Actor;
        let (block, member) = (self.layout.block(actor), actor % self.setups.len() as Actor);
        // Sharing a core by luck orders nothing, but a chip with one core has no other choice.
        let after =
            if self.layout.places == 1 { Snapshot::after_all_below(actor - member) } else { Snapshot::default() };
        self.started.push(name);
        self.start = Some(self.start.map_or(start, |earlier| earlier.min(start)));
        let report = CoreReport { name, start, cycles: 0, blocks: 0, counters: Counters::default() };
        self.cores.entry(name).or_insert_with(|| Arc::new(report));
        BlockStart { setup: self.setups[member as usize].clone(), actor, block, sub_block, after, runs_ahead }
    }

    /// Takes over all that an actor has to tell, when it leaves its core at `at`.
    pub fn end_actor(&mut self, mut result: BlockResult, at: u64) {
        self.spans.append(&mut result.spans);
        self.checker.catch_up();
        self.checker.log.absorb(result.log);
        self.checker.is_incomplete |= result.is_incomplete && self.checker.checks;
        if !result.output.is_empty() {
            self.outputs.insert(result.actor, result.output);
        }
        if let Some(report) = self.cores.get_mut(&self.started[result.actor as usize]).map(Arc::make_mut) {
            report.counters.add(&result.counters);
            (report.cycles, report.blocks) = (at.max(result.end.at).saturating_sub(report.start), report.blocks + 1);
        }
        for map in result.maps {
            let key = (self.started[result.actor as usize].kind, map.memory as usize);
            if self.maps.get(&key).is_none_or(|(known, actor)| (map.peak, *actor) > (known.peak, result.actor)) {
                self.maps.insert(key, (map, result.actor));
            }
        }
        self.ended_actors += 1;
    }

    /// What starting and ending it add to its cores' time.
    pub fn overhead_us(&self) -> f64 {
        let spec = &self.setup().product.launch;
        let cold = if self.setup().is_cold { *spec.cold_overhead_us } else { 0.0 };
        *spec.overhead_us + *spec.overhead_per_core_us * self.cores.len() as f64 + cold
    }

    pub fn report(&mut self, memory: &GlobalMemory, completed: bool) -> Report {
        let start_cycle = self.start.unwrap_or(0);
        let relative =
            |core: &Arc<CoreReport>| CoreReport { start: core.start - start_cycle, ..CoreReport::clone(core) };
        let cores: Vec<_> = self.cores.values().map(relative).collect();
        let cycles = cores.iter().map(|core| core.start + core.cycles).max().unwrap_or(0);
        let Verdict { findings, violations, lost } =
            self.checker.findings(memory, &self.started, &Vec::from_iter(self.polls.sites.polls()));
        let Setup { launch, product, .. } = &*self.setups[0];
        let describe =
            |(&(kind, index), (RawMap { memory, peak, buffers }, actor)): (&(CoreKind, usize), &(RawMap, Actor))| {
                MemoryMap {
                    kind,
                    memory: *memory,
                    block: self.layout.block(*actor),
                    peak: *peak,
                    capacity: self.setups.iter().find(|it| it.kind == kind).map_or(0, |it| it.limits.capacities[index]),
                    buffers: buffers.iter().map(|buffer| buffer.describe(*memory, kind, &self.checker.sites)).collect(),
                }
            };
        Report {
            local_memory: self.maps.iter().map(describe).collect(),
            kernel: launch.image.kernels[launch.kernel].name.clone(),
            blocks: launch.blocks,
            start_cycle,
            cycles,
            time_us: cycles as f64 / *product.clock_mhz + self.overhead_us(),
            completed,
            cores,
            findings,
            violations,
            lost,
            output: std::mem::take(&mut self.outputs).into_values().collect(),
            history_trimmed: self.checker.is_incomplete,
        }
    }
}
