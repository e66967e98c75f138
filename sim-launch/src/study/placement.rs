//! Whether a kernel is safe only because of where its buffers lie.

use sim_study::align::{self, Placement};

use crate::error::Result;
use crate::findings::Findings;
use crate::prepare::Prepared;

/// How a kernel fared as its buffers moved.
#[non_exhaustive]
pub struct Placed {
    /// What was run.
    pub prepared: Prepared,
    /// The shared lines, and each buffer at each distance from a line boundary.
    pub placement: Placement,
    /// What can go wrong with every buffer in its usual place.
    pub findings: Findings,
}

impl Prepared {
    /// Runs the launches with each buffer in turn moved off its line boundary. The checks are always on.
    pub fn vary_placement(mut self) -> Result<Placed> {
        self.fill_l2()?;
        let placement = align::placement(&self.device, &self.launches).map_err(anyhow::Error::from)?;
        let findings = Findings::of_study(
            (&placement.findings, &placement.violations),
            &placement.unchecked,
            true,
            &self.description.policy,
        );
        Ok(Placed { prepared: self, placement, findings })
    }
}
