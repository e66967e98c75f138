//! End-to-end tests, which drive the `aicsim` binary as a user's script would.

mod align;
mod arguments;
mod browser;
mod commands;
mod common;
mod cube;
mod data_files;
mod engine;
mod exec;
mod explore;
mod exports;
mod field_bugs;
mod findings;
mod fuzz;
mod kernel_api;
mod launch_files;
mod matmul;
mod matrices;
mod operators;
mod pages;
mod scalar;
mod studies;
mod timing;
mod traces;
mod vector;
mod why;
