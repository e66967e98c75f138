//! End-to-end tests, which drive the `aicsim` binary as a user's script would.

mod align;
mod arguments;
mod commands;
mod common;
mod data_files;
mod engine;
mod cube;
mod exec;
mod explore;
mod field_bugs;
mod findings;
mod kernel_api;
mod launch_files;
mod matmul;
mod matrices;
mod operators;
mod scalar;
mod timing;
mod traces;
mod vector;
