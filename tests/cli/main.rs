//! End-to-end tests, which drive the `aicsim` binary as a user's script would.

mod align;
mod common;
mod engine;
mod exec;
mod explore;
mod kernel_api;
mod operators;
mod scalar;
mod timing;
mod traces;
mod vector;
