//! What wording depends on besides the result.

use sim_core::product::Product;
use sim_launch::program::Setup;
use sim_launch::{Policy, Prepared};

use crate::terms::Terms;

/// The circumstances of a run.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// A repair names only calls that it has.
    pub product: &'a Product,
    /// Whether the code is a trace, whose operations have names of their own.
    pub trace: bool,
    /// Whether automatic sync was on.
    pub auto_sync: bool,
    /// Which findings are shown.
    pub policy: &'a Policy,
    /// How advice names an option.
    pub terms: Terms,
}

impl<'a> Context<'a> {
    /// The context of a run or a study.
    pub fn of(prepared: &'a Prepared, terms: Terms) -> Self {
        let trace = prepared.launches.iter().any(|launch| launch.image.target.is_none());
        Self {
            product: &prepared.product,
            trace,
            auto_sync: prepared.description.options.auto_sync,
            policy: &prepared.description.policy,
            terms,
        }
    }

    /// The context of a host program.
    pub fn of_program(setup: &'a Setup, terms: Terms) -> Self {
        Self { product: &setup.product, trace: false, auto_sync: setup.options.auto_sync, policy: &setup.policy, terms }
    }
}
