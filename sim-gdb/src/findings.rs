//! The findings that the launch is known to have, and the moment to stop at each.

use sim_cache::Region;
use sim_core::debug::Scene;
use sim_core::report::{FindingKind, Party, Report};
use sim_isa::image::Frame;
use sim_isa::{Memory, Pipe};
use sim_launch::{Findings, Prepared};
use sim_report::{Context, Terms};

/// A finding that gdb has not heard of.
pub struct Expected {
    pub text: String,
    pub parties: Vec<Party>,
    pub ends_launch: bool,
    /// Its scalar accesses to GM that have yet to happen. The checker hears of those only when their core is far ahead.
    awaited: Vec<Party>,
}

/// What tells one finding's parties from another's: the pipe and the user's line of the first two, in either order.
fn places<'a>(parties: impl Iterator<Item = (Pipe, &'a [Frame])>) -> Vec<(Pipe, Option<(&'a str, u32)>)> {
    let line = |frames: &'a [Frame]| frames.iter().find(|it| !it.in_library).map(|it| (it.file.as_str(), it.line));
    let mut places = Vec::from_iter(parties.take(2).map(|(pipe, frames)| (pipe, line(frames))));
    places.sort();
    places
}

impl Expected {
    /// The findings of `report` that the user has not allowed.
    pub fn of(report: &Report, prepared: &Prepared, terms: Terms) -> Vec<Self> {
        let is_scalar =
            |it: &&Party| it.pipe == Pipe::Scalar && it.place.as_ref().is_some_and(|it| it.memory == Memory::Gm);
        let findings = Findings::of_launch(report, &prepared.description.policy);
        let expected = findings.iter().map(|finding| Self {
            text: anstream::adapter::strip_str(&Context::of(prepared, terms).text(finding)).to_string(),
            parties: finding.parties.clone(),
            ends_launch: finding.kind == FindingKind::Deadlock || finding.kind == FindingKind::Timeout,
            awaited: finding.parties.iter().take(2).filter(is_scalar).cloned().collect(),
        });
        expected.collect()
    }

    /// Notes that the core of `scene` is about to load or store `bytes`, and says whether that completes the finding.
    pub fn is_completed_by(&mut self, scene: &Scene, bytes: &Region) -> bool {
        let is_it = |party: &Party| {
            let place = party.place.as_ref().map(|it| Region::new(it.address, it.bytes));
            (party.core, party.block) == (scene.name(), scene.block())
                && place.is_some_and(|it| it.overlap(bytes).is_some())
                && party.frames == scene.frames(None)
        };
        let Some(index) = self.awaited.iter().position(is_it).filter(|_| !self.ends_launch) else { return false };
        self.awaited.remove(index);
        self.awaited.is_empty()
    }

    /// Whether it is the finding that the checker has noted with these `parties`.
    pub fn is_noted_as(&self, parties: &[(Pipe, Vec<Frame>)]) -> bool {
        let own = places(self.parties.iter().map(|it| (it.pipe, &it.frames[..])));
        !self.ends_launch && own == places(parties.iter().map(|it| (it.0, &it.1[..])))
    }
}
