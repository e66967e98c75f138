//! The chip's policy: write-back and write-allocate, with one dirty bit for each line and no coherence.
//!
//! It has every hazard: a write-back erases its neighbours, a store stays hidden until a flush, and a copy goes stale.

use super::policy::Policy;

/// Writes back all of a dirty line, so the bytes that were not stored to get the values that they had at its fill.
#[derive(Debug)]
pub struct WholeLineWriteBack;

impl Policy for WholeLineWriteBack {
    fn delays_stores(&self) -> bool {
        true
    }

    fn keeps_stale_copies(&self) -> bool {
        true
    }

    fn writes_whole_lines(&self) -> bool {
        true
    }
}
