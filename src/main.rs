//! The `aicsim` command line.

fn main() {}
