//! Global memory, the caches above it, and the hazards of sharing it.
//!
//! This crate knows nothing of instructions: it sees regions of bytes, and clocks that say what is ordered.

mod bits;
mod dcache;
#[doc(hidden)]
pub mod hazard;
mod l2;
mod loss;
mod memory;
#[doc(hidden)]
pub mod order;
mod prefetch;
mod region;

#[doc(hidden)]
pub use bits::set_bits;
#[doc(hidden)]
pub use dcache::{
    CacheLine, Coherent, DCache, Directory, LineBytes, MaskedWriteBack, Policy, PolicyCosts, WholeLineWriteBack,
    WriteThrough, copy_word, line_bytes,
};
#[doc(hidden)]
pub use l2::{L2, Traffic};
#[doc(hidden)]
pub use loss::LostBytes;
#[doc(hidden)]
pub use memory::Undefined;
pub use memory::{Allocation, AllocationError, GlobalMemory};
#[doc(hidden)]
pub use prefetch::prefetch;
pub use region::{Region, merge_ranges};
