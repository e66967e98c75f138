//! What the checker keeps of all accesses to GM, and checks new ones against.

use sim_cache::hazard::{Hazard, History, NewAccess};

use super::Journal;
use super::reliance::Reliances;
use super::same_bytes::Matches;

#[derive(Clone, Debug)]
pub(crate) struct Records {
    pub history: History,
    pub journal: Journal,
    pub reliances: Reliances,
    matches: Matches,
    accesses: u64,
}

impl Records {
    pub fn new(history: History) -> Self {
        Self {
            history,
            journal: Journal::default(),
            reliances: Reliances::default(),
            matches: Matches::default(),
            accesses: 0,
        }
    }

    pub fn is_large(&self) -> bool {
        self.accesses >= 1 << 12
    }

    /// Checks and remembers an access. Only a write says itself to which bytes it is indifferent. `found` is empty.
    #[inline]
    pub fn add(&mut self, buffer: u64, new: NewAccess, found: &mut Vec<Hazard>) {
        let has_written = &|bytes| self.matches.has_written(new.view, bytes);
        let new = if new.access.kind.writes() { new } else { NewAccess { is_indifferent: has_written, ..new } };
        self.reliances.check(&mut self.history, buffer, new, found);
        self.history.record(buffer, new, found);
        self.accesses += 1;
        if !found.is_empty() {
            self.matches.confirm(found);
        }
    }
}
