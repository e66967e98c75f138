//! Puts blocks on free cores, and ends blocks and launches.

use super::{Device, deadlock};
use crate::core::Abort;
use crate::launch::{LaunchError, LaunchId};
use crate::observer::{Moment, SpanId};
use crate::report::{Detail, FindingKind};
use crate::timing::jitter;

/// Why a launch ends.
pub(super) enum Ending {
    Completed,
    /// A finding says why.
    Fault,
    Error(LaunchError),
    Deadlock,
    Timeout,
}

impl Device {
    /// Starts the blocks that have become due by `at`, oldest launch first.
    pub(super) fn dispatch(&mut self, at: u64) {
        let (slots, spec, records_spans) = (&mut self.slots, &self.product.launch, self.launches.records_spans);
        for launch in &mut self.launches.running {
            launch.not_before.take_if(|due| *due <= at);
            let layout = launch.layout.clone();
            for place in 0..layout.places {
                let cores = || layout.cores_at(place).map(|(name, _)| &slots[slots.index_of(name)]);
                if launch.not_before.is_some() || launch.blocks_left() == 0 {
                    break;
                } else if !cores().all(|slot| slot.is_free()) {
                    continue;
                }
                let start = if cores().any(|slot| launch.has_used(slot.name)) {
                    let free = cores().fold(Moment::default(), |latest, slot| latest.latest(slot.free));
                    Moment { at: at + u64::from(*spec.block_switch_cycles), by: free.by }
                } else {
                    let cold = if launch.setup().is_cold { *spec.cold_spread_per_core_cycles } else { 0 };
                    let spread = match layout.blocks.min(layout.places) {
                        1 => 0,
                        places => (*spec.spread_per_core_cycles + cold)
                            .saturating_mul(places)
                            .saturating_add(*spec.start_spread_cycles),
                    };
                    Moment { at: at + jitter(!self.options.seed, place.into(), spread), by: SpanId::NONE }
                };
                for (name, sub_block) in layout.cores_at(place) {
                    let block = launch.start_actor(name, sub_block, start.at, self.launches.runs_ahead);
                    slots.occupy(slots.index_of(name), launch.id, block, start, records_spans);
                }
            }
        }
    }

    fn vacate(&mut self, slot: usize, at: u64, resets: bool) {
        let launch = self.launches.get(self.slots[slot].launch);
        if let Some(result) = self.slots.vacate(slot, at, resets, &mut launch.checker.sites) {
            launch.end_actor(result, at);
        }
        self.watchers.reset(slot);
    }

    pub(super) fn end_block(&mut self, slot: usize, at: u64) {
        let id = self.slots[slot].launch;
        self.vacate(slot, at, false);
        if self.launches.get(id).is_complete() { self.end_launch(id, at, Ending::Completed) } else { self.dispatch(at) }
    }

    /// Ends the launch of the core in `slot`, for the reason that the core gives.
    pub(super) fn abort_from(&mut self, slot: usize, at: u64) {
        let (core, id) = (self.slots[slot].core(), self.slots[slot].launch);
        let sites = &mut self.launches.get(id).checker.sites;
        let mut users_frame = |site| {
            sites.learn(core.stacks(), site);
            sites.users_frame(core.stacks().0, site)
        };
        let ending = match core.abort().cloned() {
            None | Some(Abort::Fault) => Ending::Fault,
            Some(Abort::NeedsValues) => Ending::Error(LaunchError::NeedsValues),
            Some(Abort::Unimplemented(what, site)) => {
                Ending::Error(LaunchError::Unimplemented { what, at: users_frame(site) })
            }
            Some(Abort::Refused(why, site)) => Ending::Error(LaunchError::Refused { why, at: users_frame(site) }),
        };
        self.end_launch(id, at, ending);
    }

    /// Nothing can happen any more, so the oldest launch that holds a core is deadlocked.
    pub(super) fn end_stuck_launch(&mut self) {
        let oldest = self.slots.busy().iter().map(|&slot| self.slots[slot].launch).min();
        self.end_launch(oldest.unwrap_or(self.launches.running[0].id), self.now, Ending::Deadlock);
    }

    pub(super) fn end_launch(&mut self, id: LaunchId, at: u64, ending: Ending) {
        let live: Vec<_> = self.slots.busy().iter().copied().filter(|&slot| self.slots[slot].launch == id).collect();
        let cores: Vec<_> =
            live.iter().map(|&slot| (self.slots[slot].core(), self.watchers.sleeping_on(slot))).collect();
        let (launch, counters) = (self.launches.get(id), self.port.counters(id));
        launch.checker.catch_up();
        match ending {
            // What a launch leaves in a counter adds up over later launches, until it overflows.
            Ending::Completed => counters.leftovers().for_each(|(set, id, left)| {
                launch.checker.log.error(FindingKind::FlagMisuse, set, Detail::CounterLeft { id, left: left as u32 })
            }),
            Ending::Deadlock => deadlock::note_deadlock(launch, counters, &cores),
            Ending::Timeout => deadlock::note_timeout(launch, cores.iter().map(|it| it.0)),
            Ending::Fault | Ending::Error(_) => {}
        }
        // The chip needs a reset after an early end, which empties its caches.
        live.into_iter().for_each(|slot| self.vacate(slot, at, true));
        let result = match ending {
            Ending::Error(error) => Err(error),
            _ => Ok(self.launches.get(id).report(&self.port.gm().memory, matches!(ending, Ending::Completed))),
        };
        self.launches.finish(id, at, result);
        self.port.close(id);
        self.dispatch(at);
    }
}
