//! The flags that several commands share, and those that a command refuses.

mod built_in_rows;
mod gdb;
mod launch;
pub(crate) mod refusals;
pub(crate) mod repeat;
mod rows;
mod sarif;

pub(crate) use gdb::GdbFlags;
pub use launch::{BuildFlags, LaunchFlags};
pub(crate) use rows::RowFlags;
pub(crate) use sarif::SarifFlag;
