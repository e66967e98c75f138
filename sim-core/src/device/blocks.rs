//! Puts blocks on free cores, and ends blocks and launches.

use std::sync::Arc;

use sim_cache::DCache;
use sim_cache::order::{Actor, Snapshot};
use sim_isa::LocalMemories;

use super::{Device, Finished, Running};
use crate::core::{Abort, Core, Hardware, Moment, Seat, Timeline};
use crate::diagnosis::{Casebook, diagnose_deadlock, note_timeout};
use crate::report::{CoreName, CoreReport, Counters, Report};
use crate::timing::jitter;
use crate::{Footprint, LaunchError, SpanId};

/// Why a launch ends.
pub(super) enum Ending {
    Completed,
    Aborted(Result<(), LaunchError>),
    Deadlock,
    Timeout,
}

impl Device {
    fn slot_of(&self, name: CoreName) -> usize {
        self.slots.partition_point(|slot| slot.name < name)
    }

    /// Starts the blocks that have become due by `at`, oldest launch first.
    pub(super) fn dispatch(&mut self, at: u64) {
        for launch in 0..self.launches.len() {
            self.launches[launch].not_before.take_if(|due| *due <= at);
            if self.launches[launch].not_before.is_some() || self.launches[launch].blocks_left() == 0 {
                continue;
            }
            let roster = self.launches[launch].roster.clone();
            for place in 0..roster.places {
                if self.launches[launch].blocks_left() == 0 {
                    break;
                } else if roster.cores_at(place).all(|(name, _)| self.slots[self.slot_of(name)].core.is_none()) {
                    let start = self.start_time(launch, place, at);
                    roster.cores_at(place).zip(0..).for_each(|((name, sibling), member)| {
                        self.start_core(launch, self.slot_of(name), member, sibling, start);
                    });
                }
            }
        }
    }

    fn start_time(&self, launch: usize, place: u32, at: u64) -> Moment {
        let (launch, spec) = (&self.launches[launch], &self.product.launch);
        let slots = || launch.roster.cores_at(place).map(|(name, _)| self.slot_of(name));
        let free = slots().fold(Moment::default(), |latest, slot| latest.latest(self.slots[slot].free));
        if slots().any(|slot| launch.cores.contains_key(&slot)) {
            return Moment { at: at + u64::from(*spec.block_switch_cycles), by: free.by };
        }
        let places = launch.roster.blocks.min(launch.roster.places);
        let per_core =
            *spec.spread_per_core_cycles + if launch.setup().is_cold { *spec.cold_spread_per_core_cycles } else { 0 };
        let spread =
            if places > 1 { per_core.saturating_mul(places).saturating_add(*spec.start_spread_cycles) } else { 0 };
        Moment { at: at + jitter(!self.options.seed, place.into(), spread), by: SpanId::NONE }
    }

    fn start_core(&mut self, launch: usize, index: usize, member: usize, sub_block: u32, start: Moment) {
        let (launch, slot) = (&mut self.launches[launch], &mut self.slots[index]);
        let actor = launch.seats.len() as Actor;
        // Sharing a core by luck orders nothing, but a chip with one core has no other choice.
        let after = if launch.roster.places == 1 {
            Snapshot::after_all_below(actor - member as Actor)
        } else {
            Snapshot::default()
        };
        let hardware = slot.leftovers.take().map(Arc::unwrap_or_clone).unwrap_or_else(|| {
            let (bytes, shape) = (*self.product.cores[&slot.name.kind].dcache_bytes, &self.product.dcache);
            Hardware { local: LocalMemories::default(), dcache: DCache::new(bytes, *shape.line_bytes, *shape.ways) }
        });
        let timeline = Timeline::new(slot.name, launch.roster.block(actor), start, slot.last_span, self.records_spans);
        let core = Core::new(launch.setups[member].clone(), Seat { actor, sub_block, after }, hardware, timeline);
        (slot.core, slot.launch) = (Some(Arc::new(core)), launch.id);
        launch.seats.push(index);
        launch.start = Some(launch.start.map_or(start.at, |earlier| earlier.min(start.at)));
        let report =
            CoreReport { name: slot.name, start: start.at, cycles: 0, blocks: 0, counters: Counters::default() };
        launch.cores.entry(index).or_insert_with(|| Arc::new(report));
        self.busy.insert(self.busy.partition_point(|&other| other < index), index);
        self.wake(index, start.at);
    }

