//! Turns the hazards of GM into raw findings: their kind, their severity and their parties.

use std::ops::Range;

use sim_cache::hazard::{Access, AccessKind, Hazard, HazardKind, LineGap};
use sim_isa::{Memory, Pipe};
use smallvec::{SmallVec, smallvec};

use super::Checker;
use crate::log::{Particulars, RawParty, RawPlace};
use crate::port::pipe_of;
use crate::product::Feature;
use crate::report::{Action, ContestedLine, Detail, FindingKind, Place, Rule, Severity};
use crate::sites::unpack;

impl Checker {
    /// Notes what one access ran into. It counts once for each finding, however many earlier accesses it met.
    pub fn note_hazards(&mut self, hazards: &[Hazard]) {
        let (line_bytes, mut counted) = (self.product.dcache_line_bytes(), SmallVec::<[_; 4]>::new());
        for hazard in hazards {
            if !self.counts(hazard) {
                continue;
            }
            let line = hazard.first.region.lines(line_bytes).start();
            let (kind, severity, detail) = classify(hazard, line, line_bytes);
            let mut parties = parties(hazard, line_bytes);
            if (kind, hazard.kind) == (FindingKind::CoreRace, HazardKind::Race) {
                parties.extend(
                    [hazard.second, hazard.first].iter().find_map(|it| self.waits.get(&it.stamp.actor)).copied(),
                );
            }
            let (index, raw) = self.log.entry(kind, severity, &parties, detail);
            if matches!(hazard.kind, HazardKind::SharedLine(_)) {
                raw.lines.insert(line);
            }
            if !counted.contains(&index) {
                counted.push(index);
                raw.count += 1;
            }
        }
    }

    /// A missing barrier counts if the product has one, and the core has not seen the store land.
    fn counts(&mut self, Hazard { kind, first, second, .. }: &Hazard) -> bool {
        let (pair, is_others) = ((second.stamp.actor, first.stamp), first.stamp.actor != second.stamp.actor);
        let has_landed = self.seen_stores.contains(&pair);
        if first.kind == AccessKind::BypassStore && is_others && !second.kind.writes() {
            self.seen_stores.insert(pair);
        }
        *kind != HazardKind::Unfenced || self.product.has(Feature::DataSyncBarrier) && !has_landed
    }
}

fn classify(hazard: &Hazard, line: u64, line_bytes: u64) -> (FindingKind, Severity, Particulars) {
    let severity = |barrier_only| if barrier_only { Severity::Warning } else { Severity::Error };
    let Hazard { first, second, .. } = hazard;
    let race = if first.stamp.actor == second.stamp.actor { FindingKind::PipeRace } else { FindingKind::CoreRace };
    let earlier = std::cmp::min_by_key(first, second, |access| access.origin.order);
    match hazard.kind {
        // A load has its value before the scalar unit issues anything more.
        HazardKind::Race
            if race == FindingKind::PipeRace && matches!(earlier.kind, AccessKind::Load | AccessKind::BypassLoad) =>
        {
            (race, Severity::Warning, Rule::IssueOrder.into())
        }
        HazardKind::Race => (race, Severity::Error, Detail::Race.into()),
        HazardKind::SameBytes => (race, Severity::Warning, Rule::SameBytes.into()),
        HazardKind::Unfenced if first.kind.writes() => {
            (FindingKind::UnflushedWrite, Severity::Warning, Rule::Unfenced.into())
        }
        HazardKind::Unfenced => (race, Severity::Warning, Rule::Unfenced.into()),
        HazardKind::Stale => (FindingKind::StaleRead, Severity::Error, Detail::Stale.into()),
        HazardKind::Unflushed { barrier_only } => {
            (FindingKind::UnflushedWrite, severity(barrier_only), Detail::Unflushed { barrier_only }.into())
        }
        HazardKind::SharedLine(gap) => {
            let both_cached = second.kind == AccessKind::Store;
            let kind = if both_cached { FindingKind::FalseSharing } else { FindingKind::WritebackClobber };
            let place = Place { memory: Memory::Gm, address: line, bytes: line_bytes, buffer: None };
            let line = ContestedLine { place, owners: Vec::new(), lost: Vec::new() };
            (
                kind,
                severity(gap == LineGap::NoBarrier),
                Detail::SharedLine { line, lines: 0, lost_bytes: 0, gap }.into(),
            )
        }
    }
}

fn parties(hazard: &Hazard, line_bytes: u64) -> SmallVec<[RawParty; 3]> {
    let Hazard { kind, first, second, third } = *hazard;
    let meeting = if matches!(kind, HazardKind::SharedLine(_)) { first.region.lines(line_bytes) } else { first.region };
    let shared = second.region.overlap(&meeting).unwrap_or(meeting.start()..meeting.end());
    let own = first.region.overlap(&meeting).filter(|_| meeting != first.region).unwrap_or(shared.clone());
    let mut parties: SmallVec<_> = smallvec![party(&first, own), party(&second, shared)];
    if kind == HazardKind::Race && first.stamp.actor == second.stamp.actor && first.origin.order > second.origin.order {
        parties.swap(0, 1);
    }
    let (holder, action) = match kind {
        HazardKind::Stale => (&second, Action::Fill),
        HazardKind::SharedLine(LineGap::OldCopy) => (&first, Action::Fill),
        _ => (&first, Action::Flush),
    };
    parties.extend(third.map(|origin| RawParty::new(holder.stamp.actor, Pipe::Scalar, action, unpack(origin.site))));
    parties
}

/// The `bytes` of `access` as a party to a finding.
pub(crate) fn party(access: &Access, bytes: Range<u64>) -> RawParty {
    let action = match access.kind {
        AccessKind::Load => Action::Load,
        AccessKind::Store => Action::Store,
        AccessKind::BypassLoad => Action::BypassLoad,
        AccessKind::BypassStore => Action::BypassStore,
        AccessKind::Read => Action::Read,
        AccessKind::Write => Action::Write,
        AccessKind::Atomic => Action::Atomic,
    };
    let place = RawPlace { memory: Memory::Gm, address: bytes.start, bytes: bytes.end - bytes.start, buffer: None };
    RawParty::new(access.stamp.actor, pipe_of(access.stamp), action, unpack(access.origin.site)).at(place)
}
