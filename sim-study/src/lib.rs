//! Studies of many runs, and the analysis of one.

pub mod align;
pub mod explore;
pub mod profile;
pub mod sweep;
pub mod fit;
