//! The command line of aicsim: its flags, and printing. Programs use `sim-launch` and `sim-report` instead.

#[doc(hidden)]
pub mod commands;
#[doc(hidden)]
pub mod flags;
