//! Tests of the runtime through its Rust interface. The C interface is tested with real programs, by `aicsim exec`.

mod binaries;
mod capture;
mod common;
mod contexts;
mod hazards;
mod listing;
mod streams;
mod stress;
