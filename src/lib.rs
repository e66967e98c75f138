//! The command line of aicsim, and the wording and layout of all that it prints.
//!
//! Flags and a launch file merge into a `launch::Description`, which is prepared and run. `render` turns the
//! outcome into text or JSON, and only `commands` prints. None of this is an interface for other programs.

#[doc(hidden)]
pub mod commands;
#[doc(hidden)]
pub mod data;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod launch;
#[doc(hidden)]
pub mod render;
mod study;
#[doc(hidden)]
pub mod validation;
