//! The products, cores and scheduler of aicsim. A [`Device`] runs launches and gives a [`report::Report`] for each.
//!
//! A core is plain data that advances alone, and reaches shared state only by requests to one port, whose events the
//! checker judges. The timed scheduler serves requests in order of time; a [`Stepper`] lets its caller choose instead.

mod checker;
mod core;
mod coverage;
#[doc(hidden)]
pub mod debug;
mod device;
#[doc(hidden)]
pub mod input;
mod interrupt;
mod launch;
mod layout;
#[doc(hidden)]
pub mod lineage;
mod log;
mod observer;
#[doc(hidden)]
pub mod pipeline;
mod port;
pub mod product;
pub mod report;
mod sites;
mod taint;
mod timing;

pub use checker::Footprint;
#[doc(hidden)]
pub use coverage::Coverage;
pub use device::{Device, Finished, MoveKind};
#[doc(hidden)]
pub use device::{Effect, Guide, Move, ObservedAccess, Served, Stepper};
#[doc(hidden)]
pub use interrupt::Interrupt;
pub use launch::{Launch, LaunchError, LaunchId, Options};
pub use observer::{Activity, LineAccess, Observer, Span, SpanId};
#[doc(hidden)]
pub use port::COUNTERS;
pub use sites::Sites;
