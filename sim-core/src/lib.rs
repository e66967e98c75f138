//! The products, cores and scheduler of aicsim. A [`Device`] runs launches and gives a [`report::Report`] for each.
//!
//! A core is plain data that advances alone, and reaches shared state only through requests to one port. The timed
//! scheduler serves those in order of time; a [`Stepper`] lets its caller choose the order instead.

mod core;
mod device;
mod diagnosis;
#[doc(hidden)]
pub mod input;
mod launch;
mod observer;
mod port;
pub mod product;
pub mod report;
mod timing;

pub use device::{Device, Finished, MoveKind};
#[doc(hidden)]
pub use device::{Guide, Move, Sighting, Stepper};
pub use diagnosis::Sites;
pub use launch::{Launch, LaunchError, LaunchId, Options};
pub use observer::{Activity, LineAccess, Observer, Span, SpanId};
pub use port::Footprint;
