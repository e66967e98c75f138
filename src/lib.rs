//! The command line of aicsim, and the wording and layout of all that it prints.
//!
//! Flags and a launch file merge into a [`launch::Description`], which is prepared and run. [`render`] turns the
//! outcome into text or JSON, and only [`commands`] prints.

pub mod commands;
pub mod data;
pub mod export;
pub mod launch;
pub mod render;
mod study;
pub mod validation;
