//! The designs of DCache that a product can have.

use serde::{Deserialize, Serialize};
use sim_cache::{Coherent, MaskedWriteBack, Policy, PolicyCosts, WholeLineWriteBack, WriteThrough};

use super::{Fact, Product, ProductError, Provenance};

/// What a DCache does with stores, and with other cores' writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DCachePolicy {
    /// It writes whole lines back, and is not coherent. Every real product has this one.
    #[default]
    Line,
    /// It writes back only the bytes that were stored to.
    Masked,
    /// It sends each store to memory at once.
    Through,
    /// A store invalidates the other cores' copies.
    Coherent,
}

impl DCachePolicy {
    /// Every policy.
    pub const ALL: &[Self] = &[Self::Line, Self::Masked, Self::Through, Self::Coherent];
    pub(super) const PATH: &str = "dcache.policy";

    /// Its name in product files.
    pub const fn name(self) -> &'static str {
        ["line", "masked", "through", "coherent"][self as usize]
    }

    pub(super) fn named(name: &str) -> Result<Self, ProductError> {
        let found = Self::ALL.iter().copied().find(|policy| policy.name().eq_ignore_ascii_case(name));
        let problem = || format!("is `{name}`, but must be line, masked, through or coherent");
        found.ok_or_else(|| ProductError::field(Self::PATH, problem()))
    }
}

fn assumed(value: u32, why: &str) -> Fact<u32> {
    Fact { value, provenance: Provenance::Assumed, note: format!("no chip has this design; {why}") }
}

pub(super) fn merge_cycles() -> Fact<u32> {
    assumed(8, "L2 reads, changes and writes the part of its line that one check code covers")
}

pub(super) fn send_cycles() -> Fact<u32> {
    assumed(4, "an address and its data leave the core in four cycles")
}

pub(super) fn snoop_cycles() -> Fact<u32> {
    assumed(100, "a round trip from L2 to another core")
}

impl Product {
    pub(crate) fn dcache_policy(&self) -> &'static dyn Policy {
        match self.dcache.policy {
            DCachePolicy::Line => &WholeLineWriteBack,
            DCachePolicy::Masked => &MaskedWriteBack,
            DCachePolicy::Through => &WriteThrough,
            DCachePolicy::Coherent => &Coherent,
        }
    }

    pub(crate) fn policy_costs(&self) -> PolicyCosts {
        let spec = &self.dcache;
        PolicyCosts { merge: *spec.merge_cycles, send: *spec.send_cycles, snoop: *spec.snoop_cycles }
    }
}
