//! Has another thread check the stores of trails, while the port goes on.
//!
//! The history is lent to that thread, and takes the stores in the port's order. It comes back before anything else
//! needs it, so the findings are those of one thread.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sim_cache::hazard::{Hazard, History};

use crate::port::Hits;

/// Enough stores to be worth waking a thread for.
const STORES_PER_JOB: usize = 2048;
/// When this many trails wait, no thread has time, and the port checks them itself.
const MOST_WAITING: usize = 1024;

#[derive(Debug)]
struct Checked {
    history: Option<History>,
    /// Those of each store that has any.
    hazards: Vec<Vec<Hazard>>,
}

#[derive(Debug)]
struct Loan {
    waiting: Mutex<VecDeque<Hits>>,
    checked: Mutex<Checked>,
}

/// It lasts only while a device advances, in which time that cannot be cloned.
#[derive(Clone, Debug)]
pub(super) struct Backlog {
    loan: Arc<Loan>,
    /// How many have come since a thread was last asked.
    stores: usize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Loan {
    /// Checks all that waits.
    fn work(&self) -> MutexGuard<'_, Checked> {
        let mut guard = lock(&self.checked);
        let (Checked { history, hazards }, mut found) = (&mut *guard, Vec::new());
        let next = || lock(&self.waiting).pop_front();
        while let Some(history) = history
            && let Some(hits) = next()
        {
            for (buffer, new) in hits.accesses() {
                history.record(buffer, new, &mut found);
                hazards.extend((!found.is_empty()).then(|| std::mem::take(&mut found)));
            }
        }
        guard
    }
}

impl Backlog {
    pub fn new(history: Option<History>) -> Self {
        let checked = Mutex::new(Checked { history, hazards: Vec::new() });
        Self { loan: Arc::new(Loan { waiting: Mutex::default(), checked }), stores: 0 }
    }

    pub fn push(&mut self, hits: Hits) {
        self.stores += hits.stores.len();
        let mut waiting = lock(&self.loan.waiting);
        waiting.push_back(hits);
        let is_full = waiting.len() >= MOST_WAITING;
        drop(waiting);
        if is_full {
            drop(self.loan.work());
        } else if self.stores >= STORES_PER_JOB {
            let loan = self.loan.clone();
            rayon::spawn(move || drop(loan.work()));
            self.stores = 0;
        }
    }

    /// Gives back the history, with the hazards that were found.
    pub fn finish(self) -> (Option<History>, Vec<Vec<Hazard>>) {
        let mut checked = self.loan.work();
        (checked.history.take(), std::mem::take(&mut checked.hazards))
    }
}
