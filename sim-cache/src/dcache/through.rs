//! Write-through with no write-allocate, and no coherence.
//!
//! No line is ever dirty, so nothing is erased and nothing needs a flush to be seen. A store counts as landed for
//! whoever is ordered after it. A copy that a load brought in still goes stale.

use super::policy::{Policy, PolicyCosts};

/// Sends each store to L2 without waiting for it, and changes its own copy too if it has one.
#[derive(Debug)]
pub struct WriteThrough;

impl Policy for WriteThrough {
    fn delays_stores(&self) -> bool {
        false
    }

    fn keeps_stale_copies(&self) -> bool {
        true
    }

    fn writes_whole_lines(&self) -> bool {
        false
    }

    fn store_cycles(&self, costs: PolicyCosts) -> u32 {
        costs.send
    }

    fn write_cycles(&self, costs: PolicyCosts) -> u32 {
        costs.merge
    }
}
