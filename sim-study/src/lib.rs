//! Studies of many runs, and the analysis of one.

pub mod align;
pub mod explore;
pub mod fit;
pub mod profile;
pub mod sweep;
