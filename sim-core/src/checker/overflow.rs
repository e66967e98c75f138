//! Finds cross-core counters that can pass their limit under some timing, whether or not they did in this run.

use std::collections::VecDeque;

use sim_cache::order::{Actor, SCALAR_LANE, Snapshot, View};

/// The rises of one core's counter, and that core's waits on it.
#[derive(Clone, Debug, Default)]
pub(super) struct CounterHistory {
    rises: u64,
    wait_count: u64,
    /// The epochs of the latest waits, as many as the counter holds.
    waits: VecDeque<u32>,
}

impl CounterHistory {
    pub fn note_wait(&mut self, view: &View, limit: u32) {
        if self.waits.len() > limit as usize {
            self.waits.pop_front();
        }
        self.waits.push_back(view.clock.0[SCALAR_LANE]);
        self.wait_count += 1;
    }

    /// Notes a rise that happens after `known`, and says whether enough waits of `owner` must precede it.
    pub fn note_rise(&mut self, owner: Actor, known: &Snapshot, limit: u32) -> bool {
        self.rises += 1;
        let needed = self.rises.saturating_sub(limit.into());
        let wait = self.wait_count.checked_sub(needed).and_then(|later| self.waits.iter().rev().nth(later as usize));
        needed == 0 || wait.is_some_and(|&epoch| known.clock_of(owner).0[SCALAR_LANE] >= epoch)
    }
}
