//! The scalar unit: an interpreter for RV64 with the M, F, D, Zfh, Zba, Zbb and Zicsr extensions.
//!
//! A program is decoded once into [`Code`], which any number of [`Hart`]s then run. A hart holds its block's stack and
//! globals; every other access goes to a [`Bus`], and every custom instruction goes back to the caller.
//!
//! Floating-point results follow IEEE 754 in all five rounding modes, but exception flags are not accrued.

mod calls;
mod code;
mod csr;
mod decode;
mod disassemble;
mod dispatch;
mod encode;
mod float;
mod flow;
mod hart;
mod meaning;
mod opcode;
mod private;
mod probe;
mod run;
mod shadow;
mod step;
#[cfg(test)]
mod tests;

pub use code::{Class, Code, Shape, shapes};
pub use disassemble::disassemble;
pub use flow::{Flow, FlowAccess};
pub use hart::{Bus, Call, Hart, Stop};
pub use private::STACK_LIMIT;
pub use probe::{Probe, ProbeKind, free_words};
pub use shadow::{Consequence, Shadow};
pub(crate) use {encode::encode, hart::A0, hart::RA, hart::SP, opcode::Opcode};
