//! Gathers the causes of trouble while a launch runs, and turns them into findings when it ends.

mod casebook;
mod causes;
mod deadlock;
mod sites;

pub(crate) use casebook::Casebook;
pub(crate) use causes::{Causes, Spot, Witness};
pub(crate) use deadlock::{diagnose_deadlock, note_timeout};
pub use sites::Sites;
pub(crate) use sites::{pack, unpack};
