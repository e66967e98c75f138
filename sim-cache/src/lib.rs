//! Global memory, the caches above it, and the hazards of sharing it.
//!
//! This crate knows nothing of instructions: it sees regions of bytes, and clocks that say what is ordered.

mod dcache;
pub mod hazard;
mod l2;
mod loss;
mod memory;
pub mod order;
mod region;

pub use dcache::{DCache, DirtyLine, LineBytes};
pub use l2::{L2, Traffic};
pub use loss::LostBytes;
pub use memory::{Allocation, AllocationError, GlobalMemory};
pub use region::{Region, merge_ranges};
