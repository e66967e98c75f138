//! The instructions of aicsim: their table, their decoding and what they do to bytes.
//!
//! The scalar unit executes RV64. Everything else is a custom instruction, declared once in a [`table`].
//! This crate knows nothing of time or caches.

pub mod address;
#[doc(hidden)]
pub mod cube;
#[doc(hidden)]
pub mod dma;
#[doc(hidden)]
pub mod effect;
mod element;
mod encoding;
mod fault;
pub mod image;
mod instruction;
mod memories;
mod pipe;
pub mod plan;
mod printf;
#[doc(hidden)]
pub mod restriction;
#[doc(hidden)]
pub mod scalar;
mod simd;
mod site;
#[doc(hidden)]
pub mod system;
#[doc(hidden)]
pub mod table;
pub mod trace;
#[doc(hidden)]
pub mod vector;

pub use address::Memory;
pub use element::ElementType;
pub use fault::Fault;
#[doc(hidden)]
pub use instruction::{Control, Instruction, Operation};
#[doc(hidden)]
pub use memories::{GlobalPort, LocalMemories, Memories, poison};
pub use pipe::{CoreKind, Pipe};
pub use site::Site;
