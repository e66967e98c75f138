//! The products, cores and scheduler of aicsim.

pub mod input;
pub mod product;
pub mod report;