    fn vacate(&mut self, launch: usize, slot: usize, at: u64) {
        let core = self.slots[slot].core_mut();
        let end = core.back.timeline.cut_scalar(core.hart.site(), core.hart.cycle);
        let Some(mut core) = self.slots[slot].vacate(Moment { at, ..end }) else { return };
        self.launches[launch].absorb(slot, &mut core, at.max(end.at));
        self.slots[slot].leftovers = Some(Arc::new(core.into_hardware()));
        self.busy.retain(|&other| other != slot);
    }

    pub(crate) fn end_block(&mut self, slot: usize, at: u64) {
        let launch = self.launch_index(slot);
        self.vacate(launch, slot, at);
        if self.launches[launch].ended_actors == self.launches[launch].roster.actors() {
            self.end_launch(launch, at, Ending::Completed);
        } else {
            self.dispatch(at);
        }
    }

    /// Ends the launch of the core in `slot`, for the reason that the core gives.
    pub(crate) fn abort_from(&mut self, slot: usize, at: u64) {
        let (core, launch) = self.seated(slot);
        let mut users_frame = |site| {
            launch.sites.learn(core, site);
            launch.sites.frames(core.back.setup.kind, site).into_iter().find(|frame| !frame.in_library)
        };
        let result = match core.back.abort.clone() {
            None | Some(Abort::Fault) => Ok(()),
            Some(Abort::NeedsValues) => Err(LaunchError::NeedsValues),
            Some(Abort::Unimplemented(what, site)) => Err(LaunchError::Unimplemented { what, at: users_frame(site) }),
            Some(Abort::Refused(why, site)) => Err(LaunchError::Refused { why, at: users_frame(site) }),
        };
        self.end_launch(self.launch_index(slot), at, Ending::Aborted(result));
    }

    pub(super) fn end_launch(&mut self, index: usize, at: u64, ending: Ending) {
        let launch = &mut self.launches[index];
        let live: Vec<_> = self.busy.iter().copied().filter(|&slot| self.slots[slot].launch == launch.id).collect();
        let slots: Vec<_> = live.iter().map(|&slot| &self.slots[slot]).collect();
        match ending {
            Ending::Completed => launch.cross_core.report_leftovers(&mut launch.causes),
            Ending::Deadlock => diagnose_deadlock(launch, &slots),
            Ending::Timeout => note_timeout(launch, &slots),
            Ending::Aborted(_) => {}
        }
        for &slot in &live {
            self.vacate(index, slot, at);
            // The chip needs a reset after such an end, which empties its caches.
            self.slots[slot].leftovers = None;
        }
        let mut launch = self.launches.remove(index);
        let spec = &self.product.launch;
        let overhead_us = *spec.overhead_us
            + *spec.overhead_per_core_us * launch.cores.len() as f64
            + if launch.setup().is_cold { *spec.cold_overhead_us } else { 0.0 };
        let result = match ending {
            Ending::Aborted(Err(error)) => Err(error),
            _ => Ok(self.report(&mut launch, overhead_us, matches!(ending, Ending::Completed))),
        };
        let end_cycle = at + (overhead_us * *self.product.clock_mhz) as u64;
        let footprint = launch.footprint.take().map(Footprint::finish).unwrap_or_default();
        self.finished.push_back(Finished { id: launch.id, end_cycle, result, footprint });
        if self.records_spans {
            self.unobserved.push(launch);
        }
        self.service_limit = 0;
        self.dispatch(at);
    }

    fn report(&self, launch: &mut Running, overhead_us: f64, completed: bool) -> Report {
        let start_cycle = launch.start.unwrap_or(0);
        let relative =
            |core: &Arc<CoreReport>| CoreReport { start: core.start - start_cycle, ..CoreReport::clone(core) };
        let cores: Vec<_> = launch.cores.values().map(relative).collect();
        let cycles = cores.iter().map(|core| core.start + core.cycles).max().unwrap_or(0);
        let described = launch.setup().launch.clone();
        let mut casebook = Casebook::new(launch, self);
        let (findings, lost) = (casebook.findings(), casebook.lost);
        Report {
            kernel: described.image.kernels[described.kernel].name.clone(),
            blocks: described.blocks,
            start_cycle,
            cycles,
            time_us: cycles as f64 / *self.product.clock_mhz + overhead_us,
            completed,
            cores,
            findings,
            lost,
            output: std::mem::take(&mut launch.outputs).into_values().collect(),
            history_trimmed: launch.history_trimmed
                || launch.history.as_ref().is_some_and(|history| history.is_trimmed()),
        }
    }
}
