//! From what the user typed to a finished run, in three steps that every command shares.
//!
//! [`LaunchFlags::describe`] gives a [`Description`], which is plain data that a study can vary.
//! [`Description::prepare`] compiles it and fills a device's memory. [`Prepared::run`] gives an [`Outcome`].

mod bind;
mod description;
mod file;
mod flags;
mod operator;
mod outcome;
mod policy;
mod prepare;
mod trace;
mod watchers;

pub use bind::Buffer;
pub use description::{Argument, Build, Description, L2State, Outputs, Step};
pub use flags::{BuildFlags, LaunchFlags, PolicyFlags, ProductFlags, SimulationFlags, assignment, integer};
pub use operator::OperatorBuild;
pub use outcome::{CoreTime, Expectation, Outcome};
pub use policy::Policy;
pub use prepare::{Prepared, build_notes};
pub use watchers::Watchers;
