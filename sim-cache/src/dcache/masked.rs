//! Write-back with a dirty bit for each byte, and no coherence.
//!
//! Cores can share a line. A store still stays hidden until a flush, so it can undo a later write to the same bytes,
//! and a copy still goes stale.

use super::policy::{Policy, PolicyCosts};

/// Writes back only the bytes that were stored to, which L2 has to merge into its line.
#[derive(Debug)]
pub struct MaskedWriteBack;

impl Policy for MaskedWriteBack {
    fn delays_stores(&self) -> bool {
        true
    }

    fn keeps_stale_copies(&self) -> bool {
        true
    }

    fn writes_whole_lines(&self) -> bool {
        false
    }

    fn write_cycles(&self, costs: PolicyCosts) -> u32 {
        costs.merge
    }
}
