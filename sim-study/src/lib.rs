//! Studies of many runs, and the analysis of one.

pub mod align;
#[doc(hidden)]
pub mod check;
pub mod explore;
pub mod fit;
pub mod profile;
pub mod sweep;
