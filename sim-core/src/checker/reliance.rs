//! The accesses that only a poll keeps free of hazards.
//!
//! A write that comes after a poll has ended can show that the poll might have ended on it instead, without a write
//! that it was ordered after. By then the core has gone on. So each access that follows a poll is also checked as if
//! the poll had taught nothing, and those hazards are held back until such a doubt arises.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sim_cache::hazard::{Hazard, History, NewAccess};
use sim_cache::order::{ACQUIRE_LANE, Actor, Snapshot, Stamp, View};

#[derive(Clone, Debug)]
struct Reliance {
    /// What the core is sure to know of others, if the poll is in doubt; until then, what it knew before the poll.
    certain: Snapshot,
    is_in_doubt: bool,
    /// The latest for each earlier actor and pair of sites.
    held_back: BTreeMap<(Actor, u64, u64), Hazard>,
}

/// By the stamp of each poll's end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reliances(FxHashMap<Stamp, Reliance>);

impl Reliances {
    /// Follows the accesses after the poll that ends at `end`, whose core knew only `before`.
    pub fn begin(&mut self, end: Stamp, before: Snapshot) {
        self.0.insert(end, Reliance { certain: before, is_in_doubt: false, held_back: BTreeMap::new() });
    }

    pub fn forget(&mut self, end: Stamp) {
        self.0.remove(&end);
    }

    /// Checks `new` without the poll that it follows, if it does. Adds to `found` only if that poll is in doubt.
    #[inline]
    pub fn check(&mut self, history: &mut History, buffer: u64, new: NewAccess, found: &mut Vec<Hazard>) {
        let end = Stamp { actor: new.view.actor, lane: ACQUIRE_LANE as u8, count: new.view.clock.0[ACQUIRE_LANE] };
        let Some(reliance) = self.0.get_mut(&end) else { return };
        let (view, mut hazards) = (View { others: reliance.certain.clone(), ..*new.view }, Vec::new());
        history.check(buffer, NewAccess { view: &view, fill: None, ..new }, &mut hazards);
        hazards.retain(|it| view.misses(it.first.stamp) && new.view.knows(it.first.stamp));
        if reliance.is_in_doubt {
            return found.append(&mut hazards);
        }
        for hazard in hazards {
            let Hazard { first, second, .. } = hazard;
            let kept =
                reliance.held_back.entry((first.stamp.actor, first.origin.site, second.origin.site)).or_insert(hazard);
            *kept = if first.stamp > kept.first.stamp { hazard } else { *kept };
        }
    }

    /// Notes that the poll that ended at `end` is sure to teach only `learnt`, and returns the hazards of that.
    pub fn doubt(&mut self, end: Stamp, before: &Snapshot, learnt: &Snapshot) -> Vec<Hazard> {
        let Some(reliance) = self.0.get_mut(&end) else { return Vec::new() };
        (reliance.certain, reliance.is_in_doubt) = (before.joined(learnt), true);
        reliance.held_back.extract_if(.., |_, it| !reliance.certain.knows(it.first.stamp)).map(|(_, it)| it).collect()
    }
}
