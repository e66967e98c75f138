//! The state of a launch that has not ended.

use std::collections::BTreeMap;
use std::sync::Arc;

use sim_cache::LostBytes;
use sim_cache::hazard::History;
use sim_cache::order::Actor;

use super::Roster;
use crate::core::{Core, Setup};
use crate::diagnosis::Causes;
use crate::port::{CrossCore, Polls};
use crate::report::{CoreReport, Counters};
use crate::{Footprint, LaunchId, Sites, Span};

#[derive(Clone, Debug)]
pub(crate) struct Running {
    pub id: LaunchId,
    pub roster: Arc<Roster>,
    /// For each of a block's cores.
    pub setups: Arc<[Arc<Setup>]>,
    /// When it becomes due; `None` once it has.
    pub not_before: Option<u64>,
    /// When its first core started.
    pub start: Option<u64>,
    /// The slot of each actor that has started.
    pub seats: Vec<usize>,
    pub ended_actors: u32,
    /// By slot. Their `start` is on the device's clock until the launch ends.
    pub cores: BTreeMap<usize, Arc<CoreReport>>,
    pub outputs: BTreeMap<Actor, String>,
    pub history: Option<History>,
    pub history_trimmed: bool,
    pub causes: Causes,
    pub sites: Sites,
    pub polls: Polls,
    pub cross_core: CrossCore,
    pub lost: LostBytes,
    pub footprint: Option<Footprint>,
    /// The spans of blocks that have ended, which the observer has not seen.
    pub spans: Vec<Span>,
}

impl Running {
    pub fn new(
        id: LaunchId,
        roster: Roster,
        setups: Arc<[Arc<Setup>]>,
        not_before: u64,
        tracks_footprint: bool,
    ) -> Self {
        let setup = &setups[0];
        Self {
            id,
            roster: Arc::new(roster),
            not_before: Some(not_before),
            start: None,
            seats: Vec::new(),
            ended_actors: 0,
            cores: BTreeMap::new(),
            outputs: BTreeMap::new(),
            history: setup.options.checks.then(|| History::new((*setup.product.dcache.line_bytes).into())),
            history_trimmed: false,
            causes: Causes::default(),
            sites: Sites::new(setup.launch.image.clone()),
            polls: Polls::default(),
            cross_core: CrossCore::default(),
            lost: LostBytes::default(),
            footprint: tracks_footprint.then(Footprint::default),
            spans: Vec::new(),
            setups,
        }
    }

    pub fn setup(&self) -> &Setup {
        &self.setups[0]
    }

    pub fn blocks_left(&self) -> u32 {
        self.roster.blocks - self.roster.block(self.seats.len() as Actor)
    }

    /// The time at which it runs out of cycles.
    pub fn deadline(&self) -> u64 {
        self.start.map_or(u64::MAX, |start| start.saturating_add(self.setup().options.max_cycles))
    }

    /// Takes over all that `core` has to tell, when its block leaves `slot` at `at`.
    pub fn absorb(&mut self, slot: usize, core: &mut Core, at: u64) {
        if let Some(mut spans) = core.back.timeline.spans.take() {
            self.sites.learn_all(core);
            self.spans.append(&mut spans);
        }
        let causes = std::mem::take(&mut core.back.causes);
        causes.sites().for_each(|site| self.sites.learn(core, site));
        self.causes.absorb(causes);
        self.history_trimmed |= core.back.local.is_trimmed();
        if !core.back.output.is_empty() {
            self.outputs.insert(core.back.order.actor, std::mem::take(&mut core.back.output));
        }
        if let Some(report) = self.cores.get_mut(&slot).map(Arc::make_mut) {
            let counters = &mut core.back.timeline.counters;
            counters.instructions.0[0] = core.hart.retired;
            report.counters.add(counters);
            (report.cycles, report.blocks) = (at.saturating_sub(report.start), report.blocks + 1);
        }
        self.ended_actors += 1;
    }
}

impl Counters {
    /// Adds `other` to each counter.
    pub fn add(&mut self, other: &Self) {
        let per_pipe = [
            (&mut self.busy, &other.busy),
            (&mut self.instructions, &other.instructions),
            (&mut self.waiting, &other.waiting),
            (&mut self.queue_full, &other.queue_full),
        ];
        let totals = [
            (&mut self.cross_core_waiting, &other.cross_core_waiting),
            (&mut self.bank_conflict_cycles, &other.bank_conflict_cycles),
            (&mut self.dcache_hits, &other.dcache_hits),
            (&mut self.dcache_misses, &other.dcache_misses),
            (&mut self.gm_read_bytes, &other.gm_read_bytes),
            (&mut self.gm_written_bytes, &other.gm_written_bytes),
            (&mut self.l2_read_hit_bytes, &other.l2_read_hit_bytes),
            (&mut self.l2_write_hit_bytes, &other.l2_write_hit_bytes),
            (&mut self.memory_bytes, &other.memory_bytes),
        ];
        let pairs = per_pipe.into_iter().flat_map(|(mine, theirs)| mine.0.iter_mut().zip(&theirs.0));
        pairs.chain(totals).for_each(|(mine, theirs)| *mine += theirs);
    }
}
