//! Tests the rule that cores must keep their scalar writes to lines of their own.

mod map;
mod placement;

pub use map::{Cell, Grid, MapError, map};
pub use placement::{Placement, SharedLines, Shift, placement};
