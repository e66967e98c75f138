//! The lines that a block has touched and not flushed. The cache may have evicted them, but nothing may rely on that.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sim_cache::Region;
use sim_cache::hazard::Fill;
use sim_isa::Site;

use super::context::Context;
use super::scalar_access::ScalarAccess;

/// How many of the latest holds a new line can share.
const HOLDS_SHARED: usize = 8;
/// The most pieces of 64 bytes for which repeated accesses are recognised. Past that, the checker hears of them again.
const MOST_NOTED: usize = 448;

/// How a line is held. A loop holds many in the same way, and they share this.
#[derive(Clone, Debug, PartialEq)]
struct Hold {
    fill: Fill,
    is_stored_to: bool,
    /// It was in the cache before the block started.
    is_inherited: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct HeldLines {
    lines: FxHashMap<u64, Arc<Hold>>,
    /// The latest line, with its hold.
    latest: Option<(u64, Arc<Hold>)>,
    /// The latest last.
    recent: Vec<Arc<Hold>>,
    /// The first store to each line, if the kernel ends with no flush.
    stores: FxHashMap<u64, (Site, Region)>,
    /// The bytes that the checker has heard of in the epoch `noted_epoch`, by piece and way of access: for loads, which
    /// often come back to a table, and for the latest stores.
    noted: FxHashMap<u64, u64>,
    noted_stores: (u64, u64),
    noted_epoch: u32,
}

impl HeldLines {
    /// Holds `line` for `access`, and says whether it is as an earlier kernel left it.
    #[inline]
    pub fn hold(&mut self, line: u64, access: &ScalarAccess, missed: bool, cx: &Context) -> bool {
        match &self.latest {
            Some((latest, hold)) if *latest == line && !missed && (hold.is_stored_to || !access.writes) => {
                hold.is_inherited
            }
            _ => self.hold_another(line, access, missed, cx),
        }
    }

    fn hold_another(&mut self, line: u64, access: &ScalarAccess, missed: bool, cx: &Context) -> bool {
        let entry = self.lines.entry(line);
        let hold = match &entry {
            Entry::Occupied(held) => {
                let Hold { ref fill, is_stored_to, is_inherited } = **held.get();
                if (is_stored_to || !access.writes) && !(is_inherited && missed) {
                    self.latest = Some((line, held.get().clone()));
                    return is_inherited;
                }
                Hold { fill: fill.clone(), is_stored_to: is_stored_to || access.writes, is_inherited: false }
            }
            Entry::Vacant(_) => {
                let fill = Fill { view: cx.order.view(), origin: cx.origin(access.site) };
                Hold { fill, is_stored_to: access.writes, is_inherited: !missed && !access.writes }
            }
        };
        if access.writes && !cx.setup.options.exit_flush {
            self.stores.insert(line, (access.site, access.region()));
        }
        let shared = self.recent.iter().rev().find(|known| ***known == hold).cloned().unwrap_or_else(|| {
            self.recent.drain(..self.recent.len().saturating_sub(HOLDS_SHARED - 1));
            self.recent.push_mut(Arc::new(hold)).clone()
        });
        self.latest = Some((line, shared.clone()));
        entry.insert_entry(shared).get().is_inherited
    }

    /// The fill of the line that was held last.
    pub fn latest_fill(&self) -> Fill {
        self.latest.as_ref().expect("a line is held before it is accessed").1.fill.clone()
    }

    /// Whether `access` has bytes that no access of its kind had in this `epoch`.
    #[inline]
    pub fn is_news(&mut self, access: &ScalarAccess, epoch: u32) -> bool {
        if std::mem::replace(&mut self.noted_epoch, epoch) != epoch || self.noted.len() == MOST_NOTED {
            self.noted.clear();
            self.noted_stores = (0, 0);
        }
        let bytes = ((1u128 << access.bytes) - 1) << (access.address % 64);
        let piece = access.address & !63 | u64::from(access.from_tensor);
        if access.writes && self.noted_stores.0 != piece {
            self.noted_stores = (piece, 0);
        }
        let noted = if access.writes { &mut self.noted_stores.1 } else { self.noted.entry(piece).or_default() };
        bytes & !u128::from(std::mem::replace(noted, *noted | bytes as u64)) != 0
    }

    /// Lets go of `line`, or of all. Returns those that were stored to.
    pub fn release(&mut self, line: Option<u64>) -> Vec<u64> {
        let stored_to = |(line, hold): (u64, Arc<Hold>)| hold.is_stored_to.then_some(line);
        self.latest = None;
        let Some(line) = line else {
            self.stores.clear();
            return std::mem::take(&mut self.lines).into_iter().filter_map(stored_to).collect();
        };
        self.stores.remove(&line);
        self.lines.remove_entry(&line).and_then(stored_to).into_iter().collect()
    }

    /// The first store to each line, in order, if the kernel ends with no flush.
    pub fn stores(&self) -> Vec<(Site, Region)> {
        let mut stores: Vec<_> = self.stores.values().copied().collect();
        stores.sort_unstable_by_key(|store| store.1);
        stores
    }
}
