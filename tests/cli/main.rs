//! End-to-end tests, which drive the `aicsim` binary as a user's script would.

mod common;
mod exec;
mod kernel_api;
mod operators;
mod scalar;
mod traces;
mod vector;
