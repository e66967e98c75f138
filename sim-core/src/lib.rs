//! The products, cores and scheduler of aicsim.

pub mod product;
pub mod report;
