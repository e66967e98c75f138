//! Judges the undefined bytes that a launch has stored to GM, by whether they are still there when it ends.

use std::ops::Range;

use rangemap::RangeMap;
use sim_cache::hazard::Access;
use sim_cache::{Allocation, GlobalMemory};

use super::hazards::party;
use crate::log::{FindingLog, RawParty, RawPlace};
use crate::taint::Taint;

/// The latest store of undefined bytes to each address.
#[derive(Clone, Debug, Default)]
pub(super) struct Tainted(RangeMap<u64, (Taint, RawParty)>);

impl Tainted {
    pub fn add(&mut self, store: &Access, bytes: &[Range<u64>], taint: Taint) {
        self.0.extend(bytes.iter().map(|bytes| (bytes.clone(), (taint, party(store, bytes.clone())))));
    }

    /// Those in a workspace matter only if they are read again. The finding of that read does not tell where they come from.
    pub fn report(&self, memory: &GlobalMemory, is_workspace: impl Fn(&Allocation) -> bool, log: &mut FindingLog) {
        for (bytes, &(taint, store)) in self.0.iter() {
            let left = memory.undefined(bytes.clone()).next();
            let matters =
                || !memory.allocation_near(bytes.start).is_some_and(&is_workspace) || log.blames_reading(bytes);
            if let Some((left, _)) = left.filter(|_| matters()) {
                let place =
                    store.place.map(|place| RawPlace { address: left.start, bytes: left.end - left.start, ..place });
                taint.report_stored(RawParty { place, ..store }, log);
            }
        }
    }
}
